"""Stored documents and entities, a screenful at a time. Call these inside one read of the store."""

import json
from collections.abc import Sequence

from chunk_kg.graph.graph import Graph
from chunk_kg.graph.names import require_name
from chunk_kg.records.results import DocumentInfo
from chunk_kg.server.schemas import DocumentPart, EntityPart, Mentions
from chunk_kg.store.schema import CHUNK, DOCUMENT, Node
from chunk_kg.views.mentions import chunks_naming, keys_of
from evigraph_common.errors import InputError, preview


def require_document(graph: Graph, name: str, fields: Sequence[str]) -> Node:
    if found := graph.store.nodes(DOCUMENT, [name], by="name", fields=fields):
        return found[0]
    raise InputError(f"group {graph.group!r} has no document {preview([name])}")


def read_document_part(graph: Graph, name: str, offset: int, limit: int, around: str | None) -> DocumentPart:
    node = require_document(graph, name, [*DocumentInfo.model_fields, "page_starts"])
    page_starts = json.loads(node.pop("page_starts"))
    chunks = graph.chunks(document=name)
    if around is not None:
        uuids = [chunk.uuid for chunk in chunks]
        if around not in uuids:
            raise InputError(f"{preview([name])} has no such passage; it may have changed since")
        offset = max(uuids.index(around) - limit // 2, 0)
    return DocumentPart(
        document=DocumentInfo(**node | {"metadata": json.loads(node["metadata"])}),
        page_starts=page_starts,
        total=len(chunks),
        offset=offset,
        chunks=chunks[offset : offset + limit],
    )


def read_entity_part(graph: Graph, name: str, offset: int, limit: int) -> EntityPart:
    require_name(graph.store, name)
    entity = graph.find_entities([name])[name]
    keys, uuids = keys_of(graph, entity), chunks_naming(graph, entity)
    places = graph.store.nodes(CHUNK, uuids, fields=["uuid", "source", "order"])
    places.sort(key=lambda place: (place["source"], place["order"]))
    wanted = [place["uuid"] for place in places[offset : offset + limit]]
    stored = graph.names.names_of(wanted)
    passages = []
    for chunk in graph.chunks(wanted):
        spans = [(found.start, found.end) for found in stored[chunk.uuid].mentions if found.key in keys]
        passages.append(Mentions(chunk=chunk, spans=spans))
    return EntityPart(entity=entity, total=len(places), passages=passages)
