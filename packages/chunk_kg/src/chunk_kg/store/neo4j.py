"""The server store: Neo4j 5 or later, through the official driver."""

import logging
import os
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

import neo4j
from chunk_kg.records.documents import digest
from chunk_kg.records.period import ALWAYS, Period
from chunk_kg.store.base import End, Store, T, batches
from chunk_kg.store.neo4j_failures import why_unreachable
from chunk_kg.store.neo4j_schema import (
    WORD_INDEX,
    Indexes,
    refuse_if_read_only,
    vector_index,
    vector_property,
)
from chunk_kg.store.schema import CHUNK, DOCUMENT, GROUP, ROUTES, Edge, Label, Node, Route
from evigraph_common.errors import InputError, ServiceError

# The driver logs each retry; a failure reaches the user as one line instead.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

RETRY_SECONDS = 60

V1_NODES = {
    "DocumentNode": "n.fingerprint IS NULL",
    "SectionNode": "true",
    "EpisodicNode": "n.order IS NULL",
    "FactNode": "n.position IS NULL",
    "Entity": "n.uri IS NOT NULL",
    "EntityNode": "n.summary_facts IS NULL",
    "TopicNode": "n.chunks IS NULL",
}
"""V1's labels, most of which are also ours, each with what tells a V1 node `n` from any other."""

_CONNECT_SECONDS = 10
_ROWS_PER_QUERY = 2000
_EDGE_PROPERTIES = Edge._fields[3:]
_MATCH_WORDS = (
    f"CALL db.index.fulltext.queryNodes('{WORD_INDEX}', $words) YIELD node, score "
    "WHERE node.group_id = $group"
)


