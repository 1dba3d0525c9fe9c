"""Whole graphs out of a store and into one: exports, imports and V1 graphs."""
