"""Keeping a graph: removing, merging, checking, re-embedding, moving and migrating."""
