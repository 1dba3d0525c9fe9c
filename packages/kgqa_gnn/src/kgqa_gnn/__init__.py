"""Multi-hop answers over a knowledge graph."""
