"""Stored chunks, with their pages, topics and parties."""

import json
from bisect import bisect_right
from collections.abc import Collection, Sequence

from chunk_kg.graph.facts import names_by_uuid
from chunk_kg.graph.names import unknown_error
from chunk_kg.graph.stored import as_chunk
from chunk_kg.records.results import Chunk, ChunkView, Fact, Role
from chunk_kg.store import Store
from chunk_kg.store.schema import ABOUT, ACTIVE, CHUNK, DOCUMENT, ENTITY, HAS_CHUNK, PASSIVE, TOPIC, Edge


def read_chunks(store: Store, uuids: Collection[str] | None, document: str | None) -> list[Chunk]:
    """In the order of `uuids`, else in reading order."""
    wanted = uuids
    if document is not None:
        documents = [node["uuid"] for node in store.nodes(DOCUMENT, [document], by="name")]
        wanted = [edge.target for edge in store.edges(HAS_CHUNK, documents)]
    found = {node["uuid"]: as_chunk(node) for node in store.nodes(CHUNK, wanted)}
    if uuids is None:
        return sorted(found.values(), key=lambda chunk: (chunk.document, chunk.order))
    return [found[uuid] for uuid in uuids if uuid in found]


def require_chunk(store: Store, uuid: str) -> Chunk:
    if not (found := read_chunks(store, [uuid.strip().lower()], None)):
        raise unknown_error("chunk", uuid, store, [])
    return found[0]


def topics_of(store: Store, chunk: Chunk) -> list[str]:
    edges = store.edges(ABOUT, [chunk.uuid], at="target")
    return sorted(names_by_uuid(store, TOPIC, [edge.source for edge in edges]).values())


def page_of(store: Store, chunk: Chunk, offset: int) -> int | None:
    if chunk.page is None:
        return None
    (document,) = store.nodes(DOCUMENT, [chunk.document], by="name", fields=["page_starts"])
    return bisect_right(json.loads(document["page_starts"]), chunk.start + offset) or chunk.page


def view_chunk(store: Store, chunk: Chunk, facts: Sequence[Fact]) -> ChunkView:
    """The parties come in the order of the chunk's `facts`."""
    active = store.edges(ACTIVE, [chunk.uuid], at="target")
    passive = store.edges(PASSIVE, [chunk.uuid])
    ends = [edge.source for edge in active] + [edge.target for edge in passive]
    names = names_by_uuid(store, ENTITY, ends)
    places = {fact.uuid: place for place, fact in enumerate(facts)}

    def roles(role: str, end: str, edges: list[Edge]) -> tuple[Role, ...]:
        edges.sort(key=lambda edge: places[str(edge.fact_uuid)])
        return tuple(
            Role(entity=names[getattr(e, end)], role=role, rel=e.type, fact_uuid=e.fact_uuid) for e in edges
        )

    return ChunkView(
        chunk=chunk,
        subjects=roles("subject", "source", active),
        objects=roles("object", "target", passive),
        topics=tuple(topics_of(store, chunk)),
        facts=tuple(facts),
    )
