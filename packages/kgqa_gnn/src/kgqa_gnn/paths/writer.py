"""Training questions written from a KB's own paths and relation names."""

import re

import numpy as np

from evigraph_common.errors import InputError
from evigraph_common.progress import track
from kgqa_gnn.data.graph import Graph, Returns
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.settings import Settings, check_hops
from kgqa_gnn.paths.phrasing import QuestionPhraser
from kgqa_gnn.retrieve.walks import Walk, follow

_TOPIC = "\0"
_DATE = re.compile(r"[12]\d{3}(-\d\d-\d\d.*)?")
_MOST_ANSWERS = 1_000
_SHARE_AT_FULL_LENGTH = 0.6
_QUESTIONS_PER_HOP = 3_000


def generate_queries(kb: KnowledgeBase, hops: int, settings: Settings) -> list[Query]:
    """Each relation begins as many questions as any other, and most have the full number of hops."""
    from kgqa_gnn.paths.related_words import related_words  # Loads torch, which `prepare` may not need.

    check_hops(hops)
    random = np.random.default_rng(settings.seed)
    graph, vocabulary = kb.graph, kb.vocabulary
    words = " ".join(f"{wording.forward} {wording.backward}" for wording in vocabulary.wordings).split()
    phraser = QuestionPhraser(vocabulary.wordings, related_words(words, settings.encoder), settings.seed)
    by_relation = np.argsort(graph.triples[:, 1], kind="stable")
    bounds = np.searchsorted(graph.triples[by_relation, 1], np.arange(len(vocabulary.relations) + 1))
    queries = []
    count = settings.generated_questions or _QUESTIONS_PER_HOP * min(hops, 3)
    first_steps = random.integers(2 * len(vocabulary.relations), size=count).tolist()
    for step in track(first_steps, "Writing questions"):
        relation, backward = divmod(step, 2)
        row = by_relation[random.integers(bounds[relation], bounds[relation + 1])]
        topic = int(graph.triples[row, 2 * backward])
        length = hops if random.random() < _SHARE_AT_FULL_LENGTH else int(random.integers(1, hops + 1))
        walk = _random_walk(graph, topic, step, length, random)
        if 0 < len(walk.ends) <= _MOST_ANSWERS:
            name, answer = map(vocabulary.name_of, vocabulary.entities.to_external([topic, walk.ends[0]]))
            text = phraser.question(_TOPIC, walk.steps, asks_for_date=bool(_DATE.fullmatch(answer)))
            before, after = text.split(_TOPIC, 1)
            span = len(before), len(before + name)
            queries.append(Query(before + name + after, graph, (topic,), (span,), walk.ends))
    if not queries:
        raise InputError("the KB has no path to write a question about")
    return queries


def _random_walk(graph: Graph, topic: int, first: int, length: int, random: np.random.Generator) -> Walk:
    walk = follow(graph, topic, np.array([first]), Returns())
    while len(walk.steps) < length and len(walk.ends):
        groups, _ = graph.adjacency.groups_of(random.choice(walk.ends, 1))
        step = graph.adjacency.group_steps[random.choice(groups)]
        walk = follow(graph, topic, np.array([*walk.steps, step]), Returns())
    return walk
