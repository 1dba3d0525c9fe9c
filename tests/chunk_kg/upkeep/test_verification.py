"""Each kind of damage that another program could do is found."""

import sqlite3
from contextlib import closing

import pytest

from chunk_kg import open_graph, verify
from chunk_kg.cli import main
from chunk_kg.store import schema
from support.graph_stores import add_news, add_texts, flags


def set_property(label, **properties):
    def damage(store):
        uuid = min(node["uuid"] for node in store.nodes(label))
        store.put_nodes(label, [{"uuid": uuid, **properties}])

    return damage


def delete_node(label):
    return lambda store: store.delete_nodes(label, [min(node["uuid"] for node in store.nodes(label))])


def delete_edge(route):
    return lambda store: store.delete_edges(route, store.edges(route)[:1])


def invent_edge(store):
    store.put_edges(schema.ACTIVE, [store.edges(schema.ACTIVE)[0]._replace(type="DEFAULTED")])


def invent_confirmed_name(store):
    store.put_nodes(schema.CONFIRMED, [store.nodes(schema.CONFIRMED)[0] | {"uuid": store.uuid("invented")}])


DAMAGE = {
    "document text": (set_property(schema.DOCUMENT, text="Other."), "text that was changed"),
    "chunk content": (set_property(schema.CHUNK, content="Other."), "has a quote that is not at"),
    "chunk date": (set_property(schema.CHUNK, valid_at="1999-01-01"), "another date"),
    "quote": (set_property(schema.FACT, quote="Other."), "has a quote that is not at"),
    "fact content": (set_property(schema.FACT, content="Other."), "not its quote"),
    "event date": (set_property(schema.FACT, event_date="2024-02-30"), "no year, month or day"),
    "lost property": (set_property(schema.FACT, start=None), "missing or damaged property"),
    "vector": (set_property(schema.FACT, embedding=bytes(8)), "two sizes"),
    "entity name": (set_property(schema.ENTITY, name="Other"), "mentioned by no fact"),
    "lost document": (delete_node(schema.DOCUMENT), "belongs to no document"),
    "lost chunk": (delete_node(schema.CHUNK), "lacks a chunk"),
    "lost entity": (delete_node(schema.ENTITY), "is missing"),
    "lost mention": (delete_edge(schema.MENTIONED_IN), "mentioned in no chunk"),
    "lost passive edge": (delete_edge(schema.PASSIVE), "is missing"),
    "lost topic edge": (delete_edge(schema.ABOUT), "number of chunks"),
    "lost names": (set_property(schema.CHUNK, names=None), "missing or damaged property"),
    "invented name": (set_property(schema.CHUNK, names='{"mentions":[["x",0,2,0,9]]}'), "its text lacks"),
    "lost key": (delete_node(schema.KEY), "is missing"),
    "changed key": (set_property(schema.KEY, key="other"), "not the name that its chunks have"),
    "lost mention of a name": (delete_edge(schema.MENTIONS), "is missing"),
    "lost subject": (delete_edge(schema.IS_ABOUT), "is missing"),
    "terms": (set_property(schema.CHUNK, terms="other"), "indexed under other words"),
    "invented entity": (invent_confirmed_name, "a name that no chunk has"),
    "invented edge": (invent_edge, "backed by no stored record"),
}


@pytest.mark.parametrize(("damage", "problem"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_found(graph, damage, problem):
    add_news(graph)
    graph.store.write(lambda: damage(graph.store))
    assert any(problem in violation.problem for violation in verify(graph))


def test_the_command_ends_with_status_1(local_graph, run_cli):
    add_news(local_graph)
    assert run_cli(main, "verify", "--json", *flags(local_graph)).value == {"ok": True, "violations": []}
    local_graph.store.write(lambda: invent_edge(local_graph.store))
    assert "edge DEFAULTED" in run_cli(main, "verify", *flags(local_graph), status=1).stdout


def test_the_ids_worked_out_grow_in_step_with_the_documents(local_graph, monkeypatch):
    calls, uuid = [], local_graph.store.uuid

    def ids_to_verify(documents):
        add_texts(local_graph, {str(n): f"Firm {n} sued Mill {n}." for n in range(documents)})
        calls.clear()
        assert verify(local_graph) == []
        return len(calls)

    monkeypatch.setattr(local_graph.store, "uuid", lambda *a, **k: calls.append(a) or uuid(*a, **k))
    few = ids_to_verify(3)
    assert ids_to_verify(30) <= 10 * few


INDEX_DAMAGE = {
    "emptied": "INSERT INTO {0} ({0}) VALUES ('delete-all')",
    "lost chunk": "INSERT INTO {0} ({0}, rowid, terms) SELECT 'delete', id, terms FROM EpisodicNode LIMIT 1",
    "stale chunk": "INSERT INTO {0} (rowid, terms) VALUES (999, 'appl')",
    "dropped": "DROP TABLE {0}",
    "lost pages": "DELETE FROM {0}_data WHERE id > 10",
    "zeroed pages": "UPDATE {0}_data SET block = zeroblob(length(block)) WHERE id > 10",
    "junk structure": "UPDATE {0}_data SET block = x'ffffffffffffffffff' WHERE id = 10",
    "zeroed totals": "UPDATE {0}_data SET block = x'0101' WHERE id = 1",
    "lost lengths": "DELETE FROM {0}_docsize",
    "lost part": "DROP TABLE {0}_idx",
}


@pytest.mark.parametrize("statement", INDEX_DAMAGE.values(), ids=INDEX_DAMAGE)
def test_a_damaged_word_index_is_found(local_graph, statement):
    add_news(local_graph)
    with closing(sqlite3.connect(local_graph.store.location)) as connection, connection:
        (table,) = connection.execute("SELECT name FROM sqlite_schema WHERE sql LIKE '%fts5%'").fetchone()
        connection.execute(statement.format(table))
    with open_graph(local_graph.store.location) as graph:
        (violation,) = verify(graph)
        assert "word index" in violation.problem
        assert verify(graph) == [violation]
