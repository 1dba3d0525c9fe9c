import datetime as dt
import random
import signal
from pathlib import Path

import pytest

from chunk_kg import export_graph, import_graph, migrate_v1, open_graph, remove, verify
from chunk_kg.cli import main
from support.graph_stores import WordEncoder, add_texts, contents, cypher, entity_sets, new_group, triples
from support.graph_worker import finish, start_worker

V1_GRAPH = (Path(__file__).parent / "v1_graph.cypher").read_text()
VECTOR_INDEXES = {"entity": "Entity", "fact": "FactNode", "section": "SectionNode"}


@pytest.fixture(scope="module")
def server(neo4j_server):
    """The server, with V1's vector indexes."""
    for name, label in VECTOR_INDEXES.items():
        options = "{indexConfig: {`vector.dimensions`: 1024, `vector.similarity_function`: 'cosine'}}"
        cypher(
            neo4j_server,
            f"CREATE VECTOR INDEX {name}_embeddings FOR (n:{label}) ON n.embedding OPTIONS {options}",
        )
    yield neo4j_server
    for name in VECTOR_INDEXES:
        cypher(neo4j_server, f"DROP INDEX {name}_embeddings")


def v1_group(server):
    group = new_group()
    cypher(server, V1_GRAPH, group=group)
    return group


def migrate(server, group):
    return migrate_v1(server.address, group, encoder=WordEncoder())


def labels(server, group):
    query = "MATCH (n {group_id: $group}) RETURN labels(n)[0] AS label, count(*) AS count"
    return {row["label"]: row["count"] for row in cypher(server, query, group=group)}


@pytest.fixture(scope="module")
def migrated(server):
    group = v1_group(server)
    report = migrate(server, group)
    expected = {"documents": 2, "chunks": 3, "facts": 5, "causal_links": 1, "statements": 2}
    assert dict(report) == expected | {"facts_without_chunk": 1}
    with open_graph(server.address, group) as graph:
        yield graph


def test_chunks_get_their_documents_headings_order_and_real_dates(migrated):
    day = dt.date(2024, 3, 15)
    assert [(c.document, c.header_path, c.content[:5], c.valid_at) for c in migrated.chunks()] == [
        ("notes", "", "Apple", None),
        ("report_20240315", "", "Price", day),
        ("report_20240315", "Boston > Suits", "Intel", day),
    ]
    assert [d.metadata for d in migrated.documents()] == [{"v1_metadata": "not JSON"}, {"desk": "law"}]
    assert verify(migrated) == []


def test_facts_get_typed_edges_in_each_of_their_chunks(migrated):
    assert triples(migrated.facts()) == [
        ("Altera", "FILED_BANKRUPTCY", None),
        (None, "STATEMENT", None),
        ("Apple", "SUED", "Intel"),
        (None, "STATEMENT", None),
        ("Apple", "SUED", "Intel"),
        ("Apple", "HIRED", None),
    ]
    fact = migrated.objects("GOT_SUED")[0]
    assert (fact.content, fact.quote) == (
        "Apple sued Intel",
        "Intel poached staff.\n\nSo Apple went to court.",
    )
    assert entity_sets(migrated) == {"Altera": set(), "Apple": {"Apple Inc."}, "Intel": set()}


def test_causes_topics_and_vectors(migrated):
    assert [link.cause.content for link in migrated.causes("Apple sued")] == [
        "Intel took staff from Apple"
    ] * 2
    assert migrated.topics(migrated.chunks()[-1].uuid) == ["Inflation", "Municipal Bond"]
    stored = contents(migrated)
    assert {edge.reasoning for edge in stored["causal"]} == {"The text says so"}
    assert any((topic["fibo_id"] or "").endswith("/MunicipalBond") for topic in stored["TopicNode"])
    assert {
        len(n["embedding"]) for label in ("FactNode", "EntityNode", "TopicNode") for n in stored[label]
    } == {256}


def test_of_v1_only_the_fact_without_evidence_remains(server, migrated):
    left = {label: n for label, n in labels(server, migrated.group).items() if label.startswith("V1")}
    assert left == {"V1FactNode": 1, "V1Entity": 2}
    assert labels(server, migrated.group).keys().isdisjoint({"SectionNode", "Entity"})


def test_a_second_run_does_nothing(server, migrated, run_cli):
    revision = migrated.revision
    result = run_cli(main, "migrate-v1", "--store", server.address, "--group", migrated.group)
    assert "no V1 graph" in result.stdout
    assert migrated.revision == revision


def test_a_migrated_graph_moves_to_sqlite_and_takes_changes(migrated, tmp_path):
    export_graph(migrated, tmp_path / "export.jsonl")
    with open_graph(":memory:", migrated.group) as local:
        import_graph(local, tmp_path / "export.jsonl")
        assert contents(local) == contents(migrated)
        add_texts(local, {"new": "Apple sued Altera."})
        remove(local, "report_20240315")
        assert (local.causal_links(), verify(local)) == ([], [])


def test_another_groups_v1_graph_is_untouched_and_refused_until_migrated(server, run_cli):
    waiting = v1_group(server)
    before = labels(server, waiting)
    migrate(server, v1_group(server))
    assert (
        "migrate-v1" in run_cli(main, "stats", "--store", server.address, "--group", waiting, status=2).stderr
    )
    assert labels(server, waiting) == before


def test_a_run_that_is_killed_can_be_finished(server, migrated):
    def outline(graph):
        facts = [fact.model_dump(exclude={"uuid", "chunk"}) for fact in graph.facts()]
        return facts, graph.stats(), graph.entities(), labels(server, graph.group)

    status, steps = finish(start_worker("migrate", server.address, v1_group(server)))
    assert status == 0
    for moment in [*random.Random(0).sample(range(1, steps), 2), steps - 1]:
        group = v1_group(server)
        assert finish(start_worker("migrate", server.address, group, die_at=moment))[0] == -signal.SIGKILL
        migrate(server, group)
        with open_graph(server.address, group) as graph:
            assert (verify(graph), outline(graph)) == ([], outline(migrated))


def test_a_file_holds_no_v1_graph(local_graph, run_cli):
    result = run_cli(main, "migrate-v1", "--store", local_graph.store.location, status=2)
    assert "a V1 graph is in Neo4j" in result.stderr
