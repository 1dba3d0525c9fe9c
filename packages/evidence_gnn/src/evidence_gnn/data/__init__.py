"""Data sets: their tables, labels, folds and importers."""
