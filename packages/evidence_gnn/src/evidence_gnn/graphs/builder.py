"""The released import path of `GraphBuilder`."""

from evidence_gnn.similarity.builder import GraphBuilder

__all__ = ["GraphBuilder"]
