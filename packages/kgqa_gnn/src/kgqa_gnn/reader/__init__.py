"""For graphs with a fixed set of relations: read the path from the question alone, then follow it."""
