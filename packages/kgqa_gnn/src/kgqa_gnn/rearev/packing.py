"""Subgraphs packed end to end, with each edge pointing at its message's row in a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from kgqa_gnn.data.arrays import Ints, distinct, offsets_of, stable_order
from kgqa_gnn.data.subgraph import Subgraph


class TopicEdges(NamedTuple):
    """The edges that leave a topic entity. Their rows and slots count only `pairs` and `targets`."""

    sources: Tensor  # [edges]
    slots: Tensor  # [edges]
    rows: Tensor  # [edges]
    pairs: Tensor  # the pairs that they use
    targets: Tensor  # the nodes that they reach


@dataclass(frozen=True)
class PackedGraphs:
    """A message depends on its question, relation and direction, and not on its edge.

    So a table holds `2 * pairs` messages: one for each (question, relation) pair that occurs, along the
    edges, and then one for each against them. Every triple and every node's self-loop is an edge in both
    directions. Edges are sorted by slot, which is `2 * target`, plus 1 against the triple.
    """

    sizes: list[int]  # Each question's number of nodes.
    owners: Tensor  # [nodes] each node's question
    topics: Tensor  # [topic nodes]
    relations: Tensor  # [relations] the global ids that occur, ascending, on the CPU
    pair_questions: Tensor  # [pairs]
    pair_relations: Tensor  # [pairs] positions in `relations`
    sources: Tensor  # [edges]
    slots: Tensor  # [edges]
    rows: Tensor  # [edges] of the table

    @classmethod
    def of(cls, subgraphs: Sequence[Subgraph], self_loop: int, device: torch.device) -> Self:
        """`self_loop` is the relation id of self-loops, above all others."""
        sizes = [len(subgraph.nodes) for subgraph in subgraphs]
        starts = offsets_of(sizes)
        owners, nodes = np.repeat(np.arange(len(sizes)), sizes), np.arange(starts[-1])
        keys = self_loop + 1  # A pair's key is its question times this, plus its relation.
        parts = [
            subgraph.triples.T + np.array([[start], [question * keys], [start]])
            for question, (subgraph, start) in enumerate(zip(subgraphs, starts[:-1], strict=True))
        ]
        heads, pair_keys, tails = np.concatenate([*parts, [nodes, owners * keys + self_loop, nodes]], axis=1)

        pairs, rows = _numbered(pair_keys)
        pair_questions, pair_relations = np.divmod(pairs, keys)
        present = distinct(np.append(pair_relations, self_loop))
        slots = np.concatenate([2 * tails, 2 * heads + 1])
        order = stable_order(slots)

        def tensor(array: Ints) -> Tensor:
            return torch.from_numpy(array).to(device)

        places = nodes - starts[owners]
        return cls(
            sizes=sizes,
            owners=tensor(owners),
            topics=tensor(np.flatnonzero(places < np.repeat([s.topics for s in subgraphs], sizes))),
            relations=torch.from_numpy(present),
            pair_questions=tensor(pair_questions),
            pair_relations=tensor(np.searchsorted(present, pair_relations)),
            sources=tensor(np.concatenate([heads, tails])[order]),
            slots=tensor(slots[order]),
            rows=tensor(np.concatenate([rows, rows + len(pairs)])[order]),
        )

    @property
    def nodes(self) -> int:
        return len(self.owners)

    @property
    def pairs(self) -> int:
        return len(self.pair_questions)

    def seed(self, dtype: torch.dtype) -> Tensor:
        """`[nodes]`, uniform over each question's topic entities."""
        owners = self.owners[self.topics]
        shares = 1 / torch.bincount(owners)[owners].to(dtype)
        return shares.new_zeros(self.nodes).index_put((self.topics,), shares)

    def topic_edges(self) -> TopicEdges:
        is_topic = torch.zeros_like(self.owners, dtype=torch.bool).index_fill(0, self.topics, True)
        (chosen,) = is_topic.index_select(0, self.sources).nonzero(as_tuple=True)
        slots, rows = self.slots[chosen], self.rows[chosen]
        against = slots % 2
        pairs, pair_places = (rows - against * self.pairs).unique(return_inverse=True)
        targets, places = (slots // 2).unique_consecutive(return_inverse=True)
        rows = pair_places + against * len(pairs)
        return TopicEdges(self.sources[chosen], 2 * places + against, rows, pairs, targets)

    def log_softmax(self, scores: Tensor) -> Tensor:
        """Over each question's nodes."""
        return torch.cat([own.log_softmax(dim=0) for own in scores.split(self.sizes)])


def _numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys and each key's position among them, by counting: keys span only a few thousands."""
    places = np.bincount(keys)
    present = np.flatnonzero(places > 0)
    places[present] = np.arange(len(present))
    return present, places.take(keys)
