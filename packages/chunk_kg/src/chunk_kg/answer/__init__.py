"""Search and answers. The only part of `chunk_kg` that uses `evidence_gnn` and `kgqa_gnn`."""
