"""Chunks for a text: keywords, vectors and the graph around named entities, then the cross-encoder."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from chunk_kg.graph.embedding import Encoder, chunk_text
from chunk_kg.graph.graph import Graph
from chunk_kg.records.period import Period
from chunk_kg.records.results import Chunk, Entity, Hit
from evigraph_common.encoders import Reranker

_POOL = 100
# An entity with more facts, such as a District or "Prices", singles out no chunk, and keywords find it.
_MOST_FACTS = 100
_GRAPH_WEIGHTS = (2.0, 1.5)


class ScoredChunk(NamedTuple):
    chunk: Chunk
    score: float


def retrieve(
    graph: Graph, encoder: Encoder, text: str, entities: Collection[Entity], period: Period, limit: int
) -> list[ScoredChunk]:
    """The best chunks by the sum of their standardised keyword and vector scores, and their nearness."""
    size, (vector,) = max(limit, _POOL), encoder.encode([text])
    keywords = dict(graph.match_keywords(text, size, since=period.since, until=period.until))
    nearest = dict(graph.match_vector(vector, size, since=period.since, until=period.until))
    nearness = _nearness(graph, entities, period)
    vectors = graph.chunk_vectors()
    pool = sorted(uuid for uuid in {*keywords, *nearest, *nearness} if uuid in vectors.rows)
    if not pool:
        return []
    scores = _standardised([keywords.get(uuid, 0.0) for uuid in pool])
    scores += _standardised((vectors.matrix[[vectors.rows[uuid] for uuid in pool]] @ vector).tolist())
    scores += [nearness.get(uuid, 0.0) for uuid in pool]
    best = {pool[at]: float(scores[at]) for at in np.argsort(-scores, kind="stable")[:limit]}
    return [ScoredChunk(chunk, best[chunk.uuid]) for chunk in graph.chunks(list(best))]


def rerank(reranker: Reranker, text: str, candidates: Sequence[ScoredChunk], count: int) -> list[Hit]:
    """The cross-encoder reads the first `count`. The others follow them in their own order."""
    relevance = reranker.score([(text, chunk_text(c.header_path, c.content)) for c, _ in candidates[:count]])
    relevance = np.pad(relevance, (0, len(candidates) - len(relevance)), "minimum")
    hits = [
        Hit(
            chunk=chunk.uuid,
            score=logit + score,
            **chunk.model_dump(include=set(Hit.model_fields)),
        )
        for (chunk, score), logit in zip(candidates, relevance.tolist(), strict=True)
    ]
    return sorted(hits, key=lambda hit: -hit.score)


def _standardised(values: list[float]) -> "np.ndarray[tuple[int], np.dtype[np.float64]]":
    scores = np.array(values)
    return np.asarray((scores - scores.mean()) / (scores.std() or 1))


def _nearness(graph: Graph, entities: Collection[Entity], period: Period) -> dict[str, float]:
    """A weight for the chunks with a fact about one of `entities`, and less for their neighbours'."""
    weights: dict[str, float] = {}
    for weight in _GRAPH_WEIGHTS:
        if not (names := [entity.name for entity in entities if entity.facts <= _MOST_FACTS][:_MOST_FACTS]):
            break
        facts = graph.facts(entity=names, since=period.since, until=period.until)
        weights = {fact.chunk: weight for fact in facts} | weights
        neighbours = {name for fact in facts for name in (fact.subject, fact.object) if name} - set(names)
        entities = graph.find_entities(sorted(neighbours)).values()
    return weights
