"""The chunk-centred graph, written once for every store."""
