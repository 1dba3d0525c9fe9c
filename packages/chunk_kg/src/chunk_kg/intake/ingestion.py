"""Files into a graph, one transaction a document."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Literal

from chunk_kg.graph.embedding import Embedder, Encoder, choose_encoder
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import OntologyRecord, change, check_encoder
from chunk_kg.graph.layout import lay_out
from chunk_kg.graph.writing import delete_documents, put_document
from chunk_kg.intake.chunking import CHUNK_CHARACTERS
from chunk_kg.intake.placement import Naming, Placement, place
from chunk_kg.intake.prose import prose_passages
from chunk_kg.intake.sources import DatedDocument, MetadataTable, SourceReader, find_sources, is_json_lines
from chunk_kg.ontology import Ontology, load_ontology
from chunk_kg.records.dates import DateLike, parse_date
from chunk_kg.records.documents import DocumentRecord, FactRecord
from chunk_kg.records.extraction import ExtractedFact, Extractor
from chunk_kg.records.results import Failure, IngestReport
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

Outcome = Literal["added", "replaced", "unchanged"]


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
    exclude: Iterable[StrPath] = (),
) -> IngestReport:
    """Bring a graph up to date with documents, folders of them, and JSON Lines files.

    Every file is read, and replaces its stored document if a change to the file or to its reader gives other
    text or chunks. What is stored already costs no model, so an interrupted run is resumed by running it
    again. A file that cannot be read is reported and stops nothing else.

    Args:
        graph: An open graph.
        paths: One or more files and folders.
        date: The date of the documents for which the user gives no other.
        metadata: A table with a `document` column, an optional `date` and any others.
        ontology: The types, or their file. The default is the group's.
        llm: A chat model or its name, to propose further facts and to judge close names.
        prefix: Text to put before each document's name.
        replace: Whether a file may take the place of another file's document of that name.
        prune: Whether to remove the group's other documents. Those of a file that failed stay.
        config: The models and thresholds of extraction.
        extractor: Stands in for the one that `config` and `llm` describe.
        encoder: A sentence model, or its name or folder. The default is the group's.
        chunk_characters: The most characters in a chunk. A longer paragraph is cut between sentences.
        exclude: Files among `paths` that are no documents, such as a table of questions.

    Returns:
        How many documents were added, replaced, unchanged and removed, and each failure with its cause.

    Raises:
        InputError: If the paths hold no document, an option is not valid, or the encoder is not the group's.
        ServiceError: If the database, the LLM server or the model hub fails.
    """
    if chunk_characters < 1:
        raise InputError("chunk_characters must be at least 1")
    excluded = [*exclude] if metadata is None else [*exclude, metadata]
    files = find_sources([paths] if isinstance(paths, str | PathLike) else paths, excluded)
    table = None if metadata is None else MetadataTable(metadata)
    reader = SourceReader(None if date is None else parse_date(date), table, chunk_characters)
    if not isinstance(ontology, Ontology):
        ontology = graph.ontology if ontology is None else load_ontology(ontology)
    llm = ChatModel(llm) if isinstance(llm, str) else llm
    if extractor is None:
        from chunk_kg.extract import ExtractionConfig, make_extractor

        extractor = make_extractor(ontology, config or ExtractionConfig(), llm=llm)
    embedder = Embedder(choose_encoder(encoder or graph.encoder, config.device if config else None), ontology)
    check_encoder(graph.store, embedder.encoder.name)

    run = _Ingestion(graph.store, extractor, embedder, OntologyRecord(ontology), Naming(prefix, replace))
    run.take(files, reader)
    if prune:
        run.prune()
    if table is not None:
        table.warn_of_unused_rows()
    if llm is not None:
        judge_suggestions(graph, llm)
    return IngestReport(**run.outcomes, failed=len(run.failures), failures=tuple(run.failures))


@dataclass
class _Ingestion:
    store: Store
    extractor: Extractor
    embedder: Embedder
    ontology: OntologyRecord
    naming: Naming
    outcomes: Counter[str] = field(default_factory=Counter)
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
        for file, dated in track(self._read_documents(counts, reader), "Documents", sum(counts.values())):
            try:
                self.outcomes[self._take_document(dated)] += 1
            except (InputError, BadReplyError) as error:
                self._fail(file, error, dated.document.name)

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

    def _read_documents(
        self, files: Iterable[FoundFile], reader: SourceReader
    ) -> Iterator[tuple[FoundFile, DatedDocument]]:
        for file in files:
            try:
                for dated in reader.read(file):
                    yield file, dated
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

    def _take_document(self, dated: DatedDocument) -> Outcome:
        if not dated.document.chunks:
            raise InputError("has no text")
        stamped = dated.document.model_copy(update={"extractor": self.extractor.fingerprint})
        find_place = partial(place, self.store, dated._replace(document=stamped), self.naming, self._names)
        placement = self.store.read(find_place)
        document = placement.document
        if placement.is_stored:
            outcome = self._refresh(document, placement.replaced[0])
        else:
            outcome = self._store(self.embedder.embed(self._extracted(document)), find_place)
        if outcome == "replaced" and document.name in self._names:
            logger.warning("Two files hold the document %r; the later one stands", document.name)
        self._names.add(document.name)
        return outcome

    def _refresh(self, document: DocumentRecord, stored: Node) -> Outcome:
        """Follow a move, new metadata, or a new reader that reads the same. None of them needs a model."""
        current = {
            "uuid": stored["uuid"],
            "source": document.source,
            "metadata": document.metadata_json,
            "reader": document.reader,
        }

        def update() -> None:
            if self.store.nodes(DOCUMENT, [stored["uuid"]]) == [stored]:
                self.store.put_nodes(DOCUMENT, [current])

        if current != {name: stored[name] for name in current}:
            change(self.store, update)
        return "unchanged" if current["metadata"] == stored["metadata"] else "replaced"

    def _extracted(self, document: DocumentRecord) -> DocumentRecord:
        passages = prose_passages(document)
        extractions = self.extractor.extract(list(passages.values())) if passages else []
        chunks = list(document.chunks)
        for position, found in zip(passages, extractions, strict=True):
            facts = tuple(map(self._fact_record, found.facts))
            chunks[position] = chunks[position].model_copy(update=dict(found) | {"facts": facts})
        return document.model_copy(update={"chunks": tuple(chunks)})

    def _fact_record(self, fact: ExtractedFact) -> FactRecord:
        return FactRecord(
            **dict(fact), passive=self.ontology.passives.get(fact.type) if fact.object else None
        )

    def _store(self, document: DocumentRecord, find_place: Callable[[], Placement]) -> Outcome:
        layout = lay_out(self.store, document, self.embedder.encoder.name)
        topics = self.embedder.topics_of(document)

        def write() -> Outcome:
            placement = find_place()  # Again, since another writer may have come between.
            if placement.is_stored:
                return "unchanged"
            self.ontology.put(self.store)
            put_document(self.store, layout, topics, [node["uuid"] for node in placement.replaced])
            return "replaced" if placement.replaced else "added"

        return change(self.store, write)
