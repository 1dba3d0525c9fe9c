"""Integer triples, indexed for walking along and against their edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgqa_gnn.data.arrays import Ints, offsets_of, ranges, run_starts


class Returns(NamedTuple):
    """Whether a path may pass through its topic again, and whether it may end there."""

    midway: bool = False
    at_end: bool = False


@dataclass(frozen=True)
class Adjacency:
    """Each triple as two edges, sorted by source, step and target.

    A step is a relation with a direction: `2 * relation` runs from head to tail and `2 * relation + 1` back.
    A group is the run of edges that share a source and a step.
    """

    targets: Ints  # [edges]
    rows: Ints  # [edges] the triple behind each edge
    node_edges: Ints  # [nodes + 1]
    node_groups: Ints  # [nodes + 1]
    group_edges: Ints  # [groups + 1]
    group_steps: Ints  # [groups]

    def degrees(self, nodes: Ints) -> Ints:
        return self.node_edges[nodes + 1] - self.node_edges[nodes]

    def edges_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The edges that leave `nodes`, and the source of each."""
        counts = self.degrees(nodes)
        return ranges(self.node_edges[nodes], counts), np.repeat(nodes, counts)

    def groups_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The groups that leave `nodes`, and for each its source's position in `nodes`."""
        starts = self.node_groups[nodes]
        counts = self.node_groups[nodes + 1] - starts
        return ranges(starts, counts), np.repeat(np.arange(len(nodes)), counts)


@dataclass(frozen=True, eq=False)
class Graph:
    """Triples of integer ids, indexed when they are first walked."""

    triples: Ints  # [rows, 3] head, relation, tail
    size: int  # The number of nodes.

    @cached_property
    def adjacency(self) -> Adjacency:
        heads, relations, tails = self.triples.astype(np.int64).T
        sources, targets = np.concatenate([heads, tails]), np.concatenate([tails, heads])
        steps = np.concatenate([2 * relations, 2 * relations + 1])
        groups = sources * (steps.max(initial=0) + 1) + steps
        order = np.lexsort((targets, groups))
        first = np.flatnonzero(run_starts(groups[order]))
        return Adjacency(
            targets=targets[order],
            rows=order % max(len(heads), 1),
            node_edges=offsets_of(np.bincount(sources, minlength=self.size)),
            node_groups=offsets_of(np.bincount(sources[order[first]], minlength=self.size)),
            group_edges=np.append(first, len(order)),
            group_steps=steps[order[first]],
        )
