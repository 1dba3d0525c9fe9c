"""From a question's readings to the entities that they reach in a KB."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from evigraph_common.ids import MISSING
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.records import Answer, RelationPath
from kgqa_gnn.retrieve.routes import trace
from kgqa_gnn.retrieve.walks import follow


def follow_readings(
    kb: KnowledgeBase, topic: str, readings: Sequence[RelationPath], *, paths_per_answer: int = 3
) -> list[Answer]:
    """The ends of the first of `readings` that leads anywhere from `topic`, with their paths.

    An answer's `p` adds up the readings that reach it. No path returns to the topic.
    """
    vocabulary = kb.vocabulary
    (start,) = vocabulary.entities.find([topic]).tolist()
    p: dict[int, float] = defaultdict(float)
    best = None
    for reading in readings:
        names, forward = zip(*reading.steps, strict=True)
        relations = vocabulary.relations.find(names)
        if start == MISSING or MISSING in relations:
            continue
        walk = follow(kb.graph, start, 2 * relations + np.logical_not(forward), Returns())
        for node in walk.ends.tolist():
            p[node] += reading.p
        if best is None and len(walk.ends):
            best = walk
    if best is None:
        return []
    answers = []
    for node, entity in zip(best.ends.tolist(), vocabulary.entities.to_external(best.ends), strict=True):
        rows = list(islice(trace(best.route, node), paths_per_answer))
        paths = [kb.triples(path) for path in rows]
        answers.append(
            Answer(entity=entity, name=vocabulary.name_of(entity), p=min(p[node], 1), paths=paths, rows=rows)
        )
    return sorted(answers, key=lambda answer: -answer.p)
