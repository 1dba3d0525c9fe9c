"""Putting documents into a graph and taking them out."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from chunk_kg.graph.entities import as_link, link_uuid, put_links, update_entities
from chunk_kg.graph.facts import facts_of_chunks
from chunk_kg.graph.group import change, record_encoder
from chunk_kg.graph.layout import Layout, part_edges
from chunk_kg.graph.name_index import delete_unlinked_names, lay_out_names, names_linked_from, put_names
from chunk_kg.records.documents import TopicRecord
from chunk_kg.resolution.clusters import NameLink, NameLinkKind
from chunk_kg.store import Store
from chunk_kg.store.base import batches
from chunk_kg.store.schema import (
    ABOUT,
    CAUSAL,
    CHUNK,
    DOCUMENT,
    FACT,
    HAS_CHUNK,
    NAME_LINK,
    TOPIC,
    Edge,
    Node,
)

_EDGES_PER_CHANGE = 10_000


@dataclass
class _SharedChanges:
    """How a write changes what documents have in common: entities, topics and defined aliases."""

    removed_facts: list[Node] = field(default_factory=list)
    topics: Counter[str] = field(default_factory=Counter)
    definitions: Counter[tuple[str, str]] = field(default_factory=Counter)


def put_document(
    store: Store, layout: Layout, topics: Mapping[str, TopicRecord], replacing: Iterable[str] = ()
) -> None:
    """Store a document in place of any of its name, and of those in `replacing`. Call it in a `change`."""
    document = layout.document
    record_encoder(store, document["encoder"], layout.encoder_revision)
    shared = _delete_own_nodes(store, {document["uuid"], *replacing})
    store.put_nodes(DOCUMENT, [document])
    store.put_nodes(CHUNK, layout.chunks)
    store.put_nodes(FACT, layout.facts)
    for route, edges in part_edges(document, layout.chunks, layout.facts).items():
        store.put_edges(route, edges)
    store.put_edges(CAUSAL, layout.causal)
    put_names(store, lay_out_names(store, layout.chunks, layout.facts))

    uuids = {name: store.uuid("topic", name) for name, _ in layout.topics}
    shared.topics.update(uuids[name] for name, _ in layout.topics)
    shared.definitions.update(map(tuple, json.loads(document["definitions"])))
    _update_shared(store, shared, layout.facts, {uuid: topics[name] for name, uuid in uuids.items()})
    store.put_edges(ABOUT, [Edge(uuids[name], chunk, "ABOUT") for name, chunk in layout.topics])


def delete_documents(store: Store, uuids: set[str]) -> None:
    """Delete documents and all that rests on them alone. Call it in a `change`."""
    _update_shared(store, _delete_own_nodes(store, uuids), [], {})


def is_stored(store: Store, layout: Layout) -> bool:
    """Whether the group has this very document, with the same date, metadata and models."""
    fields = ["fingerprint", "metadata"]
    stored = store.read(lambda: store.nodes(DOCUMENT, [layout.document["uuid"]], fields=fields))
    return stored == [{name: layout.document[name] for name in fields}]


def put_causal_edges(store: Store, edges: Sequence[Edge]) -> None:
    """Add those that are missing, in changes of their own. They may join facts of different documents."""

    def missing(batch: list[Edge]) -> list[Edge]:
        ends = {end for edge in batch for end in (edge.source, edge.target)}
        facts = {node["uuid"] for node in store.nodes(FACT, ends, fields=["uuid"])}
        present = {edge[:3] for edge in store.edges(CAUSAL, facts)}
        return list({e[:3]: e for e in batch if e[:3] not in present and facts.issuperset(e[:2])}.values())

    def write(batch: list[Edge]) -> None:
        store.put_edges(CAUSAL, missing(batch))

    for batch in batches(edges, _EDGES_PER_CHANGE):
        if store.read(partial(missing, batch)):
            change(store, partial(write, batch))


def _delete_own_nodes(store: Store, uuids: set[str]) -> _SharedChanges:
    shared = _SharedChanges()
    if not (documents := store.nodes(DOCUMENT, uuids, fields=["definitions"])):
        return shared
    for document in documents:
        shared.definitions.subtract(map(tuple, json.loads(document["definitions"])))
    chunks = [edge.target for edge in store.edges(HAS_CHUNK, uuids)]
    shared.topics.subtract(edge.source for edge in store.edges(ABOUT, chunks, at="target"))
    shared.removed_facts = facts_of_chunks(store, chunks, ["uuid", "subject_name", "object_name"])
    store.delete_nodes(FACT, [fact["uuid"] for fact in shared.removed_facts])
    names = names_linked_from(store, chunks)
    store.delete_nodes(CHUNK, chunks)
    delete_unlinked_names(store, names)
    store.delete_nodes(DOCUMENT, uuids)
    return shared


def _update_shared(
    store: Store, shared: _SharedChanges, added: Sequence[Node], topics: Mapping[str, TopicRecord]
) -> None:
    _count_topics(store, shared.topics, topics)
    relinked = _count_definitions(store, shared.definitions)
    update_entities(store, added=added, removed=shared.removed_facts, relinked=relinked)


def _count_topics(store: Store, changes: Counter[str], topics: Mapping[str, TopicRecord]) -> None:
    stored = {node["uuid"]: node for node in store.nodes(TOPIC, changes)}
    counts = {uuid: stored.get(uuid, {}).get("chunks", 0) + step for uuid, step in changes.items()}
    fresh = {u: t for u, t in topics.items() if u not in stored or stored[u]["fibo_id"] != t.fibo_id}
    store.put_nodes(TOPIC, [{"uuid": uuid, **topic.model_dump()} for uuid, topic in fresh.items()])
    store.put_nodes(TOPIC, [{"uuid": uuid, "chunks": count} for uuid, count in counts.items() if count])
    store.delete_nodes(TOPIC, [uuid for uuid, count in counts.items() if not count])


def _count_definitions(store: Store, changes: Counter[tuple[str, str]]) -> set[str]:
    """Count the documents that define each alias. Returns the spellings that gained or lost a link."""
    changed = [NameLink(NameLinkKind.DEFINED, *pair, step) for pair, step in changes.items() if step]
    nodes = store.nodes(NAME_LINK, [link_uuid(store, link) for link in changed])
    stored = {link[:3]: link.weight for link in map(as_link, nodes)}
    links = [link._replace(weight=stored.get(link[:3], 0) + link.weight) for link in changed]
    put_links(store, [link for link in links if link.weight])
    store.delete_nodes(NAME_LINK, [link_uuid(store, link) for link in links if not link.weight])
    flipped = (link for link in links if not link.weight or link[:3] not in stored)
    return {end for link in flipped for end in (link.first, link.second)}
