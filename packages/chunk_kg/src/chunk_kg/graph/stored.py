"""A stored document, read back from its nodes and edges."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence

from chunk_kg.graph.facts import facts_of_chunks, names_by_uuid
from chunk_kg.graph.layout import AS_STORED
from chunk_kg.graph.name_index import read_names
from chunk_kg.records.documents import ChunkRecord, DocumentRecord, FactRecord
from chunk_kg.records.extraction import CausalLink, TaggedName
from chunk_kg.records.results import Chunk
from chunk_kg.store import Store
from chunk_kg.store.schema import ABOUT, CAUSAL, CHUNK, DOCUMENT, FACT, HAS_CHUNK, TOPIC, Edge, Node

_DOCUMENT_FIELDS = ("name", "text", "file_type", "source", "document_date", "extractor", "reader")
_CHUNK_FIELDS = ("start", "end", "header_path", "page", "kind", "lead")


def read_back(store: Store, uuid: str) -> tuple[Node, list[Node], list[Node]]:
    """A document with its chunks and its facts, in order and with all their properties."""
    (document,) = store.nodes(DOCUMENT, [uuid], fields=["uuid", *DOCUMENT.properties])
    uuids = [edge.target for edge in store.edges(HAS_CHUNK, [uuid])]
    chunks = store.nodes(CHUNK, uuids, fields=["uuid", *CHUNK.properties])
    facts = facts_of_chunks(store, uuids, ["uuid", *FACT.properties])
    return document, sorted(chunks, key=lambda c: c["order"]), sorted(facts, key=lambda f: f["position"])


def as_record(store: Store, uuid: str) -> tuple[DocumentRecord, list[Edge]]:
    """A document as it was put, and those causal edges from its facts that no chunk's links can express."""
    document, chunks, facts = read_back(store, uuid)
    links, other_edges = _causal_links(store, facts)
    topics = _topic_names(store, [chunk["uuid"] for chunk in chunks])
    records = defaultdict(list)
    for fact in facts:
        paraphrase = fact["content"] if fact["paraphrased"] else None
        stored = {name: fact[name] for name in AS_STORED} | {"supersedes": fact["supersedes"] or ""}
        records[fact["chunk"]].append(FactRecord(type=fact["fact_type"], paraphrase=paraphrase, **stored))
    record = DocumentRecord(
        **_present(document, _DOCUMENT_FIELDS),
        metadata=json.loads(document["metadata"]),
        page_starts=json.loads(document["page_starts"]),
        chunks=tuple(
            ChunkRecord(
                **_present(chunk, _CHUNK_FIELDS),
                embedding=chunk["search_vector"],
                facts=tuple(records[chunk["uuid"]]),
                links=tuple(sorted(links[chunk["uuid"]], key=lambda k: (k.cause, k.effect, k.kind))),
                topics=tuple(sorted(topics[chunk["uuid"]])),
                names=_tagged_names(chunk),
            )
            for chunk in chunks
        ),
    )
    return record, other_edges


def as_chunk(node: Node) -> Chunk:
    """The public record of a stored chunk."""
    place = {"document": node["source"], "page": node["page"], "valid_at": node["valid_at"]}
    return Chunk(**_present(node, ("uuid", "content", "order", *_CHUNK_FIELDS)) | place)


def _present(node: Node, fields: Sequence[str]) -> Node:
    """What format 1 lacks is left to its default."""
    return {name: node[name] for name in fields if node[name] is not None}


def _tagged_names(chunk: Node) -> list[TaggedName]:
    return [TaggedName(text=text, kind=kind) for text, kind in read_names(chunk["names"] or "{}")["tagged"]]


def _causal_links(store: Store, facts: Sequence[Node]) -> tuple[dict[str, list[CausalLink]], list[Edge]]:
    by_uuid = {fact["uuid"]: fact for fact in facts}
    links, others = defaultdict(list), []
    for edge in store.edges(CAUSAL, by_uuid):
        cause, effect = by_uuid[edge.source], by_uuid.get(edge.target)
        if effect and effect["chunk"] == cause["chunk"] and edge.reasoning is None:
            link = {"cause": cause["position"], "effect": effect["position"], "kind": edge.kind}
            links[cause["chunk"]].append(
                CausalLink(**link, confidence=edge.confidence, inferred=bool(edge.inferred))
            )
        else:
            others.append(edge)
    return links, others


def _topic_names(store: Store, chunks: Collection[str]) -> dict[str, list[str]]:
    about = store.edges(ABOUT, chunks, at="target")
    names = names_by_uuid(store, TOPIC, {edge.source for edge in about})
    topics = defaultdict(list)
    for edge in about:
        topics[edge.target].append(names[edge.source])
    return topics
