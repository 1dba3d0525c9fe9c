"""What either model makes of a question."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import polars as pl

from kgqa_gnn.data.arrays import Floats, Ints
from kgqa_gnn.data.kb import KbVocabulary, KnowledgeBase
from kgqa_gnn.data.records import Answer
from kgqa_gnn.retrieve.routes import Route, trace


@dataclass(frozen=True)
class Outcome:
    """The predicted nodes, best first, and the routes that reach them. No nodes means no answer."""

    p_no_answer: float
    nodes: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    p: Floats = field(default_factory=lambda: np.zeros(0))
    routes: Sequence[Route] = ()
    complete: bool = True  # False where a budget cut the search for paths.
    steps: Sequence[int] = ()  # Of the relation paths that the path model chose.

    def answers(self, kb: KnowledgeBase, paths_per_answer: int, limit: int | None = None) -> list[Answer]:
        """The first `limit` nodes by name, each with up to `paths_per_answer` paths along every route."""
        nodes = self.nodes[:limit]
        ways = [
            [rows for route in self.routes for rows in islice(trace(route, node), paths_per_answer)]
            for node in nodes.tolist()
        ]
        entities = kb.vocabulary.entities.to_external(nodes)
        names = [kb.vocabulary.name_of(entity) for entity in entities]
        return spell_answers(kb.vocabulary, kb.graph.triples, entities, names, self.p[:limit].tolist(), ways)


def spell_answers(
    vocabulary: KbVocabulary,
    triples: Ints,
    entities: Sequence[str],
    names: Sequence[str],
    p: Sequence[float],
    ways: Sequence[list[list[int]]],
    labels: pl.Series | None = None,
) -> list[Answer]:
    """`ways` holds each answer's paths as rows of `triples`. `labels` replace the entities' own names."""
    rows = list({row for paths in ways for path in paths for row in path})
    by_id = dict(zip(rows, vocabulary.spell(triples[rows]), strict=True))
    by_name = dict(zip(rows, vocabulary.spell_by_name(triples[rows], labels), strict=True))
    return [
        Answer(
            entity=entity,
            name=name,
            p=own_p,
            paths=[[by_id[row] for row in path] for path in paths],
            named_paths=[[by_name[row] for row in path] for path in paths],
            rows=paths,
        )
        for entity, name, own_p, paths in zip(entities, names, p, ways, strict=True)
    ]


@dataclass(frozen=True)
class Distribution:
    """Probabilities over entities, by global id, and the relation that carried most of each step."""

    entities: Ints
    p: Floats
    relations: Sequence[int | None] = ()
    value: str | None = None  # An answer that is no entity, such as a count.
