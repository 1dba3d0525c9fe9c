"""A score for each sentence of each query, from which the graphs take their nodes."""
