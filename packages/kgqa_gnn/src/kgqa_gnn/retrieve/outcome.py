"""What either model makes of a question."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from kgqa_gnn.data.arrays import Floats, Ints
from kgqa_gnn.data.kb import KnowledgeBase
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
        used = list({row for paths in ways for rows in paths for row in rows})
        triples = dict(zip(used, kb.triples(used), strict=True))
        named = dict(zip(used, kb.vocabulary.spell_by_name(kb.graph.triples[used]), strict=True))
        answers = []
        for entity, p, rows in zip(kb.vocabulary.entities.to_external(nodes), self.p, ways, strict=False):
            paths = [[triples[row] for row in path] for path in rows]
            name = kb.vocabulary.name_of(entity)
            by_name = [[named[row] for row in path] for path in rows]
            answers.append(
                Answer(entity=entity, name=name, p=float(p), paths=paths, rows=rows, named_paths=by_name)
            )
        return answers


@dataclass(frozen=True)
class Distribution:
    """Probabilities over entities, by global id, and the relation that carried most of each step."""

    entities: Ints
    p: Floats
    relations: Sequence[int | None] = ()
    value: str | None = None  # An answer that is no entity, such as a count.
