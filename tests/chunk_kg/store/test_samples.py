"""Stores and exports as earlier releases wrote them. Add a sample for each new version; never change one."""

import json
import random
import signal
import sqlite3
from contextlib import closing

import pytest

from chunk_kg import export_graph, import_graph, merge, open_graph, remove, verify
from chunk_kg.graph import name_migration, upgrading
from chunk_kg.store import open_store
from chunk_kg.store.migrations import group_version
from chunk_kg.store.schema import CHUNK, CONFIRMED, DOCUMENT, FACT, KEY, STORE_FORMAT
from chunk_kg.transfer.archive import EXPORT_FORMAT
from evigraph_common.errors import EvigraphError
from support.graph_samples import GROUPS, SAMPLES, neo4j_sample, sqlite_sample
from support.graph_stores import WordEncoder, add_texts, contents, cypher, entity_sets, triples
from support.graph_worker import finish, start_worker
from support.read_only import read_only_copy, read_only_server


@pytest.fixture(params=["sqlite", "neo4j"])
def sample(request, tmp_path):
    """Gives the address and the group of a version's sample, in each store."""
    if request.param == "sqlite":
        return lambda version: sqlite_sample(version, tmp_path)
    server = request.getfixturevalue("neo4j_server")
    return lambda version: neo4j_sample(version, server)


def assert_names_link_chunks(graph):
    key = graph.names.key_of("Altera")
    chunks = graph.chunks(graph.names.chunks_mentioning([key])[key])
    assert sorted(chunk.document for chunk in chunks) == ["courts", "deals", "undated"]


def assert_reads_and_takes_changes(graph):
    assert verify(graph) == []
    assert triples(graph.actions("Apple")) == [("Apple", "SUED", "Intel"), ("Apple", "ACQUIRED", "Beats")]
    assert entity_sets(graph)["Intel"] == {"Altera"}
    assert [link.cause.quote for link in graph.causes("acquired Beats")] == ["Beats hired Ann Lowe."]
    assert len(graph.match_keywords("Óracles")) == 1
    assert_names_link_chunks(graph)
    add_texts(graph, {"new": "ALTERA INC sued Apple."}, encoder=WordEncoder(dimension=8))
    assert ("Intel", "SUED", "Apple") in triples(graph.actions("Intel"))
    merge(graph, "Apple", "Beats")
    remove(graph, "courts")
    assert verify(graph) == []


def assert_equals_the_imported_export(graph):
    with open_graph(":memory:", graph.group) as imported:
        import_graph(imported, SAMPLES / "export-1.jsonl")
        assert contents(graph) == contents(imported)


@pytest.mark.parametrize("version", GROUPS)
def test_a_store(sample, version):
    with open_graph(*sample(version)) as graph:
        assert_reads_and_takes_changes(graph)


@pytest.mark.parametrize("version", range(1, EXPORT_FORMAT.version + 1))
def test_an_export(graph, version):
    import_graph(graph, SAMPLES / f"export-{version}.jsonl")
    assert_reads_and_takes_changes(graph)


def test_version_2_keeps_its_new_fields(sample, local_graph):
    import_graph(local_graph, SAMPLES / "export-2.jsonl")
    with open_graph(*sample(2)) as stored:
        for graph in (stored, local_graph):
            (chunk,) = graph.chunks([uuid for uuid, _ in graph.match_keywords("tonnage")])
            assert (chunk.kind, chunk.lead) == ("table", "Tonnage by port")
            assert "Tarnby" in entity_sets(graph)


def test_version_3_keeps_its_new_fields(sample, local_graph):
    import_graph(local_graph, SAMPLES / "export-3.jsonl")
    with open_graph(*sample(3)) as stored:
        for graph in (stored, local_graph):
            earlier, later = graph.facts(type="HOLDS_ROLE")
            assert (earlier.role, earlier.event_date, earlier.superseded_by) == ("CEO", "2019", later.uuid)
            assert all(link.inferred for link in graph.causal_links())


def test_version_4_keeps_its_encoders_revision(sample, local_graph):
    import_graph(local_graph, SAMPLES / "export-4.jsonl")
    later = WordEncoder(dimension=8)
    later.revision = "second"
    with open_graph(*sample(4)) as stored:
        for graph in (stored, local_graph):
            with pytest.raises(EvigraphError, match="revision first of 'words', not second"):
                add_texts(graph, {"new": "Altera sued Apple."}, encoder=later)


def add_dated_quote(place):
    """The samples' quotes hold no date. This gives one the words that an earlier release left undated."""
    with closing(open_store(*place, create=False)) as store:
        (fact,) = [node for node in store.read(lambda: store.nodes(FACT)) if node["object"] == "Oracle"]
        store.write(lambda: store.put_nodes(FACT, [{"uuid": fact["uuid"], "quote": "It sued last March."}]))


@pytest.mark.parametrize("version", [1, 2])
def test_a_migration_dates_facts_and_marks_inferred_causes(sample, version):
    place = sample(version)
    add_dated_quote(place)
    with open_graph(*place) as graph:
        assert {fact.object: fact.event_date for fact in graph.facts() if fact.event_date} == {
            "Oracle": "2023-03"
        }
        assert [link.inferred for link in graph.causal_links()] == [True] * 3


def with_sorted_subjects(graph):
    """An import finds a chunk's names anew, and may list its subjects in another order."""
    found = contents(graph)
    for chunk in found[CHUNK.name]:
        chunk["names"] = json.loads(chunk["names"])
        chunk["names"]["subjects"].sort()
    return found


