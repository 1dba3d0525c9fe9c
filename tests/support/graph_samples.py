"""Stores as each release wrote them, set up afresh for a test."""

import gzip
import json
from pathlib import Path

from support.graph_stores import cypher

SAMPLES = Path(__file__).parent.parent / "chunk_kg" / "samples"
GROUPS = {1: "sample", 2: "sample-2", 3: "sample-3", 4: "sample-4", 5: "sample-5"}


def sqlite_sample(version, folder):
    """The path and the group of a new copy."""
    path = folder / "sample.db"
    path.write_bytes(gzip.decompress((SAMPLES / f"sqlite-{version}.db.gz").read_bytes()))
    return str(path), GROUPS[version]


def neo4j_sample(version, server):
    """The address and the group of a copy, which takes the place of an earlier one."""
    sample = json.loads(gzip.decompress((SAMPLES / f"neo4j-{version}.json.gz").read_bytes()))
    for node in sample["nodes"]:
        if "search_vector" in node["properties"]:
            node["properties"]["search_vector"] = bytes.fromhex(node["properties"]["search_vector"])
    cypher(server, "MATCH (n {group_id: $group}) DETACH DELETE n", group=GROUPS[version])
    cypher(
        server,
        """
        UNWIND $nodes AS node CREATE (n:$(node.label)) SET n = node.properties
        WITH collect(n) AS made
        UNWIND $edges AS edge WITH edge, made[edge.source] AS source, made[edge.target] AS target
        CREATE (source)-[r:$(edge.type)]->(target) SET r = edge.properties
        """,
        **sample,
    )
    return server.address, GROUPS[version]
