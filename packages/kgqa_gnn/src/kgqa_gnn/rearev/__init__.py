"""GNN-RAG's graph networks (ReaRev, NSM and GraftNet), their inference and ReaRev's checkpoints."""
