"""A store at a tenth of its final size, and at that size."""

import os
import random
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from chunk_kg import Graph, ingest, open_graph, verify
from chunk_kg_bench.generated import (
    EDGES_PER_REPORT,
    PatternExtractor,
    RandomEncoder,
    probe_name,
    write_reports,
)
from with_neo4j import Neo4jServer, throw_away_server

_SINGLE_REPORTS = 7
_WARM_UP_QUERIES = 300
_TIMED_QUERIES = 100
_ENTITY_CYPHER = """
    MATCH (e:EntityNode {name: $key, group_id: $gid})-[r]->(chunk:EpisodicNode)
    RETURN type(r) as action, chunk.content as evidence"""
_CHUNK_CYPHER = """
    MATCH (chunk:EpisodicNode {uuid: $key})
    OPTIONAL MATCH (subj:EntityNode)-[r1]->(chunk)
    OPTIONAL MATCH (chunk)-[r2]->(obj:EntityNode)
    OPTIONAL MATCH (t:TopicNode)-[:ABOUT]->(chunk)
    RETURN chunk, collect(DISTINCT {entity: subj.name, role: "subject", rel: type(r1)}) as subjects,
           collect(DISTINCT {entity: obj.name, role: "object", rel: type(r2)}) as objects,
           collect(DISTINCT t.name) as topics"""

Query = Callable[[str], object]
Clock = Callable[[], float]


def measure_store(kind: str, edges: int, dimension: int, folder: Path, *, cpu_time: bool) -> dict[str, Any]:
    with ExitStack() as stack:
        server = stack.enter_context(throw_away_server(long_run=True)) if kind == "neo4j" else None
        if server:
            os.environ.update(server.environment)
        graph = stack.enter_context(open_graph(server.address if server else folder / "bench.db"))
        queries: dict[str, Query] = {"entity": graph.actions, "chunk": graph.chunk}
        if server:
            queries |= _cypher_queries(server, graph.group, stack)
        growth = _Growth(graph, RandomEncoder(dimension), folder, _clock(server, cpu_time))
        tenth = max(-(-edges // (10 * EDGES_PER_REPORT)), _SINGLE_REPORTS + 1)
        small, large = (
            growth.grow_to(reports) | growth.time(queries) | growth.time_verify()
            for reports in (tenth, 10 * tenth)
        )
    return {
        "edges_per_second": large["edges"] / large["write_seconds"],
        "small": small,
        "large": large,
        "ratios": {name: large[name] / small[name] for name in small},
    }


def _clock(server: Neo4jServer | None, cpu_time: bool) -> Clock:
    if not cpu_time:
        return time.perf_counter
    return lambda: time.process_time() + (server.cpu_seconds() if server else 0.0)


def _cypher_queries(server: Neo4jServer, group: str, stack: ExitStack) -> dict[str, Query]:
    import neo4j

    driver = stack.enter_context(
        neo4j.GraphDatabase.driver(server.address, auth=server.login, telemetry_disabled=True)
    )
    session = stack.enter_context(driver.session())
    return {
        "entity_cypher": lambda key: session.run(_ENTITY_CYPHER, key=key, gid=group).data(),
        "chunk_cypher": lambda key: session.run(_CHUNK_CYPHER, key=key).data(),
    }


class _Growth:
    def __init__(self, graph: Graph, encoder: RandomEncoder, folder: Path, clock: Clock) -> None:
        self._clock = clock
        self._graph = graph
        self._encoder = encoder
        self._path = folder / "reports.jsonl"
        self._reports = 0
        self._seconds = 0.0

    def grow_to(self, reports: int) -> dict[str, float]:
        """The last few reports go in one at a time, for the time of one more document."""
        self._add(range(self._reports, reports - _SINGLE_REPORTS))
        singles = [self._add([number]) for number in range(reports - _SINGLE_REPORTS, reports)]
        self._reports = reports
        return {
            "edges": self._graph.stats().edges,
            "write_seconds": self._seconds,
            "one_more_document_ms": 1000 * statistics.median(singles),
        }

    def _add(self, numbers: Iterable[int]) -> float:
        write_reports(self._path, numbers)
        start = self._clock()
        report = ingest(self._graph, self._path, extractor=PatternExtractor(), encoder=self._encoder)
        seconds = self._clock() - start
        if report.failed:
            raise RuntimeError(report.failures[0].cause)
        self._seconds += seconds
        return seconds

    def time(self, queries: dict[str, Query]) -> dict[str, float]:
        """Median times, for entities and chunks drawn from the whole graph."""
        chance = random.Random(0)
        numbers = chance.choices(range(self._reports), k=_WARM_UP_QUERIES + _TIMED_QUERIES)
        entities = list(map(probe_name, numbers))
        chunks = [chance.choice(self._graph.actions(name)).chunk for name in entities]
        return {
            f"{name}_ms": _median_ms(query, entities if name.startswith("entity") else chunks, self._clock)
            for name, query in queries.items()
        }

    def time_verify(self) -> dict[str, float]:
        start = self._clock()
        if violations := verify(self._graph):
            raise RuntimeError(violations[0])
        return {"verify_seconds": self._clock() - start}


def _median_ms(query: Query, keys: Sequence[str], clock: Clock) -> float:
    seconds = []
    for key in keys:
        start = clock()
        answer = query(key)
        seconds.append(clock() - start)
        if not answer:
            raise RuntimeError(f"no answer for {key}")
    return 1000 * statistics.median(seconds[_WARM_UP_QUERIES:])
