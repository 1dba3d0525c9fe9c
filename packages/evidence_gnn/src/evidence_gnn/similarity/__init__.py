"""The similarity graph, whose first stage sees no label, and its cache."""
