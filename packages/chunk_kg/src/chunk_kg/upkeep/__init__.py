"""Keeping a graph: removing, merging, checking and re-embedding."""
