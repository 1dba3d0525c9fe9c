"""ReaRev: its network, its inference and GNN-RAG's checkpoints."""