def _safe_type(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
        raise InputError(f"{name!r} cannot be an edge's type")
    return name


def _node(variable: str, label: Label, uuid: str) -> str:
    """A clause that finds a node by its index, whatever the planner's statistics say."""
    return (
        f"MATCH ({variable}:{label.name} {{group_id: $group, uuid: {uuid}}}) "
        f"USING INDEX SEEK {variable}:{label.name}(group_id, uuid)"
    )


def _follows(route: Route) -> str:
    """The condition that an edge `r` between the route's labels is of this route, and of no other."""
    if route.types:
        return f"type(r) IN {list(route.types)}"
    taken: list[str] = []
    for other in ROUTES:
        if (other.source, other.target) == (route.source, route.target):
            taken += other.types
    return f"NOT type(r) IN {taken}"


class Neo4jStore(Store):
    def __init__(self, address: str, group: str) -> None:
        try:
            parts = urlsplit(address)
        except ValueError as error:
            raise InputError(f"the store's address is not valid ({error})") from error
        if "@" in parts.netloc:
            raise InputError("put Neo4j's login in NEO4J_USERNAME and NEO4J_PASSWORD, not in its address")
        super().__init__(address, group)
        self._transaction: neo4j.ManagedTransaction | None = None
        self._written_dimensions: set[int] = set()
        # The word index is shared, so each chunk carries its group as one word.
        self._group_word = f"g{digest(group)}0"
        password = os.environ.get("NEO4J_PASSWORD")
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address,
                auth=(os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None,
                connection_timeout=_CONNECT_SECONDS,
                connection_acquisition_timeout=_CONNECT_SECONDS,
                max_transaction_retry_time=RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            raise InputError("is not a Neo4j address such as bolt://localhost:7687", address) from error
        self._session = self._driver.session(database=os.environ.get("NEO4J_DATABASE"), fetch_size=-1)
        try:
            with self._explained():
                self._indexes = Indexes(self._session)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        server = f"Neo4j at {self.location}"
        try:
            yield
        except AuthError as error:
            raise ServiceError(
                f"{server} refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from error
        except Neo4jError as error:
            raise ServiceError(f"{server}: {' '.join(str(error.message).split())[:300]}") from error
        except DriverError as error:
            raise ServiceError(f"{server} {why_unreachable(self.location, error)}") from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:80]!r} is not valid Unicode text") from error

    def run(self, query: str, **parameters: object) -> list[list[Any]]:
        """The rows of a Cypher query, in which `$group` is this store's group."""
        if self._transaction is None:
            raise RuntimeError("a store is used inside its `read` or `write`")
        # Hints fix the plans, and planning again whenever the graph has grown costs far more than a query.
        return self._transaction.run(
            f"CYPHER replan=skip {query}", {"group": self.group, **parameters}
        ).values()

    def _transact(self, work: Callable[[], T], *, writes: bool) -> T:
        def attempt(transaction: neo4j.ManagedTransaction) -> T:
            self._transaction = transaction
            try:
                return work()
            except Neo4jError as error:
                refuse_if_read_only(error)
                raise
            finally:
                self._transaction = None

        if writes or self._indexes.word_index is None:
            self._indexes.complete()
        return self._session.execute_write(attempt) if writes else self._session.execute_read(attempt)

    def read(self, work: Callable[[], T]) -> T:
        def unless_written() -> list[T]:
            # Neo4j's readers see each commit as it lands, so a read that a write cut across is void.
            before = self._revision()
            try:
                result = work()
            except (LookupError, ValueError, ClientError):
                if self._revision() == before:
                    raise
                return []
            return [result] if self._revision() == before else []

        with self._turn, self._explained():
            if self._transaction is not None:
                return work()
            results = self._transact(unless_written, writes=False)
            return results[0] if results else self.write(work)

    def _revision(self) -> list[Node]:
        return self.nodes(GROUP, [self.group_uuid], fields=["revision"])

    def write(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            self.run(
                f"MERGE (n:{GROUP.name} {{group_id: $group, uuid: $uuid}}) SET n.lock = true REMOVE n.lock",
                uuid=self.group_uuid,
            )
            return work()

        with self._turn, self._explained():
            if self._transaction is not None:
                return work()
            result = self._transact(locked, writes=True)
            while self._written_dimensions:  # No transaction may change both data and indexes.
                self._indexes.add_vector_index(self._written_dimensions.pop())
            return result

    def put_nodes(self, label: Label, nodes: Sequence[Node]) -> None:
        for batch in batches(nodes, _ROWS_PER_QUERY):
            if label == CHUNK:
                batch = [node | {"group_word": self._group_word} for node in batch]
            if "search_vector" in batch[0]:
                batch = [node | self._for_vector_index(node["search_vector"]) for node in batch]
            if "embedding" in batch[0]:  # As a list of floats, which a vector index can take.
                batch = [node | {"embedding": _floats(node["embedding"])} for node in batch]
            self.run(
                f"UNWIND $rows AS row MERGE (n:{label.name} {{group_id: $group, uuid: row.uuid}}) "
                "SET n += row",
                rows=batch,
            )

    def _for_vector_index(self, packed: bytes | None) -> Node:
        """A chunk's vector as its index takes it, in place of any of another size."""
        properties: Node = dict.fromkeys(map(vector_property, self._indexes.dimensions))
        if vector := _floats(packed or b""):
            properties[vector_property(len(vector))] = vector
            self._written_dimensions.add(len(vector))
        return properties

    def delete_nodes(self, label: Label, uuids: Collection[str]) -> None:
        for batch in batches(uuids, _ROWS_PER_QUERY):
            self.run(f"UNWIND $uuids AS uuid {_node('n', label, 'uuid')} DETACH DELETE n", uuids=batch)

    def put_edges(self, route: Route, edges: Sequence[Edge]) -> None:
        by_type = defaultdict(list)
        for edge in edges:
            by_type[edge.type].append([*edge])
        properties = ", ".join(f"{name}: row[{Edge._fields.index(name)}]" for name in _EDGE_PROPERTIES)
        for name, rows in by_type.items():
            for batch in batches(rows, _ROWS_PER_QUERY):
                self.run(
                    f"{self._ends(route)} CREATE (a)-[:{_safe_type(name)} {{{properties}}}]->(b)", rows=batch
                )

    def delete_edges(self, route: Route, edges: Sequence[Edge]) -> None:
        for batch in batches(edges, _ROWS_PER_QUERY):
            self.run(
                f"{self._ends(route)} WITH a, b, row MATCH (a)-[r]->(b) "
                "WHERE type(r) = row[2] AND coalesce(r.fact_uuid, '') = coalesce(row[3], '') DELETE r",
                rows=[[*edge[:4]] for edge in batch],
            )

    @staticmethod
    def _ends(route: Route) -> str:
        return (
            f"UNWIND $rows AS row {_node('a', route.source, 'row[0]')} {_node('b', route.target, 'row[1]')}"
        )

    @staticmethod
    def _match(label: Label, by: str, values: Collection[str] | None) -> str:
        condition = "IS NOT NULL" if values is None else "IN $values"
        return (
            f"MATCH (n:{label.name}) USING INDEX SEEK n:{label.name}(group_id, {by}) "
            f"WHERE n.group_id = $group AND n.{by} {condition}"
        )

    def nodes(
        self,
        label: Label,
        values: Collection[str] | None = None,
        *,
        by: str = "uuid",
        fields: Sequence[str] | None = None,
        period: Period = ALWAYS,
    ) -> list[Node]:
        if values is not None and not values:
            return []
        fields = fields or label.fields()
        if values is None:
            by = "valid_at" if period and "valid_at" in label.indexed else "uuid"
        query = self._match(label, by, values)
        if period:
            query += " AND $period[0] <= n.valid_at <= $period[1]"
        query += " RETURN " + ", ".join(f"n.`{name}`" for name in fields)
        rows = self.run(query, values=list(set(values or ())), period=list(period.bounds))
        nodes = [dict(zip(fields, row, strict=True)) for row in rows]
        if "embedding" in fields:
            for node in nodes:
                node["embedding"] = struct.pack(f"<{len(node['embedding'] or ())}f", *node["embedding"] or ())
        return nodes

    def _expand(self, route: Route, uuids: Collection[str] | None, at: End) -> str:
        near, far = (route.source, route.target) if at == "source" else (route.target, route.source)
        edge = f"[r:{'|'.join(route.types)}]" if route.types else "[r]"
        arrow = f"-{edge}->" if at == "source" else f"<-{edge}-"
        return (
            f"{self._match(near, 'uuid', uuids)} WITH DISTINCT n "
            f"MATCH (n){arrow}(m) WHERE m:{far.name} AND {_follows(route)}"
        )

    def edges(self, route: Route, uuids: Collection[str] | None = None, *, at: End = "source") -> list[Edge]:
        if uuids is not None and not uuids:
            return []
        ends = "n.uuid, m.uuid" if at == "source" else "m.uuid, n.uuid"
        properties = ", ".join(f"r.{name}" for name in _EDGE_PROPERTIES)
        query = f"{self._expand(route, uuids, at)} RETURN {ends}, type(r), {properties}"
        return [Edge(*row) for row in self.run(query, values=list(set(uuids or ())))]

    def count(self, kind: Label | Route) -> int:
        found = (
            self._match(kind, "uuid", None) if isinstance(kind, Label) else self._expand(kind, None, "source")
        )
        return int(self.run(f"{found} RETURN count(*)")[0][0])

    def count_arriving(self, route: Route, targets: Collection[str]) -> dict[str, int]:
        if not targets:
            return {}
        if route.types:  # Neo4j keeps a node's degree for each type.
            degree = f"COUNT {{ (n)<-[:{'|'.join(route.types)}]-() }}"
            query = f"{self._match(route.target, 'uuid', targets)} RETURN n.uuid, {degree}"
        else:
            query = f"{self._expand(route, targets, 'target')} RETURN n.uuid, count(*)"
        return {uuid: count for uuid, count in self.run(query, values=list(set(targets))) if count}

    def match_words(self, phrases: Sequence[str], limit: int, period: Period) -> list[tuple[str, float]]:
        any_phrase = " ".join(f'"{phrase}"' for phrase in phrases)
        within = "AND $period[0] <= node.valid_at <= $period[1]" if period else ""
        rows = self.run(
            f"{_MATCH_WORDS} {within} RETURN node.uuid, score LIMIT $limit",
            words=f"+group_word:{self._group_word}^0 +terms:({any_phrase})",
            period=list(period.bounds),
            limit=limit,
        )
        return sorted(((uuid, score) for uuid, score in rows), key=lambda hit: (-hit[1], hit[0]))

    def word_index_fault(self) -> str | None:
        """The server keeps a chunk's entry in step, so it is enough that each chunk has one."""
        query = "SHOW FULLTEXT INDEXES YIELD name, state, properties WHERE name = $name"
        found = self.run(f"{query} RETURN state, properties", name=WORD_INDEX)
        if found != [["ONLINE", ["terms", "group_word"]]]:
            return f"is missing or damaged ({WORD_INDEX})"
        rows = self.run(f"{_MATCH_WORDS} RETURN count(node)", words=f"group_word:{self._group_word}")
        lacking = self.count(CHUNK) - rows[0][0]
        return f"is out of step with its chunks (it lacks {lacking:,})" if lacking else None

    def rebuild_word_index(self) -> None:
        pass  # The server keeps it, whoever writes.

    def chunks_in_vector_index(self) -> set[str]:
        held = " OR ".join(
            f"n.{vector_property(size)} IS NOT NULL" for size in sorted(self._indexes.dimensions)
        )
        rows = self.run(f"{self._match(CHUNK, 'uuid', None)} AND ({held}) RETURN n.uuid") if held else []
        return {uuid for (uuid,) in rows}

    def match_vector(self, vector: Sequence[float], limit: int) -> list[tuple[str | None, float]]:
        if len(vector) not in self._indexes.dimensions or not any(vector):
            return []
        rows = self.run(
            "CALL db.index.vector.queryNodes($index, $limit, $vector) YIELD node, score "
            "RETURN CASE WHEN node.group_id = $group THEN node.uuid END, score ORDER BY score DESC",
            index=vector_index(len(vector)),
            limit=limit,
            vector=list(vector),
        )
        return [(uuid, 2 * score - 1) for uuid, score in rows]  # Neo4j's scores run from 0 to 1.

    def count_stray_edges(self) -> int:
        labels = {label for route in ROUTES for label in (route.source, route.target)}
        ends = "|".join(sorted(label.name for label in labels))
        total = 0
        for label in {route.source for route in ROUTES}:
            known = [f"(m:{r.target.name} AND {_follows(r)})" for r in ROUTES if r.source == label]
            total += self.run(
                f"{self._match(label, 'uuid', None)} MATCH (n)-[r]->(m:{ends}) "
                f"WHERE NOT ({' OR '.join(known)}) RETURN count(*)"
            )[0][0]
        return total

    def holds_v1(self) -> bool:
        return any(
            self.run(f"MATCH (n:{label} {{group_id: $group}}) WHERE {V1_NODES[label]} RETURN 1 LIMIT 1")
            for label in ("SectionNode", DOCUMENT.name, CHUNK.name)
        )

    def close(self) -> None:
        with suppress(DriverError, Neo4jError):
            self._session.close()
        self._driver.close()


def _floats(packed: bytes) -> list[float]:
    return list(struct.unpack(f"<{len(packed) // 4}f", packed))
