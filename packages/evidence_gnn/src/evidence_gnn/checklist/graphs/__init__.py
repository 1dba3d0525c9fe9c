"""One graph for each query, built for all queries at once."""
