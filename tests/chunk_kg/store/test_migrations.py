"""Migrations, tried with a next version that adds a column, an index, a label and a route."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from chunk_kg import open_graph, remove, verify
from chunk_kg.graph import group, upgrading
from chunk_kg.store import neo4j, neo4j_schema, open_store, schema, sqlite, sqlite_schema
from chunk_kg.store.migrations import Migration, group_version
from chunk_kg.store.schema import CHUNK, DOCUMENT, ENTITY, PASSIVE, Edge, Label, Route
from evigraph_common.errors import InputError, ServiceError
from evigraph_common.saved import Format
from support.graph_stores import add_news, add_texts, new_group
from support.read_only import read_only_copy

NOW = schema.STORE_FORMAT.version
TITLED = DOCUMENT._replace(properties=(*DOCUMENT.properties, "title"), indexed=(*DOCUMENT.indexed, "title"))
NOTE = Label("NoteNode", ("text",))
CITES = Route("cites", CHUNK, ENTITY, ("CITES",))


def untitled(store):
    return sorted([n["uuid"]] for n in store.nodes(TITLED, fields=["uuid", "title"]) if n["title"] is None)


def add_titles(store, uuids):
    nodes = store.nodes(DOCUMENT, uuids)
    store.put_nodes(TITLED, [{"uuid": node["uuid"], "title": node["name"].upper()} for node in nodes])


def add_note(store):
    store.put_nodes(NOTE, [{"uuid": store.uuid("note", store.count(NOTE)), "text": "done"}])


def install_next_release(patch, convert=add_titles):
    for module in (schema, sqlite, sqlite_schema, group):
        patch.setattr(module, "STORE_FORMAT", Format(schema.STORE_FORMAT.name, NOW + 1))
    labels = [TITLED if label == DOCUMENT else label for label in (*schema.LABELS, NOTE)]
    for module in (sqlite_schema, neo4j_schema):
        patch.setattr(module, "LABELS", labels)
    for module in (sqlite_schema, neo4j):
        patch.setattr(module, "ROUTES", (*schema.ROUTES, CITES))
    patch.setattr(upgrading, "MIGRATIONS", (Migration(NOW + 1, untitled, convert, add_note),))


@pytest.fixture
def old(store_address, tmp_path):
    """The address and the group of a graph that this release wrote."""
    place = store_address if "://" in store_address else str(tmp_path / "old.db"), new_group()
    with open_graph(*place) as graph:
        add_news(graph)
    return place


def assert_migrated(graph):
    store = graph.store
    assert group_version(store) == NOW + 1
    assert store.read(lambda: untitled(store)) == []
    assert [n["name"] for n in store.read(lambda: store.nodes(TITLED, ["DEALS"], by="title"))] == ["deals"]
    assert store.read(lambda: store.count(NOTE)) == 1
    assert verify(graph) == []


def test_an_interrupted_migration_keeps_the_old_version_and_goes_on(old, monkeypatch):
    converted = []

    def convert(store, uuids):
        add_titles(store, uuids)
        converted.extend(uuids)
        if len(converted) == 2:
            raise KeyboardInterrupt

    install_next_release(monkeypatch, convert)
    with pytest.raises(KeyboardInterrupt):
        open_graph(*old)
    with closing(open_store(*old, create=False)) as store:
        assert group_version(store) == NOW
        assert len(store.read(lambda: untitled(store))) == 2
    with open_graph(*old) as graph:
        assert_migrated(graph)
    assert len(converted) == 4


def test_several_migrate_at_once_beside_a_reader(old, monkeypatch):
    with open_graph(*old) as reader, ThreadPoolExecutor() as pool:
        facts = reader.facts()
        install_next_release(monkeypatch)
        openings = [pool.submit(lambda: open_graph(*old).close()) for _ in range(3)]
        while not all(opening.done() for opening in openings):
            assert reader.facts() == facts
        assert [opening.exception() for opening in openings] == [None] * 3
        assert_migrated(reader)


def test_what_an_older_writer_adds_meanwhile_is_migrated(old, monkeypatch):
    with open_graph(*old) as writer:
        arrivals = [{"late": "Oracle sued Apple."}]

        def convert(store, uuids):
            add_titles(store, uuids)
            if arrivals:
                with pytest.MonkeyPatch.context() as patch:
                    patch.setattr(group, "STORE_FORMAT", Format(schema.STORE_FORMAT.name, NOW))
                    add_texts(writer, arrivals.pop())

        install_next_release(monkeypatch, convert)
        upgrading.upgrade(writer.store)
        assert writer.stats().documents == 4
        assert_migrated(writer)


def test_a_write_never_stamps_a_version_that_was_not_reached(old, monkeypatch):
    with open_graph(*old) as graph:
        install_next_release(monkeypatch)
        with pytest.raises(InputError, match=f"format version {NOW} and takes no changes"):
            remove(graph, "deals")
        assert (group_version(graph.store), graph.stats().documents) == (NOW, 3)


def test_an_open_graph_stops_writing_once_a_newer_release_has_migrated_it(old):
    with open_graph(*old) as graph:
        with pytest.MonkeyPatch.context() as patch:
            install_next_release(patch)
            open_graph(*old).close()
        with pytest.raises(InputError, match=f"version {NOW + 1}.*upgrade Evigraph"):
            remove(graph, "deals")


def test_two_routes_between_the_same_labels_stay_apart(old, monkeypatch):
    install_next_release(monkeypatch)
    with open_graph(*old) as graph:
        store = graph.store
        passive = store.read(lambda: set(store.edges(PASSIVE)))
        cites = Edge(*min(passive)[:2], "CITES")
        store.write(lambda: store.put_edges(CITES, [cites]))
        assert store.read(lambda: (set(store.edges(PASSIVE)), store.edges(CITES))) == (passive, [cites])
        assert store.read(lambda: (store.count(CITES), store.count_stray_edges())) == (1, 0)


def test_a_failed_write_leaves_the_files_schema_as_it_was(local_graph, monkeypatch):
    add_news(local_graph)
    install_next_release(monkeypatch, lambda store, uuids: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        open_graph(local_graph.store.location)
    with closing(sqlite3.connect(local_graph.store.location)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (NOW,)
        assert "title" not in sqlite_schema.stored_columns(connection, DOCUMENT)


def assert_answers_unmigrated(graph, caplog):
    assert "read in its older format" in caplog.text
    assert group_version(graph.store) == NOW
    assert len(graph.actions("Apple")) == 2
    assert len(graph.match_keywords("Oracle")) == 1
    with pytest.raises((ServiceError, InputError), match=r"read-?only|takes no changes"):
        remove(graph, "deals")


@pytest.mark.parametrize("folder_too", [False, True])
def test_a_read_only_file_answers(tmp_path, monkeypatch, caplog, folder_too):
    with open_graph(tmp_path / "old 100%?.db") as graph:
        add_news(graph)
    install_next_release(monkeypatch)
    with read_only_copy(graph.store.location, folder_too=folder_too) as copy, open_graph(copy) as graph:
        assert_answers_unmigrated(graph, caplog)
