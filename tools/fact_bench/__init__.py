"""Labelled sentences, training and scoring for the extraction of facts."""
