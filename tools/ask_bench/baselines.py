"""Plain rankers to set beside `search` and `ask`."""

import numpy as np

from chunk_kg import AskConfig, Chunk, Graph
from chunk_kg.graph.embedding import chunk_text
from chunk_kg.search.arrays import best_rows, standardised
from evigraph_common.encoders import Reranker, SentenceEncoder

Ranking = list[tuple[Chunk, float]]

_DEPTH = AskConfig().passages
_POOL = 100


def _with_chunks(graph: Graph, scores: list[tuple[str, float]]) -> Ranking:
    return list(zip(graph.chunks([uuid for uuid, _ in scores]), [score for _, score in scores], strict=True))


def by_keywords(graph: Graph, text: str) -> Ranking:
    return _with_chunks(graph, graph.match_keywords(text, _DEPTH))


def by_vector(graph: Graph, text: str) -> Ranking:
    return _with_chunks(graph, graph.match_vector(SentenceEncoder().encode([text])[0], _DEPTH))


def first_stage(graph: Graph, text: str) -> Ranking:
    """The sum of standardised keyword and vector scores, over the best by either."""
    (vector,) = SentenceEncoder().encode([text])
    keywords = dict(graph.match_keywords(text, _POOL))
    pool = sorted({*keywords, *dict(graph.match_vector(vector, _POOL))})
    vectors = graph.chunk_vectors()
    total = np.zeros(len(pool))
    for scores in (
        np.array([keywords.get(uuid, 0.0) for uuid in pool]),
        vectors.matrix[[vectors.rows[uuid] for uuid in pool]] @ vector,
    ):
        total += standardised(scores)
    return _with_chunks(graph, [(pool[at], float(total[at])) for at in best_rows(total, _DEPTH)])


def by_cross_encoder(graph: Graph, text: str) -> Ranking:
    """Its own order of the first stage's chunks. It is too slow to read a whole store."""
    chunks = [chunk for chunk, _ in first_stage(graph, text)]
    scores = Reranker().score(
        [(text, chunk_text(chunk.header_path, chunk.content, chunk.lead)) for chunk in chunks]
    )
    return sorted(zip(chunks, scores.tolist(), strict=True), key=lambda pair: -pair[1])


BASELINES = {"BM25": by_keywords, "vectors": by_vector, "cross-encoder": by_cross_encoder}
