"""A document laid out as nodes and edges."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from chunk_kg.graph.name_index import write_names
from chunk_kg.graph.terms import chunk_terms
from chunk_kg.records.documents import DocumentRecord, FactRecord
from chunk_kg.records.event_dates import is_event_date
from chunk_kg.records.extraction import STATEMENT, CausalKind, CausalLink
from chunk_kg.resolution.definitions import find_definitions
from chunk_kg.resolution.keys import qualify
from chunk_kg.resolution.namesakes import find_namesakes
from chunk_kg.store import Store
from chunk_kg.store.schema import HAS_CHUNK, MENTIONED_IN, Edge, Node, Route
from evigraph_common.errors import InputError
from evigraph_common.limits import GRAPH_NAME_CHARACTERS
from evigraph_common.validators.provenance import Citation, ProvenanceError, Violation, find_violations

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_TYPE_NAME = re.compile(r"[A-Z][A-Z0-9_]*")
AS_STORED = FactRecord.model_fields.keys() - {"type", "paraphrase"}
"""The fields of a fact that its node has under the same names."""


@dataclass
class Layout:
    document: Node
    encoder_revision: str | None = None
    chunks: list[Node] = field(default_factory=list)
    facts: list[Node] = field(default_factory=list)
    causal: list[Edge] = field(default_factory=list)
    topics: list[tuple[str, str]] = field(default_factory=list)
    """Each topic's name with a chunk's uuid."""


def document_uuid(store: Store, name: str) -> str:
    return store.uuid("document", name)


def causal_edge(
    cause: str, effect: str, kind: CausalKind, confidence: float, reasoning: str | None = None
) -> Edge:
    """Prevention has its own type, so that a search for causes never returns it."""
    edge_type = "PREVENTED" if kind == "PREVENTED" else "CAUSES"
    return Edge(cause, effect, edge_type, confidence=confidence, kind=kind, reasoning=reasoning)


def part_edges(document: Node, chunks: Sequence[Node], facts: Sequence[Node]) -> dict[Route, list[Edge]]:
    """The edges that tie a document's chunks to it, and its facts to their chunks."""
    return {
        MENTIONED_IN: [Edge(fact["uuid"], fact["chunk"], "MENTIONED_IN") for fact in facts],
        HAS_CHUNK: [Edge(document["uuid"], chunk["uuid"], "HAS_CHUNK") for chunk in chunks],
    }


def fact_uuid(store: Store, chunk: str, fact: FactRecord) -> str:
    return store.uuid(
        fact.type, fact.start, fact.end, fact.subject, fact.object, fact.paraphrase, within=chunk
    )


def lay_out(store: Store, document: DocumentRecord, encoder: str, revision: str | None = None) -> Layout:
    """The document's own nodes and edges. One that would break a rule of the graph is refused."""
    date = document.document_date.isoformat() if document.document_date else None
    layout = Layout(_document_node(store, document, date, encoder), revision)
    spellings = qualify(
        mention for chunk in document.chunks for fact in chunk.facts for mention in _mentions(fact)
    )
    occurrences: Counter[tuple[str, str]] = Counter()
    names = write_names(document)
    for order, chunk in enumerate(document.chunks):
        content = document.content_of(chunk)
        key = chunk.header_path, content
        occurrences[key] += 1
        uuid = store.uuid(*key, occurrences[key], within=layout.document["uuid"])
        layout.chunks.append(
            chunk.model_dump(include={"start", "end", "header_path", "page", "kind", "lead"})
            | {"uuid": uuid, "source": document.name, "order": order, "valid_at": date, "content": content}
            | {"search_vector": chunk.embedding, "names": names[order]}
        )
        uuids = [fact_uuid(store, uuid, fact) for fact in chunk.facts]
        layout.facts += [
            fact.model_dump(include=AS_STORED)
            | {
                "uuid": own_uuid,
                "chunk": uuid,
                "position": position,
                "fact_type": fact.type,
                "subject_name": spellings.get((fact.subject or "", fact.subject_kind)),
                "object_name": spellings.get((fact.object or "", fact.object_kind)),
                "page": bisect_right(document.page_starts, chunk.start + fact.start) or chunk.page,
                "valid_at": date,
                "paraphrased": int(fact.paraphrase is not None),
                "content": fact.content,
            }
            for position, (own_uuid, fact) in enumerate(dict(zip(uuids, chunk.facts, strict=True)).items())
        ]
        layout.causal += _causal_edges(chunk.links, uuids)
        layout.topics += [(topic, uuid) for topic in dict.fromkeys(chunk.topics)]
    for node in layout.chunks:
        node["terms"] = chunk_terms(node)
    if violation := next(check_document(layout.document, layout.chunks, layout.facts), None):
        raise ProvenanceError(str(violation))
    return layout


