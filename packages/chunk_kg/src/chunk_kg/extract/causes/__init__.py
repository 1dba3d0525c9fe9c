"""Causes and their effects, stated or implied."""
