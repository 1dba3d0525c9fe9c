"""Checking a stored graph against its documents, by working out again what each write should have left."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from chunk_kg.graph.entities import as_link, entity_edges
from chunk_kg.graph.facts import entity_uuid, spellings_of
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import read_group
from chunk_kg.graph.layout import check_document, part_edges
from chunk_kg.graph.name_index import has_names
from chunk_kg.graph.stored import read_back
from chunk_kg.graph.term_migration import has_terms
from chunk_kg.graph.terms import chunk_terms
from chunk_kg.records.documents import digest
from chunk_kg.resolution.clusters import NameLinkKind, resolve
from chunk_kg.store import Store
from chunk_kg.store.schema import (
    ABOUT,
    ACTIVE,
    CAUSAL,
    CHUNK,
    DOCUMENT,
    ENTITY,
    FACT,
    HAS_CHUNK,
    MENTIONED_IN,
    NAME,
    NAME_LINK,
    NAME_ROUTES,
    PASSIVE,
    TOPIC,
    Edge,
    Label,
    Node,
    Route,
)
from chunk_kg.upkeep.name_audit import NameAudit, check_names
from evigraph_common.progress import track
from evigraph_common.validators.provenance import Violation

_CAUSAL_KINDS = {("CAUSES", "CAUSED"), ("CAUSES", "CONTRIBUTED_TO"), ("PREVENTED", "PREVENTED")}


def verify(graph: Graph) -> list[Violation]:
    """Check that each edge has a quote that stands where it says, and that the word index is sound.

    Args:
        graph: An open graph.

    Returns:
        Every breach of the graph's rules; none for a sound graph.
    """
    return graph.store.read(lambda: list(_Audit(graph.store).violations()))


def _breach(owner: str, problem: str) -> Violation:
    return Violation(owner=owner, problem=problem)


class _Audit:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = store.nodes(NAME)
        self._owners = {node["spelling"]: node["entity"] for node in self._names}
        self._seen: dict[Label, set[str]] = {CHUNK: set(), FACT: set()}
        self._mentions: Counter[str] = Counter()
        self._definitions: Counter[tuple[str, str]] = Counter()
        self._edges: Counter[Route] = Counter()
        self._vector_sizes: set[int] = set()
        self._name_audit = NameAudit(store) if has_names(store) else None
        self._has_terms = has_terms(store)

    def violations(self) -> Iterator[Violation]:
        for node in track(self._store.nodes(DOCUMENT, fields=["uuid"]), "Verifying"):
            try:
                yield from self._document(*read_back(self._store, node["uuid"]))
            except (TypeError, ValueError, AttributeError, IndexError) as error:
                yield _breach(f"document {node['uuid']}", f"has a missing or damaged property ({error})")
        for label, problem in ((CHUNK, "belongs to no document"), (FACT, "is mentioned in no chunk")):
            uuids = {node["uuid"] for node in self._store.nodes(label, fields=["uuid"])}
            for uuid in sorted(uuids - self._seen[label]):
                yield _breach(f"{label.name} {uuid}", problem)
        yield from self._loose_edges()
        if self._name_audit:
            yield from self._name_audit.node_violations()
        yield from self._entities()
        yield from self._topics()
        for edge in self._store.edges(CAUSAL):
            if (edge.type, edge.kind) not in _CAUSAL_KINDS or edge.target not in self._seen[FACT]:
                yield _breach(f"edge {edge.type} from {edge.source}", "is no causal link of this group")
        sizes = self._vector_sizes
        if 0 in sizes or (len(sizes) > 1 and not read_group(self._store)["next_encoder"]):
            yield _breach(f"group {self._store.group!r}", "has missing vectors, or vectors of two sizes")
        if self._has_terms and (fault := self._store.word_index_fault()):
            yield _breach(f"group {self._store.group!r}", f"has a word index that {fault}")

    def _document(self, document: Node, chunks: list[Node], facts: list[Node]) -> Iterator[Violation]:
        store, uuids = self._store, [chunk["uuid"] for chunk in chunks]
        self._seen[CHUNK].update(uuids)
        self._seen[FACT].update(fact["uuid"] for fact in facts)
        self._mentions.update(spelling for fact in facts for spelling in spellings_of([fact]))
        self._definitions.update(map(tuple, json.loads(document["definitions"])))
        self._vector_sizes |= {len(c["search_vector"]) for c in chunks} | {len(f["embedding"]) for f in facts}

        yield from check_document(document, chunks, facts)
        owner = f"document {document['name']!r}"
        if digest(document["text"]) != document["text_digest"]:
            yield _breach(owner, "has a text that was changed after it was stored")
        expected = [(order, document["name"]) for order in range(document["chunks"])]
        if [(chunk["order"], chunk["source"]) for chunk in chunks] != expected:
            yield _breach(owner, "lacks a chunk, or has another document's")
        if any(node["valid_at"] != document["document_date"] for node in (*chunks, *facts)):
            yield _breach(owner, "has a chunk or a fact with another date")
        if self._has_terms and any(chunk["terms"] != chunk_terms(chunk) for chunk in chunks):
            yield _breach(owner, "has a chunk that is indexed under other words than its own")

        expected_edges = entity_edges(store, facts, self._owners) | part_edges(document, chunks, facts)
        if self._name_audit:
            for chunk in chunks:
                yield from check_names(chunk)
            expected_edges |= self._name_audit.expected_edges(chunks, facts)
        for route, edges in expected_edges.items():
            stored = store.edges(route, uuids, at="source" if route.source == CHUNK else "target")
            self._edges[route] += len(stored)
            yield from _differences(edges, stored)

    def _loose_edges(self) -> Iterator[Violation]:
        routes = (ACTIVE, PASSIVE, MENTIONED_IN, HAS_CHUNK, *(NAME_ROUTES if self._name_audit else ()))
        loose = sum(max(self._store.count(route) - self._edges[route], 0) for route in routes)
        if count := loose + self._store.count_stray_edges():
            yield _breach(f"group {self._store.group!r}", f"has edges that no chunk backs ({count:,})")

    def _entities(self) -> Iterator[Violation]:
        links = list(map(as_link, self._store.nodes(NAME_LINK)))
        defined = {
            (link.first, link.second): link.weight for link in links if link.kind == NameLinkKind.DEFINED
        }
        for (alias, _), _ in sorted(defined.items() ^ self._definitions.items()):
            yield _breach(f"alias {alias!r}", "is not defined as the documents define it")
        clusters = resolve(self._mentions, links)
        expected = {(s, cluster.name, self._mentions[s]) for cluster in clusters for s in cluster.spellings}
        stored = {(node["spelling"], node["entity"], node["facts"]) for node in self._names}
        for spelling in sorted({row[0] for row in expected ^ stored}):
            yield _breach(f"name {spelling!r}", "is not resolved or counted as the facts require")
        entities = self._store.nodes(ENTITY)
        wanted = {(entity_uuid(self._store, cluster.name), cluster.name) for cluster in clusters}
        found = {(node["uuid"], str(node["name"])) for node in entities}
        for _, name in sorted(wanted - found):
            yield _breach(f"entity {name!r}", "is missing")
        for _, name in sorted(found - wanted):
            yield _breach(f"entity {name!r}", "is mentioned by no fact")
        for node in entities:
            if not node["summary"] or not self._seen[FACT].issuperset((node["summary_facts"] or "").split()):
                yield _breach(f"entity {node['name']!r}", "has a summary that does not rest on stored facts")

    def _topics(self) -> Iterator[Violation]:
        about = self._store.edges(ABOUT)
        counts = Counter(edge.source for edge in about if edge.target in self._seen[CHUNK])
        for node in self._store.nodes(TOPIC):
            if counts[node["uuid"]] != node["chunks"]:
                yield _breach(f"topic {node['name']!r}", "is not about the number of chunks that it records")


def _differences(expected: Iterable[Edge], stored: Iterable[Edge]) -> Iterator[Violation]:
    wanted, found = Counter(expected), Counter(stored)
    for edges, problem in ((wanted - found, "is missing"), (found - wanted, "is backed by no stored record")):
        yield from (_breach(f"edge {e.type} from {e.source} to {e.target}", problem) for e in edges)
