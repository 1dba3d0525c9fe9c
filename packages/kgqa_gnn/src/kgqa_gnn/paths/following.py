"""From a question's relation paths to the entities that they reach in a KB."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evigraph_common.ids import MISSING
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.records import Answer, RelationPath
from kgqa_gnn.retrieve.outcome import Outcome
from kgqa_gnn.retrieve.walks import follow


def follow_readings(
    kb: KnowledgeBase, topic: str, readings: Sequence[RelationPath], *, paths_per_answer: int = 3
) -> list[Answer]:
    """Answer with the ends of the first relation path that leads anywhere. No path returns to the topic.

    Args:
        kb: The KB to walk.
        topic: The id of the entity to start from.
        readings: Relation paths, best first, as `PathReader.read` gives them.
        paths_per_answer: The most paths to give for an answer.

    Returns:
        The answers, best first, each with the summed `p` of the relation paths that reach it. Empty if
        the KB lacks the topic or no path leads anywhere.
    """
    vocabulary = kb.vocabulary
    (start,) = vocabulary.entities.find([topic]).tolist()
    p: dict[int, float] = defaultdict(float)
    best = None
    for path in readings:
        names, forward = zip(*path.steps, strict=True)
        relations = vocabulary.relations.find(names)
        if start == MISSING or MISSING in relations:
            continue
        walk = follow(kb.graph, start, 2 * relations + np.logical_not(forward), Returns())
        for node in walk.ends.tolist():
            p[node] += path.p
        if best is None and len(walk.ends):
            best = walk
    if best is None:
        return []
    p_ends = np.minimum([p[node] for node in best.ends.tolist()], 1)
    answers = Outcome(0.0, best.ends, p_ends, [best.route]).answers(kb, paths_per_answer)
    return sorted(answers, key=lambda answer: -answer.p)
