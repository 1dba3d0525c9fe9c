"""Scores of ranked candidates and of written replies."""
