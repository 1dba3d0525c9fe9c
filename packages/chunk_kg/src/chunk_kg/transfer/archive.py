"""The JSON Lines form of a whole group. It holds no ids, so any group of any store can take it in.

A header comes first, then the topics, each document followed by its chunks, the causal links between
chunks, the decisions on names, and a last line that counts the others.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from chunk_kg.graph.entities import as_link
from chunk_kg.graph.fact_migration import DATES_VERSION, upgraded
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import read_group
from chunk_kg.graph.stored import as_record
from chunk_kg.ontology import Ontology
from chunk_kg.records.documents import ChunkRecord, DocumentRecord, TopicRecord
from chunk_kg.records.extraction import CausalKind
from chunk_kg.records.sources import concealed
from chunk_kg.resolution.clusters import NameLinkKind
from chunk_kg.store import Store
from chunk_kg.store.migrations import group_version
from chunk_kg.store.schema import CHUNK, DOCUMENT, FACT, NAME_LINK, TOPIC, Edge
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_jsonl
from evigraph_common.progress import track
from evigraph_common.saved import Format
from evigraph_common.schemas import Probability, Schema, validate

EXPORT_FORMAT = Format("chunk-kg export", 5)

FactPlace = tuple[str, int, int]
"""A document's name, a chunk's order in it, and a fact's position in that."""


class Header(Schema):
    encoder: str | None
    encoder_revision: str | None = None
    ontology: Ontology | None = None
    """The group's, unless it is the built-in one."""
    format_version: int = EXPORT_FORMAT.version


class CrossChunkLink(Schema):
    cause: FactPlace
    effect: FactPlace
    kind: CausalKind
    confidence: Probability
    reasoning: str | None = None


class Decision(Schema):
    kind: Literal["merged", "split", "judged_same", "judged_different"]
    first: str
    second: str
    weight: int = 0


class _End(Schema):
    records: int


Record = Header | TopicRecord | DocumentRecord | CrossChunkLink | Decision

_KEYS: dict[str, type[Record | ChunkRecord | _End]] = {
    "topic": TopicRecord,
    "document": DocumentRecord,
    "chunk": ChunkRecord,
    "causal_link": CrossChunkLink,
    "decision": Decision,
    "end": _End,
}


def archive_lines(graph: Graph) -> Iterator[dict[str, Any]]:
    """The lines of an export, in an order that follows from the graph alone. Use it inside one `read`."""
    group = read_group(graph.store)
    ontology = graph.ontology if group["own_ontology"] else None
    header = Header(encoder=graph.encoder, encoder_revision=group["encoder_revision"], ontology=ontology)
    yield EXPORT_FORMAT.stamp | _fields(header)
    keys = {schema: key for key, schema in _KEYS.items()}
    count = 0
    for record in _stored_records(graph.store):
        count += 1
        yield {keys[type(record)]: _fields(record)}
    yield {"end": _End(records=count)}


def _fields(record: Schema) -> dict[str, Any]:
    return record.model_dump(mode="json", exclude_defaults=True)


def _stored_records(store: Store) -> Iterator[Record | ChunkRecord]:
    topics = store.nodes(TOPIC, fields=list(TopicRecord.model_fields))
    yield from (TopicRecord(**node) for node in sorted(topics, key=lambda node: node["name"]))
    documents = sorted(store.nodes(DOCUMENT, fields=["uuid", "name"]), key=lambda node: node["name"])
    cross_chunk_edges = []
    is_older = (group_version(store) or DATES_VERSION) < DATES_VERSION
    for node in track(documents, "Exporting"):
        document, edges = as_record(store, node["uuid"])
        document = upgraded(document) if is_older else document
        cross_chunk_edges += edges
        source = document.source and concealed(document.source)
        yield document.model_copy(update={"chunks": (), "source": source})
        yield from document.chunks
    yield from sorted(
        _cross_chunk_links(store, cross_chunk_edges), key=lambda link: (link.cause, link.effect, link.kind)
    )
    links = sorted(map(as_link, store.nodes(NAME_LINK)))
    yield from (Decision(**link._asdict()) for link in links if link.kind != NameLinkKind.DEFINED)


def _cross_chunk_links(store: Store, edges: Sequence[Edge]) -> Iterator[CrossChunkLink]:
    uuids = {end for edge in edges for end in (edge.source, edge.target)}
    facts = store.nodes(FACT, uuids, fields=["uuid", "chunk", "position"])
    chunks = store.nodes(CHUNK, {fact["chunk"] for fact in facts}, fields=["uuid", "source", "order"])
    chunk_places = {chunk["uuid"]: (chunk["source"], chunk["order"]) for chunk in chunks}
    places = {fact["uuid"]: (*chunk_places[fact["chunk"]], fact["position"]) for fact in facts}
    for edge in edges:
        yield CrossChunkLink(
            cause=places[edge.source],
            effect=places[edge.target],
            kind=edge.kind,
            confidence=edge.confidence,
            reasoning=edge.reasoning,
        )


def read_archive(path: StrPath) -> Iterator[tuple[int, Record]]:
    """Each record with its line, the header first. A document comes whole, with its chunks."""
    pending: tuple[int, DocumentRecord] | None = None
    chunks: list[ChunkRecord] = []
    last: Schema | None = None
    is_older = False
    for count, (number, record) in enumerate(_parsed_lines(path), -1):
        last = record
        if isinstance(record, Header):
            is_older = record.format_version < DATES_VERSION
        if isinstance(record, ChunkRecord):
            if pending is None:
                raise InputError("has a chunk that follows no document", path, number)
            chunks.append(record)
            continue
        if pending is not None:
            document = pending[1].model_copy(update={"chunks": tuple(chunks)})
            yield pending[0], upgraded(document) if is_older else document
        pending, chunks = None, []
        if isinstance(record, DocumentRecord):
            pending = number, record
        elif not isinstance(record, _End):
            yield number, record
        elif record.records != count:
            raise InputError(f"counts {record.records:,} records, and the file has {count:,}", path, number)
    if not isinstance(last, _End):
        raise InputError("is empty" if last is None else "is cut short: its last line is missing", path)


def _parsed_lines(path: StrPath) -> Iterator[tuple[int, Record | ChunkRecord | _End]]:
    for index, (number, line) in enumerate(read_jsonl(path)):
        if index == 0:
            EXPORT_FORMAT.check(line, path)
            fields = {name: value for name, value in line.items() if name != "format"}
            yield number, validate(Header, fields, path, number)
        elif len(line) == 1 and (key := next(iter(line))) in _KEYS:
            yield number, validate(_KEYS[key], line[key], path, number)
        else:
            raise InputError(f"is no record of an export ({', '.join(_KEYS)})", path, number)