def test_a_read_only_file_of_version_2_answers_and_is_exported_as_the_migration_would_leave_it(tmp_path):
    path, group = sqlite_sample(2, tmp_path)
    with open_graph(":memory:") as warm:  # Loads the modules, which the read-only user may not read.
        import_graph(warm, SAMPLES / "export-2.jsonl")
    with read_only_copy(path, folder_too=True) as copy:
        graph = open_graph(copy, group)
        assert (group_version(graph.store), verify(graph)) == (2, [])
        assert {(f.event_date, f.role, f.superseded_by) for f in graph.facts()} == {(None, None, None)}
        assert len(graph.causes("acquired Beats")) == 1
    with graph:
        export_graph(graph, tmp_path / "export.jsonl")
    with open_graph(":memory:", group) as imported, open_graph(path, group) as migrated:
        import_graph(imported, tmp_path / "export.jsonl")
        assert with_sorted_subjects(imported) == with_sorted_subjects(migrated)


def test_a_migration_that_is_killed_goes_on(sample):
    place = sample(1)
    status, steps = finish(start_worker("open", *place))
    assert status == 0
    # Earlier and earlier, through each version's migration, until the first one is cut in the middle.
    for die_at in range(steps * 2 // 3, 0, -max(steps // 10, 1)):
        sample(1)
        assert finish(start_worker("open", *place, die_at=die_at))[0] == -signal.SIGKILL
        with closing(open_store(*place, create=False)) as store:
            version = group_version(store)
            converted = store.read(lambda: {node["reader"] for node in store.nodes(DOCUMENT)})
        assert version < STORE_FORMAT.version
        with open_graph(*place) as graph:
            assert_equals_the_imported_export(graph)
        if None in converted:
            break
    assert (version, converted) == (1, {"", None})


def test_a_migration_is_killed_at_random_steps_of_any_version(tmp_path):
    steps = finish(start_worker("open", *sqlite_sample(1, tmp_path)))[1]
    for die_at in [*random.Random(0).sample(range(1, steps), 2), steps]:
        place = sqlite_sample(1, tmp_path)
        assert finish(start_worker("open", *place, die_at=die_at))[0] == -signal.SIGKILL
        with open_graph(*place) as graph:
            assert verify(graph) == []
            assert_equals_the_imported_export(graph)


def test_names_of_a_document_that_an_older_release_removes_meanwhile_go_too(sample, monkeypatch):
    def convert_then_remove(store, uuids):
        name_migration.TO_VERSION_2.convert(store, uuids)
        store.delete_nodes(CHUNK, [c["uuid"] for c in store.nodes(CHUNK) if "Oracle" in c["content"]])

    monkeypatch.setattr(
        upgrading, "MIGRATIONS", [name_migration.TO_VERSION_2._replace(convert=convert_then_remove)]
    )
    with open_graph(*sample(1)) as graph:
        assert not [violation for violation in verify(graph) if "no chunk has" in violation.problem]


def test_a_damaged_document_does_not_stop_the_migration(tmp_path, caplog):
    path, group = sqlite_sample(1, tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"UPDATE {DOCUMENT.name} SET text = NULL WHERE name = 'deals'")
    with open_graph(path, group) as graph:
        assert "'deals' is damaged" in caplog.text
        assert group_version(graph.store) == STORE_FORMAT.version
        assert verify(graph)


def test_a_damaged_word_index_of_an_earlier_version_is_replaced(tmp_path):
    path, group = sqlite_sample(3, tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        (table,) = connection.execute("SELECT name FROM sqlite_schema WHERE sql LIKE '%fts5%'").fetchone()
        connection.execute(f"UPDATE {table}_data SET block = x'ffffffffffffffffff'")
    with open_graph(path, group) as graph:
        assert_reads_and_takes_changes(graph)


def assert_answers_as_version_1(graph):
    assert group_version(graph.store) == 1
    assert verify(graph) == []
    assert (graph.stats().documents, entity_sets(graph)["Intel"]) == (3, {"Altera"})
    assert {(chunk.kind, chunk.lead) for chunk in graph.chunks()} == {("text", "")}
    assert len(graph.match_keywords("Óracles")) == 1
    assert_names_link_chunks(graph)
    with pytest.raises(EvigraphError, match=r"read-?only|takes no changes"):
        remove(graph, "deals")


def test_a_read_only_file_of_version_1_answers(tmp_path):
    path, group = sqlite_sample(1, tmp_path)
    with open_graph(":memory:") as warm:
        import_graph(warm, SAMPLES / "export-1.jsonl")
    with read_only_copy(path, folder_too=True) as copy:
        graph = open_graph(copy, group)
        assert_answers_as_version_1(graph)
    with graph:
        export_graph(graph, tmp_path / "export.jsonl")
    with open_graph(":memory:", group) as imported:
        import_graph(imported, tmp_path / "export.jsonl")
        assert_equals_the_imported_export(imported)


def test_a_read_only_database_of_version_1_answers_after_neo4j_is_restarted(neo4j_server):
    open_graph(neo4j_server.address).close()
    place = neo4j_sample(1, neo4j_server)
    # The release of version 1 made none of the later indexes.
    for label in (KEY, CONFIRMED):
        cypher(neo4j_server, f"DROP CONSTRAINT chunk_kg_{label.name}_uuid")
        for name in label.indexed:
            cypher(neo4j_server, f"DROP INDEX chunk_kg_{label.name}_{name}")
    cypher(neo4j_server, "DROP INDEX chunk_kg_words_3")
    cypher(
        neo4j_server,
        "CREATE FULLTEXT INDEX chunk_kg_words FOR (n:EpisodicNode) "
        "ON EACH [n.content, n.header_path, n.group_word]",
    )
    cypher(neo4j_server, "CALL db.awaitIndexes()")
    with read_only_server(neo4j_server), open_graph(*place) as graph:
        assert_answers_as_version_1(graph)
    with open_graph(*place) as graph:
        assert_equals_the_imported_export(graph)
