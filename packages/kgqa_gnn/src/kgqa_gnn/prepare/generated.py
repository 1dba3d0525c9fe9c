"""Training questions written from a KB's own paths and relation names."""

from collections.abc import Sequence

import numpy as np

from evigraph_common.errors import InputError
from evigraph_common.progress import track
from kgqa_gnn.config import Settings, check_hops
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.wording import Wording
from kgqa_gnn.retrieve.walks import NO_STEP, follow, list_paths

_TOPIC = "\0"
_MOST_ANSWERS = 1_000
_SHARE_AT_FULL_LENGTH = 0.7


def generate_queries(kb: KnowledgeBase, hops: int, settings: Settings) -> list[Query]:
    check_hops(hops)
    random = np.random.default_rng(settings.seed)
    graph, vocabulary = kb.graph, kb.vocabulary
    by_relation = np.argsort(graph.triples[:, 1], kind="stable")
    bounds = np.searchsorted(graph.triples[by_relation, 1], np.arange(len(vocabulary.relations) + 1))
    queries = []
    for _ in track(range(settings.generated_questions), "Writing questions"):
        relation, backward = divmod(int(random.integers(2 * len(vocabulary.relations))), 2)
        topic = int(
            graph.triples[by_relation[random.integers(*bounds[relation : relation + 2])], 2 * backward]
        )
        length = hops if random.random() < _SHARE_AT_FULL_LENGTH else int(random.integers(1, hops + 1))
        paths = list_paths(graph, topic, length, Returns()).steps
        paths = paths[(paths[:, 0] == 2 * relation + backward) & (paths[:, -1] != NO_STEP)]
        if not len(paths):
            continue
        walk = follow(graph, topic, random.choice(paths), Returns())
        if not 0 < len(walk.ends) <= _MOST_ANSWERS:
            continue
        name = vocabulary.name_of(vocabulary.entities.names[topic])
        before, after = _phrase(walk.steps, vocabulary.wordings, random).split(_TOPIC)
        queries.append(
            Query(before + name + after, graph, (topic,), ((len(before), len(before + name)),), walk.ends)
        )
    if not queries:
        raise InputError(f"the KB has no path of {hops} hops to write a question about")
    return queries


def _phrase(steps: Sequence[int], wordings: Sequence[Wording], random: np.random.Generator) -> str:
    text = _TOPIC
    for step in steps:
        text = f"the {wordings[step // 2].forward} of {text}"
    return f"what is {text}"
