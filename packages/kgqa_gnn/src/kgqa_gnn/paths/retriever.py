"""Cutting each question's subgraph from a whole KB."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kgqa_gnn.data.arrays import Ints, distinct
from kgqa_gnn.data.dataset import Retrieval
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.retrieve.pagerank import pagerank_rows

if TYPE_CHECKING:
    from kgqa_gnn.paths.model import PathModel, PathRanking

_PATHS_PER_TOPIC = 3
_BEST_PATH_TRIPLES = 20_000


class Retrieved(NamedTuple):
    subgraph: Subgraph
    rows: Ints  # The KB's row behind each of the subgraph's triples.
    p_no_answer: float


@dataclass(frozen=True)
class Retriever:
    """PageRank or, given a path model, the edges of its likeliest paths."""

    retrieval: Retrieval
    paths: "PathModel | None" = None

    def retrieve(self, kb: KnowledgeBase, queries: Sequence[Query]) -> Iterator[Retrieved]:
        for query, (rows, p_no_answer) in zip(queries, self._search(kb, queries), strict=True):
            yield Retrieved(Subgraph.of(query.topics, kb.graph.triples[rows]), rows, p_no_answer)

    def _search(self, kb: KnowledgeBase, queries: Sequence[Query]) -> Iterator[tuple[Ints, float]]:
        if self.paths is None:
            topics = [query.topics for query in queries]
            for rows in pagerank_rows(kb.graph, topics, self.retrieval.hops, self.retrieval.entities):
                yield rows, 0.0
        else:
            for query, rankings in zip(
                queries, self.paths.rank(queries, kb.vocabulary.wordings), strict=True
            ):
                yield self._path_rows(query, rankings), self.paths.decide(query, rankings).p_no_answer

    def _path_rows(self, query: Query, rankings: Sequence["PathRanking"]) -> Ints:
        """Each topic's best path, and those of its runners-up that fit within the budget of entities."""
        assert self.paths
        kept: Ints = np.zeros(0, dtype=np.int64)
        walks = [islice(self.paths.walks(query, at, r), _PATHS_PER_TOPIC) for at, r in enumerate(rankings)]
        for place, walk in sorted((item for ws in walks for item in enumerate(ws)), key=lambda item: item[0]):
            rows = np.concatenate([hop.rows[:_BEST_PATH_TRIPLES] for hop in walk.route])
            joined = distinct(np.concatenate([kept, rows]))
            if place == 0 or len(distinct(query.graph.triples[joined, ::2])) <= self.retrieval.entities:
                kept = joined
        return kept