def _mentions(fact: FactRecord) -> list[tuple[str, str | None]]:
    roles = (fact.subject, fact.subject_kind), (fact.object, fact.object_kind)
    return [(mention, kind) for mention, kind in roles if mention and mention.strip()]


def _definitions(document: DocumentRecord) -> set[tuple[str, str]]:
    """The aliases that the text defines, and the namesakes that a chunk's facts tell apart."""
    pairs = find_definitions(document.text)
    for chunk in document.chunks:
        pairs |= find_namesakes(" ".join(name.split()) for fact in chunk.facts for name, _ in _mentions(fact))
    return pairs


def _document_node(store: Store, document: DocumentRecord, date: str | None, encoder: str) -> Node:
    if not 0 < len(document.name) <= GRAPH_NAME_CHARACTERS:
        raise InputError(f"a document's name has 1 to {GRAPH_NAME_CHARACTERS:,} characters")
    return {
        "uuid": document_uuid(store, document.name),
        "name": document.name,
        "source": document.source,
        "file_type": document.file_type,
        "document_date": date,
        "metadata": document.metadata_json,
        "page_starts": json.dumps(document.page_starts),
        "extractor": document.extractor,
        "reader": document.reader,
        "encoder": encoder,
        "text_digest": document.text_digest,
        "fingerprint": document.fingerprint,
        "chunks": len(document.chunks),
        "definitions": json.dumps(sorted(_definitions(document))),
        "text": document.text,
    }


def _causal_edges(links: Sequence[CausalLink], uuids: Sequence[str]) -> list[Edge]:
    edges: dict[tuple[str, ...], Edge] = {}
    for link in links:
        if not (0 <= link.cause < len(uuids) and 0 <= link.effect < len(uuids)):
            raise ProvenanceError("a causal link names a fact that its chunk does not have")
        edge = causal_edge(uuids[link.cause], uuids[link.effect], link.kind, link.confidence)
        if edge.source != edge.target:
            edges.setdefault(edge[:3], edge._replace(inferred=1 if link.inferred else None))
    return list(edges.values())


def check_document(document: Node, chunks: Sequence[Node], facts: Sequence[Node]) -> Iterator[Violation]:
    """The rules that a write must keep, and that `verify` checks again."""
    source = repr(document["name"])
    slices = [Citation(f"chunk {c['uuid']}", source, c["content"], c["start"], c["end"]) for c in chunks]
    yield from find_violations(slices, {source: document["text"]})
    quotes = [Citation(f"fact {f['uuid']}", f["chunk"], f["quote"], f["start"], f["end"]) for f in facts]
    yield from find_violations(quotes, {chunk["uuid"]: chunk["content"] for chunk in chunks})
    for fact in facts:
        if problem := _problem(fact):
            yield Violation(owner=f"fact {fact['uuid']}", problem=problem)


def _problem(fact: Node) -> str | None:
    subject, target = fact["subject_name"], fact["object_name"]
    if not fact["paraphrased"] and _BLANK_LINE.search(fact["quote"]):
        return "has a quote that crosses a blank line"
    if not fact["paraphrased"] and fact["content"].split() != fact["quote"].split():
        return "has a content that is not its quote"
    if fact["event_date"] is not None and not is_event_date(fact["event_date"]):
        return f"has the event date {fact['event_date']!r}, which is no year, month or day"
    if fact["fact_type"] == STATEMENT:
        return "is a STATEMENT, which has no subject or object" if subject or target else None
    if not subject:
        return "has no subject"
    if max(len(subject), len(target or "")) > GRAPH_NAME_CHARACTERS:
        return f"has a name of more than {GRAPH_NAME_CHARACTERS:,} characters"
    if not _TYPE_NAME.fullmatch(fact["fact_type"]):
        return f"has the type {fact['fact_type']!r}, which is not in capitals, digits and underscores"
    if target and not _TYPE_NAME.fullmatch(fact["passive"] or ""):
        return f"has an object, and its type {fact['fact_type']} has no passive name"
    return None
