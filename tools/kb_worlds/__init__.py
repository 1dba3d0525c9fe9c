"""Invented KBs, and questions written over them, on which the shipped ranker of `kgqa-gnn` is trained."""
