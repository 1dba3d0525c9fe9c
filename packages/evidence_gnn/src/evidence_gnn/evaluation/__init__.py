"""Measuring predictions, alone and against baselines."""
