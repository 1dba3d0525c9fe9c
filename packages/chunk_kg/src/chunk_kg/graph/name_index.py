"""The names of chunks as stored: a JSON property of each chunk, and the edges that follow from it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from chunk_kg.records.documents import DocumentRecord
from chunk_kg.resolution.keys import name_key
from chunk_kg.resolution.short_names import first_word
from chunk_kg.store import Store
from chunk_kg.store.base import batches
from chunk_kg.store.migrations import group_version
from chunk_kg.store.schema import (
    CONFIRMED,
    CONFIRMS,
    IS_ABOUT,
    KEY,
    MENTIONS,
    NAME_ROUTES,
    Edge,
    Label,
    Node,
    Route,
)

NAMES_VERSION = 2

_HEADING = "heading"
_NODES_PER_STEP = 10_000


def key_uuid(store: Store, key: str) -> str:
    return store.uuid("key", key)


def has_names(store: Store) -> bool:
    """Whether the group has a graph of names, which one of format 1 lacks."""
    return (group_version(store) or 0) >= NAMES_VERSION


def write_names(document: DocumentRecord) -> list[str]:
    """The `names` property of each of the document's chunks."""
    from chunk_kg.extract.chunk_names import find_chunk_names

    properties = []
    for chunk, found in zip(document.chunks, find_chunk_names(document), strict=True):
        names = {
            "subjects": [[name_key(subject), subject] for subject in found.subjects],
            "mentions": [
                [name_key(m.text), m.start, m.end, m.sentence_start, m.sentence_end] for m in found.mentions
            ],
            "speaker": found.speaker,
            "titles": found.titles,
            "tagged": [[name.text, name.kind] for name in chunk.names],
        }
        stated = {field: value for field, value in names.items() if value}
        properties.append(json.dumps(stated, ensure_ascii=False, separators=(",", ":")))
    return properties


def read_names(stored: str) -> dict[str, Any]:
    """A `names` property with all its fields."""
    empty = {"subjects": (), "mentions": (), "speaker": None, "titles": (), "tagged": ()}
    return empty | dict(json.loads(stored))


@dataclass
class NameLayout:
    """The part of the graph of names that some chunks make. Nodes are by uuid."""

    nodes: dict[Label, dict[str, Node]] = field(default_factory=lambda: {KEY: {}, CONFIRMED: {}})
    edges: dict[Route, list[Edge]] = field(default_factory=lambda: {route: [] for route in NAME_ROUTES})

    def link(self, route: Route, chunk: str, node: Node) -> None:
        self.nodes[route.target][node["uuid"]] = node
        self.edges[route].append(Edge(chunk, node["uuid"], route.types[0]))


def lay_out_names(store: Store, chunks: Iterable[Node], facts: Iterable[Node]) -> NameLayout:
    """The nodes and edges that follow from these chunks' `names` and from their facts."""
    in_facts = defaultdict(list)
    for fact in facts:
        for role in ("subject", "object"):
            if spelling := fact[f"{role}_name"]:
                in_facts[fact["chunk"]].append((spelling, fact[f"{role}_kind"] or ""))

    layout = NameLayout()
    for chunk in chunks:
        uuid, names = chunk["uuid"], read_names(chunk["names"])
        for route, rows in ((MENTIONS, names["mentions"]), (IS_ABOUT, names["subjects"])):
            for key in {row[0] for row in rows}:
                layout.link(route, uuid, {"uuid": key_uuid(store, key), "key": key})
        titles = [(title, _HEADING) for title in names["titles"]]
        for spelling, kind in _tidied([*titles, *names["tagged"], *in_facts[uuid]]):
            layout.link(CONFIRMS, uuid, _confirmed_node(store, spelling, kind))
    return layout


def _tidied(names: Iterable[Sequence[str]]) -> set[tuple[str, str]]:
    return {(" ".join(spelling.split()), kind) for spelling, kind in names}


def _confirmed_node(store: Store, spelling: str, kind: str) -> Node:
    return {
        "uuid": store.uuid("confirmed", spelling, kind),
        "spelling": spelling,
        "kind": kind,
        "key": name_key(spelling),
        "first_word": first_word(spelling),
    }


def put_names(store: Store, layout: NameLayout) -> None:
    """Link stored chunks, which have no such edges yet, to their names."""
    for label, nodes in layout.nodes.items():
        present = {node["uuid"] for node in store.nodes(label, nodes, fields=["uuid"])}
        store.put_nodes(label, [node for uuid, node in nodes.items() if uuid not in present])
    for route, edges in layout.edges.items():
        store.put_edges(route, edges)


def names_linked_from(store: Store, chunks: Collection[str]) -> dict[Label, set[str]]:
    """The uuids of the nodes that deleting these chunks may leave unlinked."""
    linked: dict[Label, set[str]] = {KEY: set(), CONFIRMED: set()}
    for route in NAME_ROUTES:
        linked[route.target].update(edge.target for edge in store.edges(route, chunks))
    return linked


def delete_unlinked_names(store: Store, candidates: Mapping[Label, Collection[str]]) -> None:
    """Delete those of `candidates` that no chunk has an edge to."""
    for label, uuids in candidates.items():
        for batch in batches(uuids, _NODES_PER_STEP):
            unlinked = set(batch)
            for route in NAME_ROUTES:
                if route.target == label:
                    unlinked -= store.count_arriving(route, unlinked).keys()
            store.delete_nodes(label, unlinked)
