"""Extraction with local models alone."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from chunk_kg.extract.assembly import assemble
from chunk_kg.extract.claims import Verifier
from chunk_kg.extract.config import ExtractionConfig
from chunk_kg.extract.events import EventFinder
from chunk_kg.extract.names import NameFinder
from chunk_kg.extract.phrases import PhraseIndex
from chunk_kg.extract.references import find_author
from chunk_kg.extract.reports import ReportFinder
from chunk_kg.extract.text import Sentence, read_sentences
from chunk_kg.extraction_records import HEADING_SEPARATOR, ExtractedFact, Extraction, Passage
from chunk_kg.ontology import Ontology
from evigraph_common.encoders.runtime import model_identity

# Raise it when a change to this package gives other facts, so that `ingest` reads documents again.
_REVISION = 1


class LocalExtractor:
    def __init__(self, ontology: Ontology, config: ExtractionConfig) -> None:
        self.ontology = ontology
        self.config = config
        self.verifier = Verifier(config.entailment_model, config.device, config.min_confidence)
        self._topics = PhraseIndex((topic.name, topic.keywords or [topic.name]) for topic in ontology.topics)
        names = NameFinder(config.name_model, config.device)
        self._events = EventFinder(ontology, self._topics, names, self.verifier)
        self._reports = ReportFinder(ontology, self.verifier)

    @property
    def fingerprint(self) -> str:
        models = map(model_identity, (self.config.name_model, self.config.entailment_model))
        parts = (_REVISION, self.ontology.fingerprint, *models, self.config.min_confidence)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def extract(self, passages: Sequence[Passage]) -> list[Extraction]:
        by_passage = [read_sentences(passage) for passage in passages]
        sentences = list(chain.from_iterable(by_passage))
        facts: dict[Sentence, list[ExtractedFact]] = defaultdict(list)
        events = self._events.find(sentences, find_author(passages))
        for sentence, fact in chain(events, self._reports.find(sentences)):
            facts[sentence].append(fact)
        return [
            assemble([fact for sentence in own for fact in facts[sentence]], self._topics_of(passage))
            for passage, own in zip(passages, by_passage, strict=True)
        ]

    def _topics_of(self, passage: Passage) -> list[str]:
        heading = passage.header_path.rpartition(HEADING_SEPARATOR)[2]
        return self._topics.keys_in(f"{heading};{passage.content}")
