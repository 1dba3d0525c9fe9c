"""One run of ingestion. Documents may be analysed ahead and elsewhere, and are stored here, in order."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from chunk_kg.graph.embedding import revision_of
from chunk_kg.graph.group import OntologyRecord, change
from chunk_kg.graph.layout import lay_out
from chunk_kg.graph.writing import put_document
from chunk_kg.intake.analysis import Analysis, Analyst
from chunk_kg.intake.executors.base import Executor, Pending
from chunk_kg.intake.memos import DocumentMemos
from chunk_kg.intake.placement import Naming, Placement, place
from chunk_kg.intake.sources import DatedDocument, SourceReader
from chunk_kg.records.documents import DocumentRecord, digest
from chunk_kg.records.results import Failure, IngestReport
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT, Node
from evigraph_common.documents import FoundFile
from evigraph_common.errors import InputError
from evigraph_common.llm import BadReplyError
from evigraph_common.progress import track

logger = logging.getLogger(__name__)

Outcome = Literal["added", "replaced", "unchanged"]
Step = Callable[[], None]


class _Submitted(NamedTuple):
    document: DocumentRecord
    pending: Pending


def group_key(store: Store) -> str:
    """What tells this group from any other in a cache."""
    return digest(
        store.location if "://" in store.location else str(Path(store.location).resolve()), store.group
    )


class Run:
    """Whatever the executor, each document is placed and stored as if those before it had just been.

    Attributes:
        names: The documents that the files hold.
        taken: For each file, the fingerprints of its documents by name.
        failed_files: The files of which something was not stored.
    """

    def __init__(
        self, store: Store, analyst: Analyst, executor: Executor, reader: SourceReader, naming: Naming
    ) -> None:
        self._store, self._executor, self._reader, self._naming = store, executor, reader, naming
        self._extractor, self._encoder = analyst.fingerprint, analyst.encoder
        self._ontology = OntologyRecord(analyst.ontology)
        self._memos = DocumentMemos(group_key(store))
        self._outcomes: Counter[str] = Counter()
        self._failures: list[Failure] = []
        self.names: set[str] = set()
        self.taken: dict[FoundFile, dict[str, str]] = defaultdict(dict)
        self.failed_files: set[FoundFile] = set()

    def take(self, files: list[FoundFile], unchanged: Mapping[FoundFile, dict[str, str]]) -> None:
        """Store the files' documents. Those of the `unchanged` files are stored already."""
        counts = {}
        for file in files:
            try:
                counts[file] = 1 if file in unchanged else self._reader.count(file)
            except InputError as error:
                if len(files) == 1:  # With nothing else to do, it is plain bad input.
                    raise
                self._fail(file, error)
        steps = _begun_ahead(self._steps(counts, unchanged), self._executor.capacity)
        for finish in track(steps, "Documents", sum(counts.values())):
            finish()
        self._memos.flush()

    def report(self, removed: int) -> IngestReport:
        failures = tuple(self._failures)
        return IngestReport(**self._outcomes, removed=removed, failed=len(failures), failures=failures)

    def _steps(
        self, files: Iterable[FoundFile], unchanged: Mapping[FoundFile, dict[str, str]]
    ) -> Iterator[Step]:
        for file in files:
            if file in unchanged:
                yield partial(self._pass_over, file, unchanged[file])
            else:
                yield from self._steps_of(file)

    def _steps_of(self, file: FoundFile) -> Iterator[Step]:
        try:
            for dated in self._reader.read(file):
                stamped = dated._replace(
                    document=dated.document.model_copy(update={"extractor": self._extractor})
                )
                yield partial(self._take, file, stamped, self._submit_ahead(stamped))
        except InputError as error:
            yield partial(self._fail, file, error)

    def _pass_over(self, file: FoundFile, documents: dict[str, str]) -> None:
        if self.names.isdisjoint(documents):
            self._outcomes["unchanged"] += len(documents)
            self.names.update(documents)
            self.taken[file] = documents
            return
        for finish in self._steps_of(file):  # An earlier file holds one of its documents as well.
            finish()

    def _submit_ahead(self, dated: DatedDocument) -> _Submitted | None:
        """A guess at the document's place, since those before it are not stored yet. `_take` checks it."""
        if self._executor.capacity == 1 or not dated.document.chunks:
            return None
        try:
            placement = self._place(dated)
        except InputError:
            return None
        return None if placement.is_stored else self._submit(placement)

    def _submit(self, placement: Placement) -> _Submitted:
        name = placement.document.name
        memo = self._memos.get(name) if placement.replaced else None
        return _Submitted(placement.document, self._executor.submit(placement.document, memo))

    def _place(self, dated: DatedDocument) -> Placement:
        return self._store.read(partial(place, self._store, dated, self._naming, self.names))

    def _take(self, file: FoundFile, dated: DatedDocument, submitted: _Submitted | None) -> None:
        try:
            if not dated.document.chunks:
                raise InputError("has no text")
            placement = self._place(dated)
            if placement.is_stored:
                outcome = self._refresh(placement.document, placement.replaced[0])
            else:
                if submitted is None or submitted.document != placement.document:
                    submitted = self._submit(placement)
                outcome = self._put(submitted.pending(), dated)
        except (InputError, BadReplyError) as error:
            self._fail(file, error, dated.document.name)
            return
        name = placement.document.name
        if outcome == "replaced" and name in self.names:
            logger.warning("Two files hold the document %r; the later one stands", name)
        self._outcomes[outcome] += 1
        self.names.add(name)
        self.taken[file][name] = placement.document.fingerprint

    def _fail(self, file: FoundFile, error: Exception, document: str | None = None) -> None:
        cause = str(error)
        if isinstance(error, InputError) and error.path is not None:
            cause = error.cause if error.line is None else f"line {error.line}: {error.cause}"
        if document not in (None, file.name):
            cause = f"document {document!r}: {cause}"
        name = str(file.path).encode(errors="backslashreplace").decode()
        self.failed_files.add(file)
        self._failures.append(Failure(file=name, cause=cause))
        logger.warning("Not ingested: %s: %s", name, cause)

    def _refresh(self, document: DocumentRecord, stored: Node) -> Outcome:
        """Follow a move, new metadata, or a new reader that reads the same. None of them needs a model."""
        current = {
            "uuid": stored["uuid"],
            "source": document.source,
            "metadata": document.metadata_json,
            "reader": document.reader,
        }

        def update() -> None:
            if self._store.nodes(DOCUMENT, [stored["uuid"]]) == [stored]:
                self._store.put_nodes(DOCUMENT, [current])

        if current != {name: stored[name] for name in current}:
            change(self._store, update)
        return "unchanged" if current["metadata"] == stored["metadata"] else "replaced"

    def _put(self, analysis: Analysis, dated: DatedDocument) -> Outcome:
        layout = lay_out(self._store, analysis.document, self._encoder.name, revision_of(self._encoder))

        def write() -> Outcome:
            placement = self._place(dated)  # Again, since another writer may have come between.
            if placement.is_stored:
                return "unchanged"
            self._ontology.put(self._store)
            put_document(self._store, layout, analysis.topics, [node["uuid"] for node in placement.replaced])
            return "replaced" if placement.replaced else "added"

        outcome = change(self._store, write)
        if analysis.memo is not None:
            self._memos.put(analysis.document.name, analysis.memo)
        return outcome


def _begun_ahead(steps: Iterable[Step], count: int) -> Iterator[Step]:
    """The same steps. Drawing one begins its work, and up to `count` are drawn before the first is given."""
    begun: deque[Step] = deque()
    for step in steps:
        begun.append(step)
        if len(begun) >= count:
            yield begun.popleft()
    yield from begun
