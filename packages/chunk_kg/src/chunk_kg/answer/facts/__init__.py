"""Answers from the graph's facts."""
