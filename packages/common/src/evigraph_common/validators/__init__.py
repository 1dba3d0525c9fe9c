"""Checks that a result can be trusted: no label leaks into a model, and every claim has its source."""
