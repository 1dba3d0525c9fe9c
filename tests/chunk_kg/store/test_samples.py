"""Stores and exports as earlier releases wrote them. Add a sample for each new version; never change one."""

import gzip
import json
from pathlib import Path

from chunk_kg import import_graph, merge, open_graph, remove, verify
from support.graph_stores import WordEncoder, add_texts, cypher, entity_sets, triples

SAMPLES = Path(__file__).parent.parent / "samples"


def assert_reads_and_takes_changes(graph):
    assert verify(graph) == []
    assert triples(graph.actions("Apple")) == [("Apple", "SUED", "Intel"), ("Apple", "ACQUIRED", "Beats")]
    assert entity_sets(graph)["Intel"] == {"Altera"}
    assert [link.cause.quote for link in graph.causes("acquired Beats")] == ["Beats hired Ann Lowe."]
    assert len(graph.match_keywords("Oracle")) == 1
    add_texts(graph, {"new": "ALTERA INC sued Apple."}, encoder=WordEncoder(dimension=8))
    assert ("Intel", "SUED", "Apple") in triples(graph.actions("Intel"))
    merge(graph, "Apple", "Beats")
    remove(graph, "courts")
    assert verify(graph) == []


def test_sqlite_version_1(tmp_path):
    path = tmp_path / "sample.db"
    path.write_bytes(gzip.decompress((SAMPLES / "sqlite-1.db.gz").read_bytes()))
    with open_graph(path, "sample") as graph:
        assert_reads_and_takes_changes(graph)


def test_export_version_1(graph):
    import_graph(graph, SAMPLES / "export-1.jsonl")
    assert_reads_and_takes_changes(graph)


def test_neo4j_version_1(neo4j_server):
    sample = json.loads(gzip.decompress((SAMPLES / "neo4j-1.json.gz").read_bytes()))
    for node in sample["nodes"]:
        if "search_vector" in node["properties"]:
            node["properties"]["search_vector"] = bytes.fromhex(node["properties"]["search_vector"])
    cypher(
        neo4j_server,
        """
        UNWIND $nodes AS node CREATE (n:$(node.label)) SET n = node.properties
        WITH collect(n) AS made
        UNWIND $edges AS edge WITH edge, made[edge.source] AS source, made[edge.target] AS target
        CREATE (source)-[r:$(edge.type)]->(target) SET r = edge.properties
        """,
        **sample,
    )
    with open_graph(neo4j_server.address, "sample") as graph:
        assert_reads_and_takes_changes(graph)
