import math

import numpy as np
import pytest

from chunk_kg.search.arrays import best_rows
from chunk_kg.search.index import ChunkIndex
from chunk_kg.search.terms import stems
from support.graph_stores import add_texts


def test_terms_agree_across_spellings():
    assert stems("Nestlé's U.S. mills in İzmir") == stems("NESTLE US mill Izmir")
    assert stems("Who ran R&D for the WHO at $1,452.4?") == ["ran", "r&d", "who", "1,452.4"]


def test_the_postings_give_bm25(local_graph):
    add_texts(
        local_graph,
        {"a": "# Mills\n\nThe mill sold timber.\n\nSteel rose.", "b": "Timber, timber and steel."},
    )
    index, chunks = ChunkIndex(local_graph), local_graph.chunks()
    texts = [stems(f"{chunk.header_path} {chunk.content}") for chunk in chunks]
    mean_length = np.mean([len(text) for text in texts])

    for term in ("mill", "timber", "sold"):
        holders = sum(term in text for text in texts)
        idf = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
        expected = [
            idf * text.count(term) * 2.2 / (text.count(term) + 1.2 * (0.25 + 0.75 * len(text) / mean_length))
            for text in texts
        ]
        scores = index.idf[index.column(term)] * index.weights([term])[0]
        assert scores[index.rows(chunk.uuid for chunk in chunks)] == pytest.approx(expected, rel=1e-5)
    assert not index.weights(["unseen"]).any()


def test_neighbours_stay_within_their_document(local_graph):
    add_texts(local_graph, {"a": "One is here.\n\nTwo is here.\n\nThree is here.", "b": "Four is here."})
    index = ChunkIndex(local_graph)
    one, two, three, four = index.rows(chunk.uuid for chunk in local_graph.chunks())
    assert [index.neighbours(row) for row in (one, two, four)] == [[two], [one, three], []]


def test_best_rows_skips_the_excluded_and_keeps_ties_in_order():
    scores = np.array([1, -np.inf, 2, 1, 1])
    assert [best_rows(scores, count) for count in (0, 2, 9)] == [[], [2, 0], [2, 0, 3, 4]]
