"""Files into a graph, one transaction a document."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from chunk_kg.chunking import CHUNK_CHARACTERS
from chunk_kg.dates import DateLike, parse_date
from chunk_kg.document_records import DocumentRecord, FactRecord
from chunk_kg.embedding import Embedder, Encoder, choose_encoder
from chunk_kg.extraction_records import ExtractedFact, Extractor, Passage
from chunk_kg.graph.group import OntologyRecord, change, check_encoder
from chunk_kg.graph.layout import document_uuid, lay_out
from chunk_kg.graph.reading import Graph
from chunk_kg.graph.writing import delete_documents, put_document
from chunk_kg.ontology import Ontology, load_ontology
from chunk_kg.records import Failure, IngestReport
from chunk_kg.sources import MetadataTable, Reading, SourceReader, find_sources, is_json_lines
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT, Node
from chunk_kg.upkeep.identity import judge_suggestions
from evigraph_common.documents import FoundFile
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.llm import BadReplyError, ChatModel
from evigraph_common.progress import track

if TYPE_CHECKING:
    from chunk_kg.extract import ExtractionConfig

logger = logging.getLogger(__name__)

Outcome = Literal["added", "replaced", "unchanged", "removed"]


def ingest(
    graph: Graph,
    paths: StrPath | Iterable[StrPath],
    *,
    date: DateLike | None = None,
    metadata: StrPath | None = None,
    ontology: Ontology | StrPath | None = None,
    llm: ChatModel | str | None = None,
    prefix: str = "",
    replace: bool = False,
    prune: bool = False,
    config: "ExtractionConfig | None" = None,
    extractor: Extractor | None = None,
    encoder: Encoder | str | None = None,
    chunk_characters: int = CHUNK_CHARACTERS,
) -> IngestReport:
    """Bring `graph` up to date with documents, folders of them, and JSON Lines files.

    What is stored already costs no model, so an interrupted run is resumed by running it again. A file that
    cannot be read is reported and stops nothing else.

    `metadata` is a table with a `document` column, an optional `date` and any others. `prefix` goes before
    every name; `replace` lets a file take the place of another file's document of that name. `prune` removes
    the group's other documents, but not those of a file that failed. `ontology` and `encoder`
    default to the group's. `extractor` stands in for the one that `config` and `llm` describe.
    """
    files = find_sources([paths] if isinstance(paths, str | PathLike) else paths)
    table = None if metadata is None else MetadataTable(metadata)
    if table is not None and len(files) > 1:
        files = [file for file in files if file.path.resolve() != Path(str(metadata)).resolve()]
    reader = SourceReader(None if date is None else parse_date(date), table, chunk_characters)
    if not isinstance(ontology, Ontology):
        ontology = graph.ontology if ontology is None else load_ontology(ontology)
    llm = ChatModel(llm) if isinstance(llm, str) else llm
    if extractor is None:
        from chunk_kg.extract import ExtractionConfig, make_extractor

        extractor = make_extractor(ontology, config or ExtractionConfig(), llm=llm)
    embedder = Embedder(choose_encoder(encoder or graph.encoder, config.device if config else None), ontology)
    check_encoder(graph.store, embedder.encoder.name)

    run = _Run(graph.store, extractor, embedder, OntologyRecord(ontology), prefix, replace)
    run.take(files, reader)
    if prune:
        run.prune()
    if table is not None:
        table.warn_of_unused_rows()
    if llm is not None:
        judge_suggestions(graph, llm)
    return IngestReport(**run.outcomes, failed=len(run.failures), failures=tuple(run.failures))


@dataclass
class _Run:
    store: Store
    extractor: Extractor
    embedder: Embedder
    ontology: OntologyRecord
    prefix: str
    replace: bool
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    _names: set[str] = field(default_factory=set)
    _failed_files: set[FoundFile] = field(default_factory=set)

    def take(self, files: list[FoundFile], reader: SourceReader) -> None:
        counts = {}
        for file in files:
            try:
                counts[file] = reader.count(file)
            except InputError as error:
                if len(files) == 1:  # With nothing else to do, it is plain bad input.
                    raise
                self._fail(file, error)
        for file, reading in track(self._readings(counts, reader), "Documents", sum(counts.values())):
            try:
                self.outcomes[self._take_document(reading)] += 1
            except (InputError, BadReplyError) as error:
                self._fail(file, error, reading.document.name)

    def prune(self) -> None:
        sources = {str(file.path.resolve()) for file in self._failed_files}
        if any(map(is_json_lines, self._failed_files)):
            logger.warning("Nothing is pruned, because a JSON Lines file that failed may hold any document")
            return
        stored = self.store.read(lambda: self.store.nodes(DOCUMENT, fields=["uuid", "name", "source"]))
        if stale := {
            n["uuid"] for n in stored if n["name"] not in self._names and n["source"] not in sources
        }:
            change(self.store, lambda: delete_documents(self.store, stale))
            self.outcomes["removed"] = len(stale)

    def _readings(
        self, files: Iterable[FoundFile], reader: SourceReader
    ) -> Iterator[tuple[FoundFile, Reading]]:
        for file in files:
            try:
                for reading in reader.read(file):
                    yield file, reading
            except InputError as error:
                self._fail(file, error)

    def _fail(self, file: FoundFile, error: Exception, document: str | None = None) -> None:
        cause = str(error)
        if isinstance(error, InputError) and error.path is not None:
            cause = error.cause if error.line is None else f"line {error.line}: {error.cause}"
        if document not in (None, file.name):
            cause = f"document {document!r}: {cause}"
        name = str(file.path).encode(errors="backslashreplace").decode()
        self._failed_files.add(file)
        self.failures.append(Failure(file=name, cause=cause))
        logger.warning("Not ingested: %s: %s", name, cause)

    def _take_document(self, reading: Reading) -> Outcome:
        if not reading.document.chunks:
            raise InputError("has no text")
        document, stored = self.store.read(lambda: self._plan(reading))
        if len(stored) == 1 and (stored[0]["name"], stored[0]["fingerprint"]) == (
            document.name,
            document.fingerprint,
        ):
            outcome = self._refresh(document, stored[0])
        else:
            outcome = self._store(reading, self.embedder.embed(self._extracted(document)))
        if outcome == "replaced" and document.name in self._names:
            logger.warning("Two files hold the document %r; the later one stands", document.name)
        self._names.add(document.name)
        return outcome

    def _plan(self, reading: Reading) -> tuple[DocumentRecord, list[Node]]:
        """The document as it is to be stored, and the stored ones whose place it takes."""
        document = reading.document
        name = self.prefix + document.name
        stored = self.store.nodes(DOCUMENT, [document.source], by="source") if document.source else []
        if stored and not self.prefix:
            name = stored[0]["name"]  # One file stays one document, by whichever path it is given.
        source = document.source
        for other in self.store.nodes(DOCUMENT, [name], by="name"):
            if other["source"] != source:
                source = self._source_of_namesake(document, other)
            stored = [other, *(node for node in stored if node != other)]
        update = {"name": name, "source": source, "extractor": self.extractor.fingerprint}
        return document.model_copy(update=update | (_kept(reading, stored[0]) if stored else {})), stored

    def _source_of_namesake(self, document: DocumentRecord, other: Node) -> str | None:
        if other["text_digest"] == document.text_digest:
            has_moved = other["source"] and not Path(other["source"]).exists()
            return document.source if has_moved or self.replace else other["source"]
        if self.replace and other["name"] not in self._names:
            return document.source
        remedy = "--prefix keeps both" if self.replace else "--prefix keeps both, and --replace only this one"
        raise InputError(
            f"the name {other['name']!r} belongs to a document with other text, from "
            f"{other['source'] or 'a line with that doc_id'}; {remedy}"
        )

    def _refresh(self, document: DocumentRecord, stored: Node) -> Outcome:
        """Follow a move or new metadata, which need no model."""
        current = {"uuid": stored["uuid"], "source": document.source, "metadata": document.metadata_json}

        def update() -> None:
            if self.store.nodes(DOCUMENT, [stored["uuid"]]) == [stored]:
                self.store.put_nodes(DOCUMENT, [current])

        if current != {name: stored[name] for name in current}:
            change(self.store, update)
        return "unchanged" if current["metadata"] == stored["metadata"] else "replaced"

    def _extracted(self, document: DocumentRecord) -> DocumentRecord:
        passages = [
            Passage(content=document.content_of(c), header_path=c.header_path) for c in document.chunks
        ]
        chunks = (
            chunk.model_copy(update=dict(found) | {"facts": tuple(map(self._fact_record, found.facts))})
            for chunk, found in zip(document.chunks, self.extractor.extract(passages), strict=True)
        )
        return document.model_copy(update={"chunks": tuple(chunks)})

    def _fact_record(self, fact: ExtractedFact) -> FactRecord:
        return FactRecord(
            **dict(fact), passive=self.ontology.passives.get(fact.type) if fact.object else None
        )

    def _store(self, reading: Reading, document: DocumentRecord) -> Outcome:
        layout = lay_out(self.store, document, self.embedder.encoder.name)
        topics = self.embedder.topics_of(document)

        def write() -> Outcome:
            _, stored = self._plan(reading)  # Again, since another writer may have come between.
            if [(node["uuid"], node["fingerprint"]) for node in stored] == [
                (document_uuid(self.store, document.name), layout.document["fingerprint"])
            ]:
                return "unchanged"
            self.ontology.put(self.store)
            put_document(self.store, layout, topics, [node["uuid"] for node in stored])
            return "replaced" if stored else "added"

        return change(self.store, write)


def _kept(reading: Reading, stored: Node) -> dict[str, object]:
    """What the user said of a document earlier holds until they say otherwise."""
    document = reading.document
    kept: dict[str, object] = {}
    if (
        not reading.date_is_given
        and stored["document_date"]
        and stored["text_digest"] == document.text_digest
    ):
        kept["document_date"] = parse_date(stored["document_date"])
    if not reading.has_row:
        kept["metadata"] = json.loads(stored["metadata"]) | document.metadata
    return kept
