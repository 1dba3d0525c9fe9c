"""The graphs of many queries as padded arrays: Q queries, K nodes, F features and R edge types."""

from dataclasses import dataclass
from typing import NamedTuple

from evidence_gnn.data.arrays import Bools, Floats, Ints


class NodeEmbeddings(NamedTuple):
    """Each embedding once. A sentence is a node of many graphs, so nodes only point at theirs."""

    table: Floats
    rows: Ints
    """`[Q, K]`"""


@dataclass(frozen=True)
class Graphs:
    """What the network reads. It holds no label."""

    features: Floats
    """`[Q, K, F]`"""
    mask: Bools
    """`[Q, K]`: which nodes exist."""
    adjacency: Bools
    """`[Q, R, K, K]`, by source and then target."""
    logit: Floats
    """`[Q, K]`: the first stage's, which the network corrects."""
    criterion: Ints
    """`[Q]`: 0 for a criterion that the model does not know."""
    embeddings: NodeEmbeddings | None = None
    """Further node features."""
    edge_features: Floats | None = None
    """`[Q, K, K, E]`"""

    def __len__(self) -> int:
        return len(self.mask)


class Logits(NamedTuple):
    nodes: Floats
    """`[Q, K]`; minus infinity where there is no node."""
    gate: Floats
    """`[Q]`: that the post holds any evidence."""
