"""Subgraphs by personalised PageRank, as in the published WebQSP, CWQ and MetaQA files."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from kgqa_gnn.data.arrays import Floats, Ints, contains, distinct
from kgqa_gnn.data.graph import Graph

RESTART = 0.15

_ITERATIONS = 15
_SCORES_AT_ONCE = 2**21


def pagerank_rows(graph: Graph, topics: Sequence[Sequence[int]], hops: int, entities: int) -> Iterator[Ints]:
    """For each question, the triples among its top `entities` within `hops` of its topics.

    Power iteration over the whole graph, many questions at a time: O(edges) a question.
    """
    index = graph.adjacency
    shares = (1 - RESTART) / index.degrees(index.targets)
    spread = sparse.csr_array((shares.astype(np.float32), index.targets, index.node_edges), (graph.size,) * 2)
    block = max(_SCORES_AT_ONCE // graph.size, 1)
    for start in range(0, len(topics), block):
        for scores in _scores(spread, topics[start : start + block], hops):
            reached = np.flatnonzero(scores)
            if len(reached) > entities:
                reached = np.sort(reached[np.argpartition(-scores[reached], entities)[:entities]])
            edges, _ = index.edges_of(reached)
            yield distinct(index.rows[edges[contains(reached, index.targets[edges])]])


def _scores(spread: sparse.csr_array, topics: Sequence[Sequence[int]], hops: int) -> Floats:
    """`[questions, nodes]`: infinite at the topics, which are always kept, and 0 beyond `hops`."""
    seeds = np.zeros((spread.shape[0], len(topics)), dtype=np.float32)
    for column, nodes in enumerate(topics):
        seeds[list(nodes), column] = 1 / max(len(nodes), 1)
    at = np.nonzero(seeds)
    scores = seeds
    for iteration in range(1, _ITERATIONS + 1):
        scores = spread @ scores
        scores[at] += RESTART * seeds[at]
        if iteration == hops:
            within = scores > 0
    scores[at] = np.inf
    return np.ascontiguousarray((scores * (within | (seeds > 0))).T)
