"""Search through Neo4j's vector index, held against SQLite's scan of all vectors."""

import random

import pytest

from chunk_kg import open_graph, reembed
from chunk_kg.records.period import Period
from chunk_kg.search import expansion, query, searcher, vectors
from chunk_kg.search.searcher import Searcher
from support.graph_stores import WordEncoder, add_texts, cypher, new_group

WORDS = [f"{first}{last}" for first in ("bar", "cor", "del", "fen", "gal", "hol") for last in "aeiouy"]
CHANCE = random.Random(0)
TEXTS = {
    f"d{n}": "\n\n".join(" ".join(CHANCE.sample(WORDS, 3 + k % 5)) + "." for k in range(100))
    for n in range(3)
}
DATES = {"d0": "2023-01-01", "d1": "2024-01-01"}


@pytest.fixture(autouse=True)
def _small_scale(monkeypatch):
    """A few hundred chunks are then many more than a search looks at."""
    monkeypatch.setattr(searcher, "encoder_of_group", lambda *_, **__: WordEncoder(dimension=48))
    monkeypatch.setattr(vectors, "NEAREST_CHUNKS", 100)
    monkeypatch.setattr(expansion, "_CHUNKS_COMPARED_BY_VECTOR", 10)
    monkeypatch.setattr(query, "_CHUNKS_FOR_ABBREVIATIONS", 10)


def test_neo4j_finds_what_sqlite_finds_and_fetches_only_some_vectors(neo4j_server):
    group = new_group()

    def assert_same_hits(period=None):
        ours = Searcher(served, passages=0)
        hits, expected = (
            each.search("bara cori delo", period, 60) for each in (ours, Searcher(local, passages=0))
        )
        assert [hit.chunk for hit in hits] == [hit.chunk for hit in expected]
        assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected], abs=1e-3)
        return ours._current_chunks().index.vectors.is_loaded.mean()

    with open_graph(neo4j_server.address, group) as served, open_graph(":memory:", group) as local:
        for graph in (served, local):
            add_texts(graph, TEXTS, DATES, encoder=WordEncoder(dimension=48))
        assert assert_same_hits() < 0.8
        assert_same_hits(Period.of("2024", None))

        # Another group's chunks crowd the index, and some of ours are from before there was one.
        with open_graph(neo4j_server.address, new_group()) as other:
            add_texts(other, {"a": "\n\n".join(["bara cori delo."] * 60)}, encoder=WordEncoder(dimension=48))
        cypher(
            neo4j_server,
            "MATCH (n:EpisodicNode {group_id: $g, source: 'd1'}) REMOVE n.search_vector_48",
            g=group,
        )
        assert_same_hits()


def test_a_new_encoder_moves_the_chunks_to_its_own_neo4j_index(neo4j_server):
    with open_graph(neo4j_server.address, new_group()) as graph:
        add_texts(graph, {"a": "Apple sued Intel."})
        reembed(graph, encoder := WordEncoder("short", 24))
        (vector,) = encoder.encode(["Apple sued Intel."]).tolist()
        nearest = dict(graph.store.read(lambda: graph.store.match_vector(vector, 10)))
        assert nearest[graph.chunks()[0].uuid] == pytest.approx(1, abs=0.02)
        (row,) = cypher(
            neo4j_server, "MATCH (n:EpisodicNode {group_id: $g}) RETURN keys(n) AS keys", g=graph.group
        )
        assert "search_vector_64" not in row["keys"]
