"""The part of ingestion that needs models and no store, and so can run in any process."""

from typing import NamedTuple

from chunk_kg.graph.embedding import Embedder, Encoder
from chunk_kg.intake.prose import prose_passages
from chunk_kg.ontology import Ontology
from chunk_kg.records.documents import NO_FACTS, DocumentRecord, FactRecord, TopicRecord
from chunk_kg.records.extraction import ExtractedFact, Extractor
from evigraph_common.encoders.batching import Memo, remembering
from evigraph_common.errors import ServiceError


class Analysis(NamedTuple):
    document: DocumentRecord
    topics: dict[str, TopicRecord]
    memo: bytes | None
    """What the models gave, where it could spare a later run some work."""


class Analyst:
    """Gives a document its vectors and, if there is an extractor, its facts."""

    def __init__(self, extractor: Extractor | None, encoder: Encoder, ontology: Ontology) -> None:
        self.encoder = encoder
        self.ontology = ontology
        self._extractor = extractor
        self._embedder = Embedder(encoder, ontology)
        self._passives = {relation.name: relation.passive for relation in ontology.types}

    @property
    def fingerprint(self) -> str:
        return NO_FACTS if self._extractor is None else self._extractor.fingerprint

    def analyse(self, document: DocumentRecord, earlier_memo: bytes | None) -> Analysis:
        """The result follows from the document alone. The memo only saves time."""
        if document.extractor != self.fingerprint:
            raise ServiceError("a worker has other models than this machine; install the same Evigraph on it")
        memo = Memo.from_bytes(earlier_memo) if earlier_memo else Memo()
        with remembering(memo):
            document = self._embedder.embed(self._extracted(document))
            topics = self._embedder.topics_of(document)
        # An edit to a document of one chunk leaves nothing to use again.
        is_worth_keeping = memo.used and (len(document.chunks) > 1 or self._extractor is None)
        return Analysis(document, topics, memo.to_bytes() if is_worth_keeping else None)

    def _extracted(self, document: DocumentRecord) -> DocumentRecord:
        if self._extractor is None or not (passages := prose_passages(document)):
            return document
        chunks = list(document.chunks)
        for position, found in zip(passages, self._extractor.extract(list(passages.values())), strict=True):
            facts = tuple(map(self._fact_record, found.facts))
            chunks[position] = chunks[position].model_copy(update=dict(found) | {"facts": facts})
        return document.model_copy(update={"chunks": tuple(chunks)})

    def _fact_record(self, fact: ExtractedFact) -> FactRecord:
        return FactRecord(**dict(fact), passive=self._passives.get(fact.type) if fact.object else None)
