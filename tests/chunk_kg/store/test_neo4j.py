"""What users of Neo4j rely on: their own Cypher, constraints, and plain messages."""

import socket

import pytest
from neo4j.exceptions import ConstraintError

from chunk_kg import open_graph, verify
from chunk_kg.cli import main
from evigraph_common.errors import ServiceError
from support.graph_stores import add_texts, cypher, new_group

TEXT = "Apple sued Intel because Intel hired Ann Lowe. Inflation was high."


@pytest.fixture(scope="module")
def ask_cypher(neo4j_server):
    with open_graph(neo4j_server.address, new_group()) as graph:
        add_texts(graph, {"suit": TEXT}, {"suit": "2024-03-01"})
        known = {"gid": graph.group, "chunk_id": graph.chunks()[0].uuid}
    return lambda query: cypher(neo4j_server, query, **known)


def test_what_did_apple_do(ask_cypher):
    assert ask_cypher("""
        MATCH (e:EntityNode {name: "Apple", group_id: $gid})-[r]->(chunk:EpisodicNode)
        RETURN type(r) as action, chunk.content as evidence
    """) == [{"action": "SUED", "evidence": TEXT}]


def test_who_got_sued(ask_cypher):
    assert ask_cypher("""
        MATCH (chunk:EpisodicNode)-[:GOT_SUED]->(e:EntityNode {group_id: $gid})
        RETURN e.name, chunk.content
    """) == [{"e.name": "Intel", "chunk.content": TEXT}]


def test_what_topics_does_the_chunk_cover(ask_cypher):
    assert ask_cypher("""
        MATCH (t:TopicNode)-[:ABOUT]->(chunk:EpisodicNode {uuid: $chunk_id})
        RETURN t.name
    """) == [{"t.name": "Inflation"}]


def test_what_caused_apple_to_sue_intel(ask_cypher):
    rows = ask_cypher("""
        MATCH (cause:FactNode)-[:CAUSES]->(effect:FactNode)
        WHERE effect.content =~ ".*Apple.*sued.*Intel.*"
        RETURN cause.content
    """)
    assert {"cause.content": "Intel hired Ann Lowe."} in rows


def test_everything_about_the_chunk(ask_cypher):
    (row,) = ask_cypher("""
        MATCH (chunk:EpisodicNode {uuid: $chunk_id})
        OPTIONAL MATCH (subj:EntityNode)-[r1]->(chunk)
        OPTIONAL MATCH (chunk)-[r2]->(obj:EntityNode)
        OPTIONAL MATCH (t:TopicNode)-[:ABOUT]->(chunk)
        RETURN chunk, collect(DISTINCT {entity: subj.name, role: "subject", rel: type(r1)}) as subjects,
               collect(DISTINCT {entity: obj.name, role: "object", rel: type(r2)}) as objects,
               collect(DISTINCT t.name) as topics
    """)
    assert (row["chunk"]["content"], row["chunk"]["source"], row["topics"]) == (TEXT, "suit", ["Inflation"])
    assert {(s["entity"], s["rel"]) for s in row["subjects"]} == {("Apple", "SUED"), ("Intel", "HIRED")}
    assert {(o["entity"], o["rel"]) for o in row["objects"]} == {
        ("Intel", "GOT_SUED"),
        ("Ann Lowe", "GOT_HIRED"),
    }


def test_a_facts_two_edges_carry_its_id_confidence_and_date(ask_cypher):
    (row,) = ask_cypher("""
        MATCH (:EntityNode {group_id: $gid})-[a:SUED]->(c)-[p:GOT_SUED]->(), (f:FactNode)-[:MENTIONED_IN]->(c)
        WHERE f.uuid = a.fact_uuid
        RETURN properties(a) AS active, properties(p) AS passive, f.uuid AS fact
    """)
    expected = {"fact_uuid": row["fact"], "confidence": 0.9, "valid_at": "2024-03-01"}
    assert row["active"] == row["passive"] == expected


def test_embeddings_are_lists_of_floats(ask_cypher):
    assert ask_cypher("""
        MATCH (n:EntityNode|FactNode|TopicNode {group_id: $gid})
        RETURN DISTINCT size(n.embedding) AS size, n.embedding IS :: LIST<FLOAT> AS floats
    """) == [{"size": 64, "floats": True}]


def test_an_entitys_name_is_unique_in_its_group(ask_cypher):
    with pytest.raises(ConstraintError):
        ask_cypher("CREATE (:EntityNode {name: 'Apple', group_id: $gid})")


def test_verify_finds_an_edge_that_bypasses_the_chunks(neo4j_server):
    with open_graph(neo4j_server.address, new_group()) as graph:
        add_texts(graph, {"suit": TEXT})
        query = "MATCH (e:EntityNode {name: 'Apple', group_id: $gid}) CREATE (e)-[:SUED]->(e)"
        cypher(neo4j_server, query, gid=graph.group)
        assert [violation.problem for violation in verify(graph)] == ["has edges that no chunk backs (1)"]


def test_verify_finds_a_chunk_that_the_word_index_lacks_and_a_lost_index(neo4j_server):
    with open_graph(neo4j_server.address, new_group()) as graph:
        add_texts(graph, {"suit": TEXT})
        cypher(neo4j_server, "MATCH (c:EpisodicNode {group_id: $gid}) REMOVE c.group_word", gid=graph.group)
        assert "word index that is out of step" in str(*verify(graph))
        cypher(neo4j_server, "DROP INDEX chunk_kg_words_3")
        assert "word index that is missing" in str(*verify(graph))
    with open_graph(neo4j_server.address, new_group()) as graph:
        add_texts(graph, {"suit": TEXT})
        assert verify(graph) == []


def test_a_wrong_password_gets_one_line(neo4j_server, run_cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    (line,) = run_cli(main, "stats", "--store", neo4j_server.address, status=2).stderr.splitlines()
    assert "refused the login" in line
    assert "not-the-password" not in line


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down_gets_one_line(run_cli, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        (line,) = run_cli(main, "stats", "--store", address, status=2).stderr.splitlines()
    assert f"{address} cannot be reached" in line


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+ssc"])
def test_tls_to_a_server_without_it_is_named(neo4j_server, scheme):
    with pytest.raises(ServiceError, match=f"did not take a TLS connection.*use {scheme.split('+')[0]}://"):
        open_graph(neo4j_server.address.replace("bolt", scheme))
