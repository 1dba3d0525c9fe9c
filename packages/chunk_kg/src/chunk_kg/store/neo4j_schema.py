"""The indexes and constraints of a Neo4j store, which all its groups share."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from neo4j.exceptions import ClientError, Neo4jError

import neo4j
from chunk_kg.store.schema import CHUNK, DOCUMENT, ENTITY, LABELS, TOPIC
from evigraph_common.errors import ServiceError

logger = logging.getLogger(__name__)

WORD_INDEX = "chunk_kg_words_3"

_WORD_INDEXES = (WORD_INDEX, "chunk_kg_words_2", "chunk_kg_words")
"""Each full-text index that a release has made, newest first."""
_VECTOR_INDEX = re.compile(r"chunk_kg_vectors_(\d+)")
_AWAIT_INDEXES = "CALL db.awaitIndexes(3600)"


class _Index(NamedTuple):
    name: str
    label: str
    properties: tuple[str, ...]
    unique: bool


def _wanted_indexes() -> Iterator[_Index]:
    for label in LABELS:
        for name in ("uuid", *label.indexed):
            unique = name == "uuid" or (name == "name" and label in (DOCUMENT, ENTITY, TOPIC))
            yield _Index(f"chunk_kg_{label.name}_{name}", label.name, ("group_id", name), unique)
    # Users' own queries name a chunk by its uuid alone.
    yield _Index("chunk_kg_chunk_by_uuid", CHUNK.name, ("uuid",), False)


def vector_index(dimension: int) -> str:
    """An index holds vectors of one size, and groups may have different encoders."""
    return f"chunk_kg_vectors_{dimension}"


def vector_property(dimension: int) -> str:
    """The copy of a chunk's `search_vector` as a list of floats, which is what an index takes."""
    return f"search_vector_{dimension}"


def refuse_if_read_only(error: Neo4jError) -> None:
    """Raise a `ServiceError` for a read-only database, which the driver would try again for a minute."""
    if "ReadOnly" in str(error.code):
        raise ServiceError("the Neo4j database is read-only") from error


class Indexes:
    """What a database has of the schema. An older release may have made a part of it.

    Attributes:
        word_index: The newest full-text index that is ready. It is made last, so without one there is no
            schema to read by.
        dimensions: The sizes of vector for which an index is ready.
    """

    def __init__(self, session: neo4j.Session) -> None:
        self._session = session
        query = "SHOW INDEXES YIELD name, state, type, labelsOrTypes, properties WHERE state = 'ONLINE'"
        names, ranges = set(), set()
        for name, _, kind, labels, properties in session.run(query).values():
            names.add(name)
            if kind == "RANGE":
                ranges.add((labels[0], tuple(properties)))
        self._missing = [
            index for index in _wanted_indexes() if (index.label, index.properties) not in ranges
        ]
        self.word_index = next((name for name in _WORD_INDEXES if name in names), None)
        self.dimensions = {int(found[1]) for found in map(_VECTOR_INDEX.fullmatch, names) if found}
        self._refused_dimensions: set[int] = set()

    def complete(self) -> None:
        """Create what is missing. Each statement stands alone, so an interrupted call can be repeated."""
        if self._missing:
            for index in self._missing:
                self._create(index)
            self._alter(_AWAIT_INDEXES)
            self._missing = []
        if self.word_index != WORD_INDEX:
            self._alter(
                f"CREATE FULLTEXT INDEX {WORD_INDEX} IF NOT EXISTS FOR (n:{CHUNK.name}) ON EACH "
                "[n.terms, n.group_word] OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}"
            )
            self._alter(_AWAIT_INDEXES)
            self.word_index = WORD_INDEX

    def add_vector_index(self, dimension: int) -> None:
        """Search is the same without it, so a server that refuses one stops nothing."""
        if dimension in self.dimensions | self._refused_dimensions:
            return
        settings = f"`vector.dimensions`: {dimension}, `vector.similarity_function`: 'cosine'"
        try:
            self._alter(
                f"CREATE VECTOR INDEX {vector_index(dimension)} IF NOT EXISTS FOR (n:{CHUNK.name}) "
                f"ON n.{vector_property(dimension)} OPTIONS {{indexConfig: {{{settings}}}}}"
            )
            self._alter(f"CALL db.awaitIndex('{vector_index(dimension)}', 3600)")
            self.dimensions.add(dimension)
        except ClientError as error:
            logger.warning("Neo4j made no vector index (%s), so search reads all vectors", error.code)
            self._refused_dimensions.add(dimension)

    def _create(self, index: _Index) -> None:
        keys = ", ".join(f"n.{key}" for key in index.properties)
        subject = f"{index.name} IF NOT EXISTS FOR (n:{index.label})"
        if index.unique:
            # A V1 graph may have repeated names; the group's lock keeps ours unique anyway.
            with suppress(Neo4jError):
                self._alter(f"CREATE CONSTRAINT {subject} REQUIRE ({keys}) IS UNIQUE")
                return
        self._alter(f"CREATE INDEX {subject} ON ({keys})")

    def _alter(self, statement: str) -> None:
        def attempt(transaction: neo4j.ManagedTransaction) -> None:
            try:
                transaction.run(statement).consume()
            except Neo4jError as error:
                refuse_if_read_only(error)
                raise

        try:
            self._session.execute_write(attempt)
        except ClientError as error:
            if "EquivalentSchemaRule" not in str(error.code):  # Another first writer was quicker.
                raise
