"""The `evidence-gnn` command."""

from evidence_gnn.cli.commands import main

__all__ = ["main"]
