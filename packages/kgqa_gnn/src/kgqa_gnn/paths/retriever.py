"""Cutting each question's subgraph from a whole KB."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kgqa_gnn.data.arrays import Ints, distinct
from kgqa_gnn.data.dataset import Retrieval
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.retrieve.pagerank import pagerank_rows
from kgqa_gnn.retrieve.walks import Walk

if TYPE_CHECKING:
    from kgqa_gnn.paths.model import PathModel, PathRanking

_PATHS_PER_TOPIC = 3
_BEST_PATH_TRIPLES = 20_000


class Retrieved(NamedTuple):
    """A question's subgraph, and the retriever's probability that the KB has no answer."""

    subgraph: Subgraph
    rows: Ints  # The KB's row behind each of the subgraph's triples.
    p_no_answer: float


@dataclass(frozen=True)
class Retriever:
    """PageRank or, given a path model, the edges of its likeliest paths."""

    retrieval: Retrieval
    paths: "PathModel | None" = None

    def retrieve(self, kb: KnowledgeBase, queries: Sequence[Query]) -> Iterator[Retrieved]:
        found: Iterator[tuple[Ints, float]]
        if self.paths is None:
            topics = [query.topics for query in queries]
            found = zip(
                pagerank_rows(kb.graph, topics, self.retrieval.hops, self.retrieval.entities), repeat(0.0)
            )
        else:
            found = map(self._along_paths, queries, self.paths.rank(queries, kb.vocabulary.wordings))
        for query, (rows, p_no_answer) in zip(queries, found, strict=True):
            yield Retrieved(Subgraph.of(query.topics, kb.graph.triples[rows]), rows, p_no_answer)

    def _along_paths(self, query: Query, rankings: Sequence["PathRanking"]) -> tuple[Ints, float]:
        """The rows of each topic's best path and of the runners-up that fit the budget, and p(no answer)."""
        assert self.paths
        kept: Ints = np.zeros(0, dtype=np.int64)
        walks: list[tuple[int, Walk]] = []
        for at, ranking in enumerate(rankings):
            walks += enumerate(islice(self.paths.walks(query, at, ranking), _PATHS_PER_TOPIC))
        for place, walk in sorted(walks, key=lambda placed: placed[0]):
            rows = np.concatenate([hop.rows[:_BEST_PATH_TRIPLES] for hop in walk.route])
            joined = distinct(np.concatenate([kept, rows]))
            if place == 0 or len(distinct(query.graph.triples[joined, ::2])) <= self.retrieval.entities:
                kept = joined
        return kept, self.paths.decide(query, rankings).p_no_answer
