"""A question's candidates as the graph that the hop network reads, in training and in use alike."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from chunk_kg.search.abbreviations import Respelling
from chunk_kg.search.arrays import Floats
from chunk_kg.search.links import NameCounts, Pairs, directed_links, mutual_links, shared_names
from chunk_kg.search.matching import Match
from chunk_kg.search.query import Query
from chunk_kg.search.terms import phrase_of
from evidence_gnn import HopGraph

_EDGES_PER_NODE = 12
# A question of several hops nests one description in another.
_RELATIVE = re.compile(r"(?<=\w) (?:that|who|whose|whom|which|where)\b")
_GENITIVE = re.compile(r" (?:of|s)\b")


def build_hop_graph(
    query: Query, matches: Sequence[Match], counts: NameCounts, relevance: Mapping[int, float]
) -> HopGraph:
    """`relevance` holds the cross-encoder's logit for the rows that it has read."""
    rows = [match.parsed.row for match in matches]
    nodes = {name: np.array([match.features[name] for match in matches]) for name in matches[0].features}
    nodes |= _first_scores(query, rows) | _relevance(rows, relevance)
    nodes |= {name: np.full(len(rows), value) for name, value in _question_features(query).items()}

    directed, mutual = shared_names(query, matches, counts)
    directed |= directed_links(query, matches, counts)
    mutual |= mutual_links(query, matches)
    pairs = mutual | directed | {f"{name}_back": values.T for name, values in directed.items()}
    sources = np.argsort(-_strength(pairs, nodes["first_score"]), axis=0, kind="stable")[:_EDGES_PER_NODE]
    source, target = sources.T.ravel(), np.repeat(np.arange(len(rows)), len(sources))
    return HopGraph(
        node_features=tuple(nodes),
        edge_features=tuple(pairs),
        nodes=np.column_stack(list(nodes.values())).astype(np.float32),
        edges=np.column_stack([values[source, target] for values in pairs.values()]).astype(np.float32),
        edge_index=np.stack([source, target]),
    )


def _strength(pairs: Pairs, first_score: Floats) -> Floats:
    """Which edges a node keeps: that from itself, its clearest links, and those from the best seeds."""
    subject = (
        np.maximum(pairs["names_subject"], 0.7 * pairs["spells_subject"]) * pairs["subject_alone"] ** 0.3
    )
    link = np.maximum.reduce([subject, pairs["precedes"], 0.6 * pairs["has_title"] ** 2])
    shared = pairs["rarest_shared_name"] + 0.3 * pairs["shared_name_words"]
    return np.asarray(100 * pairs["is_self"] + np.maximum(link, link.T) + shared + 2 * first_score[:, None])


def _ranks(scores: Floats) -> Floats:
    """The logarithm of each score's rank among the candidates. Equal scores share one."""
    return np.asarray(np.log1p((scores > scores[:, None]).sum(axis=1)))


def _first_scores(query: Query, rows: list[int]) -> dict[str, Floats]:
    keywords, similarity = query.keywords[rows], query.similarity[rows]
    return {
        "first_score": query.first_score[rows],
        "first_rank": _ranks(query.first_score[rows]),
        "keywords": keywords,
        "keywords_of_best": keywords / max(keywords.max(), 0.01),
        "keywords_rank": _ranks(keywords),
        "similarity": similarity,
        "similarity_below_best": similarity.max() - similarity,
        "similarity_rank": _ranks(similarity),
    }


def _relevance(rows: list[int], relevance: Mapping[int, float]) -> dict[str, Floats]:
    is_read = np.array([row in relevance for row in rows], dtype=np.float32)
    logits = np.array([relevance.get(row, 0.0) for row in rows])
    below_best = max(relevance.values(), default=0) - logits
    return {
        "is_read": is_read,
        "relevance": logits,
        "relevance_below_best": is_read * below_best,
        "relevance_near_best": is_read * np.exp(-np.abs(below_best) / 2),
    }


def _question_features(query: Query) -> dict[str, float]:
    proper = [name for name in query.names if name.is_proper]
    outside_names = phrase_of(query.respelt([Respelling(name.start, name.end, "it") for name in proper]))
    return {
        "question_terms": math.log1p(len(query.terms)),
        "question_names": math.log1p(len(proper)),
        "question_subjects": math.log1p(sum(bool(query.rows_about.get(name.key)) for name in proper)),
        "question_in_names": float(query.is_in_name @ query.share),
        "question_unknown": float((query.chunk_counts == 0) @ query.share),
        "question_asked_terms": math.log1p((~query.is_in_name).sum()),
        "question_clauses": math.log1p(len(_RELATIVE.findall(outside_names))),
        "question_genitives": math.log1p(len(_GENITIVE.findall(outside_names))),
        "question_has_choice": " or " in outside_names,
        "question_has_pair": " and " in outside_names,
    }
