"""From format 1 to 2: the graph of names, derived from the stored text with no model."""

import logging
from collections import defaultdict
from collections.abc import Collection

from chunk_kg.graph.facts import facts_of_chunks
from chunk_kg.graph.name_index import (
    NAMES_VERSION,
    delete_unlinked_names,
    lay_out_names,
    put_names,
    write_names,
)
from chunk_kg.records.documents import ChunkRecord, DocumentRecord
from chunk_kg.store import Store, open_store
from chunk_kg.store.migrations import Migration
from chunk_kg.store.schema import CHUNK, CONFIRMED, DOCUMENT, HAS_CHUNK, KEY, Node
from evigraph_common.progress import track

logger = logging.getLogger(__name__)

_CHUNKS_PER_STEP = 1000
_FACT_FIELDS = ("chunk", "subject_name", "subject_kind", "object_name", "object_kind")


def names_in_memory(store: Store) -> Store:
    """The graph of names of a group that cannot be migrated, in a store that holds little else."""
    memory = open_store(":memory:", store.group, create=True)

    def fill() -> None:
        for documents in track(_in_steps(store.nodes(DOCUMENT, fields=["uuid", "chunks"])), "Finding names"):
            chunks, facts = _with_names(store, documents)
            memory.put_nodes(CHUNK, chunks)
            put_names(memory, lay_out_names(store, chunks, facts))

    memory.write(fill)
    return memory


def _in_steps(documents: list[Node]) -> list[list[str]]:
    steps: list[list[str]] = []
    room = 0
    for document in documents:
        if room <= 0:
            steps.append([])
            room = _CHUNKS_PER_STEP
        steps[-1].append(document["uuid"])
        room -= document["chunks"] or 1
    return steps


def _with_names(store: Store, documents: Collection[str]) -> tuple[list[Node], list[Node]]:
    """The documents' chunks, each with its `content` and `names`, and their facts."""
    owners = {edge.target: edge.source for edge in store.edges(HAS_CHUNK, documents)}
    by_document = defaultdict(list)
    for chunk in store.nodes(CHUNK, owners):
        by_document[owners[chunk["uuid"]]].append(chunk)
    named = []
    for document in store.nodes(DOCUMENT, documents, fields=["uuid", "name", "text"]):
        chunks = by_document[document["uuid"]]
        try:
            chunks.sort(key=lambda chunk: chunk["order"])
            records = [
                ChunkRecord(start=c["start"], end=c["end"], header_path=c["header_path"]) for c in chunks
            ]
            names = write_names(DocumentRecord(name=document["name"], text=document["text"], chunks=records))
        except (TypeError, ValueError):
            # One damaged document must not keep the group from opening.
            logger.warning(
                "Document %r is damaged and gets no names; see `chunk-kg verify`", document["name"]
            )
            names = ["{}"] * len(chunks)
        for chunk, own in zip(chunks, names, strict=True):
            named.append({"uuid": chunk["uuid"], "content": chunk["content"], "names": own})
    return named, facts_of_chunks(store, owners, _FACT_FIELDS)


def _unconverted(store: Store, uuids: list[str] | None) -> list[Node]:
    documents = store.nodes(DOCUMENT, uuids, fields=["uuid", "chunks", "reader"])
    return [document for document in documents if document["reader"] is None]


def _pending(store: Store) -> list[list[str]]:
    return _in_steps(_unconverted(store, None))


def _convert(store: Store, uuids: list[str]) -> None:
    documents = [document["uuid"] for document in _unconverted(store, uuids)]
    chunks, facts = _with_names(store, documents)
    store.put_nodes(
        CHUNK, [{"uuid": c["uuid"], "names": c["names"], "kind": "text", "lead": ""} for c in chunks]
    )
    put_names(store, lay_out_names(store, chunks, facts))
    store.put_nodes(DOCUMENT, [{"uuid": uuid, "reader": ""} for uuid in documents])


def _finish(store: Store) -> None:
    """A release that knows no names may have removed converted documents meanwhile."""
    for label in (KEY, CONFIRMED):
        delete_unlinked_names(store, {label: [node["uuid"] for node in store.nodes(label, fields=["uuid"])]})


TO_VERSION_2 = Migration(NAMES_VERSION, _pending, _convert, _finish)
