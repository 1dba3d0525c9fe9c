"""V1's fact-centred nodes as documents of the chunk-centred graph. Nothing here knows of a store."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from chunk_kg.intake.chunking import join_chunks
from chunk_kg.records.documents import ChunkRecord, DocumentRecord, FactRecord
from chunk_kg.records.extraction import STATEMENT
from chunk_kg.transfer.v1_graph import V1Chunk, V1Document, V1Fact, V1Graph
from evigraph_common.limits import GRAPH_NAME_CHARACTERS

_EXTRACTOR = "v1"
_NO_DOCUMENT = "V1 chunks without a document"
_NO_HEADING = "ROOT"


class Converted(NamedTuple):
    document: DocumentRecord
    origins: list[list[str]]
    """For each fact of each chunk, the id of the V1 fact that it stands for."""


def convert(graph: V1Graph, passives: Mapping[str, str | None]) -> Iterator[Converted]:
    """The documents that have any text, by name. A fact in several chunks becomes one fact in each."""
    known = {document.name: document for document in graph.documents}
    chunks, facts = defaultdict(list), defaultdict(list)
    for chunk in graph.chunks:
        if chunk.content.strip():
            chunks[chunk.document or _NO_DOCUMENT].append(chunk)
    for fact in graph.facts:
        for chunk_id in set(fact.chunks):
            facts[chunk_id].append(fact)
    for name in sorted(chunks):
        yield _document(known.get(name, V1Document(name, None, None)), chunks[name], facts, passives)


def _document(
    document: V1Document,
    chunks: Sequence[V1Chunk],
    facts: Mapping[str, list[V1Fact]],
    passives: Mapping[str, str | None],
) -> Converted:
    text, spans = join_chunks(chunk.content for chunk in chunks)
    records, origins = [], []
    for chunk, (start, end) in zip(chunks, spans, strict=True):
        found = [(f.id, new) for f in facts[chunk.id] for new in _facts(f, text[start:end], passives)]
        origins.append([origin for origin, _ in found])
        records.append(
            ChunkRecord(
                start=start,
                end=end,
                header_path="" if chunk.header_path in (None, _NO_HEADING) else chunk.header_path,
                facts=tuple(fact for _, fact in found),
                topics=tuple(_names(chunk.topics)),
            )
        )
    record = DocumentRecord(
        name=document.name,
        text=text,
        chunks=tuple(records),
        file_type=document.file_type or "txt",
        metadata=_metadata(document.metadata),
        extractor=_EXTRACTOR,
    )
    return Converted(record, origins)


def _metadata(stored: str | None) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(stored or "{}"), dict):
            return fields
    return {"v1_metadata": stored}


def _names(names: Sequence[str | None]) -> list[str]:
    return sorted({name for name in names if name and name.strip() and len(name) <= GRAPH_NAME_CHARACTERS})


def typed_as(fact: V1Fact, passives: Mapping[str, str | None]) -> str:
    """Only a fact with a subject, and a type that goes through a chunk, can have entity edges."""
    name = fact.type.strip().upper()
    return name if passives.get(name) and _names(fact.subjects) else STATEMENT


def _facts(fact: V1Fact, content: str, passives: Mapping[str, str | None]) -> Iterator[FactRecord]:
    """One for each pair of arguments, since V1 left a merged fact with those of both."""
    name, subjects, objects = typed_as(fact, passives), _names(fact.subjects), _names(fact.objects)
    original = {"uuid": fact.uuid, "fact_type": fact.type, "subjects": subjects, "objects": objects}
    arguments: list[Sequence[str | None]] = [[None], [None]]
    if name != STATEMENT:
        arguments = [subjects, objects or [None]]
    for subject, target in product(*arguments):
        yield FactRecord(
            type=name,
            passive=passives[name] if target else None,
            subject=subject,
            object=target,
            confidence=fact.confidence if 0 <= fact.confidence <= 1 else 1.0,
            quote=content,
            start=0,
            end=len(content),
            paraphrase=fact.content.strip() or " ".join(content.split()),
            v1=json.dumps(original, ensure_ascii=False),
        )
