"""One question's part of the graph, in local ids."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evigraph_common.ids import LocalIds
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.graph import Graph


@dataclass(frozen=True, eq=False)
class Subgraph:
    """A node's local id is its position in `nodes`. The first `topics` nodes are the topic entities."""

    nodes: Ints  # [nodes] global ids
    triples: Ints  # [triples, 3] local head, global relation, local tail
    topics: int

    @classmethod
    def of(cls, topics: ArrayLike, triples: Ints) -> Self:
        """From topic entities and triples in global ids."""
        topic_ids = LocalIds(topics).global_ids
        ids = LocalIds(np.concatenate([topic_ids, triples[:, ::2].ravel()]))
        local = triples.astype(np.int64)
        local[:, ::2] = ids.find(triples[:, ::2])
        return cls(ids.global_ids, local, len(topic_ids))

    @property
    def graph(self) -> Graph:
        return Graph(self.triples, len(self.nodes))

    @property
    def global_triples(self) -> Ints:
        triples = self.triples.astype(np.int64)
        triples[:, ::2] = self.nodes[self.triples[:, ::2]]
        return triples
