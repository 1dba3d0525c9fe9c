"""What every store must do, whatever it is built on."""

import sqlite3
from contextlib import closing

import pytest

from chunk_kg import merge, open_graph, remove, verify
from chunk_kg.cli import main
from chunk_kg.graph.group import set_group
from chunk_kg.store.schema import TOPIC
from evigraph_common.errors import InputError
from support.graph_stores import WordEncoder, add_news, add_texts, contents, new_group, triples

AWKWARD_NAMES = [
    "007",
    "1e5",
    "NA",
    "O'Neil\"}) DETACH DELETE n //",
    "X'); DROP TABLE FactNode; --",
    "`Tick` $group {0} %s \\u0060",
    "Zoë 株式会社 🚀",
]


def test_a_write_that_fails_leaves_nothing(graph):
    add_news(graph)
    before = contents(graph)

    def work():
        graph.store.put_nodes(TOPIC, [{"uuid": graph.store.uuid("topic", "Lost"), "name": "Lost"}])
        raise RuntimeError("midway")

    with pytest.raises(RuntimeError, match="midway"):
        graph.store.write(work)
    assert contents(graph) == before


def test_a_group_sees_and_changes_only_its_own(graph, store_address):
    add_news(graph)
    before = contents(graph)
    chunk = graph.chunks()[0].uuid
    with open_graph(store_address, new_group()) as other:
        assert not any(dict(other.stats()).values())
        assert other.facts() == other.facts(chunks=[chunk]) == other.chunks([chunk]) == []
        assert other.match_keywords("Apple") == other.objects("GOT_SUED") == other.causes("Apple") == []
        assert other.match_vector(WordEncoder().encode(["Apple"])[0]) == []
        for look_up, key in ((other.chunk, chunk), (other.topics, chunk), (other.actions, "Apple")):
            with pytest.raises(InputError, match="has no"):
                look_up(key)
        add_news(other)
        merge(other, "Apple", "Google")
        remove(other, "courts")
    assert contents(graph) == before


def test_names_stay_text(graph):
    add_texts(graph, {name: f"{name} sued Intel." for name in AWKWARD_NAMES})
    assert {document.name for document in graph.documents()} == set(AWKWARD_NAMES)
    for name in AWKWARD_NAMES:
        assert triples(graph.actions(name)) == [(name, "SUED", "Intel")]
    assert verify(graph) == []


def test_a_groups_name_stays_text(store_address):
    with open_graph(store_address, f"{new_group()} '\"`) OR 1=1 --") as graph:
        add_news(graph)
        assert len(graph.match_keywords("Oracle")) == 1


@pytest.mark.parametrize(
    "text", ['"Oracle', "Oracle AND NOT (", "content:Oracle*", "NEAR(Oracle/ ~^[", "Oracle's"]
)
def test_keywords_are_never_operators(graph, text):
    add_texts(graph, {"a": "Google sued Oracle.\n\nPrices rose."})
    assert [uuid for uuid, _ in graph.match_keywords(text)] == [graph.chunks()[0].uuid]


def test_keywords_find_stems_and_headings_within_a_period(graph):
    add_news(graph)

    def documents(text, **period):
        return {c.document for c in graph.chunks([uuid for uuid, _ in graph.match_keywords(text, **period)])}

    assert documents("tariff") == {"undated"}
    assert documents("suit") == {"courts"}
    assert documents("Apple") == {"courts", "deals"}
    assert documents("Apple", since="2025") == {"deals"}
    remove(graph, "deals")
    assert documents("Apple") == {"courts"}


def test_vectors_follow_the_groups_changes(graph):
    add_news(graph)
    (vector,) = WordEncoder().encode(["Altera filed for bankruptcy partly because tariffs rose."])
    ((best, score),) = graph.match_vector(vector, 1)
    assert graph.chunks([best])[0].document == "undated"
    assert score == pytest.approx(1)
    remove(graph, "undated")
    assert best not in dict(graph.match_vector(vector))


def test_both_stores_hold_the_same_graph(neo4j_server):
    group = new_group()
    with open_graph(":memory:", group) as local, open_graph(neo4j_server.address, group) as server:
        add_news(local)
        add_news(server)
        assert contents(server) == contents(local)


def test_a_newer_group_is_refused(graph, store_address):
    graph.store.write(lambda: set_group(graph.store, format_version=99))
    with pytest.raises(InputError, match=r"version 99.*upgrade"):
        open_graph(store_address, graph.group)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 99", "version 99"), ("PRAGMA application_id = 1", "another program's")],
)
def test_a_newer_or_foreign_file_is_refused(local_graph, statement, cause):
    with closing(sqlite3.connect(local_graph.store.location)) as connection:
        connection.execute(statement)
    with pytest.raises(InputError, match=cause):
        open_graph(local_graph.store.location)


def test_a_file_that_is_no_store_is_left_alone(tmp_path, run_cli):
    notes = tmp_path / "notes.txt"
    notes.write_text("My only copy. " * 100)
    assert "not a chunk-kg store" in run_cli(main, "stats", "--store", notes, status=2).stderr
    assert notes.read_text() == "My only copy. " * 100


def test_reading_a_missing_store_makes_none(tmp_path, run_cli, monkeypatch):
    monkeypatch.setenv("CHUNK_KG_STORE", str(tmp_path / "typo.db"))
    assert "typo.db: no such store" in run_cli(main, "facts", status=2).stderr
    assert list(tmp_path.iterdir()) == []
