"""Users' files into a graph: read, cut into chunks, named and ingested."""
