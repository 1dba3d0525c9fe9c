"""The edges by which a search went, from which each answer's paths are read off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgqa_gnn.data.arrays import Ints, distinct, stable_order
from kgqa_gnn.data.graph import Graph
from kgqa_gnn.data.subgraph import Subgraph


@dataclass(frozen=True)
class Hop:
    """Edges taken at one distance from the start, as parallel arrays. `rows` names their triples."""

    sources: Ints
    targets: Ints
    rows: Ints

    @cached_property
    def _by_target(self) -> tuple[Ints, Ints]:
        order = stable_order(self.targets)
        return order, self.targets[order]

    def arrivals(self, node: int) -> Ints:
        order, targets = self._by_target
        return order[targets.searchsorted(node) : targets.searchsorted(node, "right")]


Route = Sequence[Hop]


def trace(route: Route, node: int) -> Iterator[list[int]]:
    """The rows of each way along `route` that ends at `node`."""
    if not route:
        yield []
        return
    last = route[-1]
    for edge in last.arrivals(node):
        for rows in trace(route[:-1], int(last.sources[edge])):
            yield [*rows, int(last.rows[edge])]


def shortest_routes(graph: Graph, start: int) -> list[Route]:
    """A route for each distance from `start`, along or against edges. A node is reached by one of them."""
    index = graph.adjacency
    seen = np.zeros(graph.size, dtype=np.bool_)
    frontier: Ints = np.array([start])
    hops: list[Hop] = []
    while True:
        seen[frontier] = True
        edges, sources = index.edges_of(frontier)
        new = ~seen[index.targets[edges]]
        if not new.any():
            return [hops[: distance + 1] for distance in range(len(hops))]
        hops.append(Hop(sources[new], index.targets[edges[new]], index.rows[edges[new]]))
        frontier = distinct(hops[-1].targets)


def routes_from_topics(subgraph: Subgraph) -> list[Route]:
    """The shortest routes from every topic entity, in local ids."""
    graph = subgraph.graph
    return [route for topic in range(subgraph.topics) for route in shortest_routes(graph, topic)]
