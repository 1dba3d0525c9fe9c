"""Searches of a graph that need no model: relation paths, PageRank and shortest paths."""
