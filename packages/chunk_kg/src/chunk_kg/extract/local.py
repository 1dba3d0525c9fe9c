"""Extraction with local models alone."""

import hashlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from chunk_kg.extract.causes.finder import CauseFinder
from chunk_kg.extract.causes.model import BUILT_IN
from chunk_kg.extract.claims import ClaimChecker
from chunk_kg.extract.config import ExtractionConfig
from chunk_kg.extract.findings import PassageFindings
from chunk_kg.extract.listings import listed_sentences
from chunk_kg.extract.names import NameFinder, sure_names
from chunk_kg.extract.phrases import PhraseIndex
from chunk_kg.extract.tagger import Tagger
from chunk_kg.extract.text import read_sentences
from chunk_kg.extract.trained import weights_digest
from chunk_kg.extract.typed.events import EventFinder
from chunk_kg.extract.typed.readings import SentenceReader
from chunk_kg.extract.typed.reports import ReportFinder
from chunk_kg.extract.typed.verifier import FactVerifier
from chunk_kg.ontology import Ontology
from chunk_kg.records.extraction import Extraction, Passage
from evigraph_common.encoders.hub import model_identity

# Raise it when a change to this package gives other facts, so that `ingest` reads documents again.
_REVISION = 5


class LocalExtractor:
    def __init__(self, ontology: Ontology, config: ExtractionConfig, tagger: Tagger | None = None) -> None:
        self.ontology = ontology
        self.config = config
        self.checker = ClaimChecker(config.entailment_model, config.device, config.min_confidence)
        self._topics = PhraseIndex((topic.name, topic.keywords or [topic.name]) for topic in ontology.topics)
        self._tagger = tagger or Tagger(config.name_model, config.device)
        self.reader = SentenceReader(ontology, self._topics, NameFinder(self._tagger))
        self.events = EventFinder(
            ontology, FactVerifier(config.entailment_model, config.device), config.min_confidence
        )
        self._reports = ReportFinder(ontology, self.checker)
        causes = Path(config.cause_model or BUILT_IN)
        self._causes = CauseFinder(ontology, causes, config.min_confidence, config.implied_causes)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A worker builds its own from the settings, and so has the fingerprint of its own weights."""
        return type(self), (self.ontology, self.config, self._tagger)

    @property
    def fingerprint(self) -> str:
        models = filter(None, (self.config.name_model, self.config.entailment_model, self.config.cause_model))
        parts = (
            _REVISION,
            weights_digest(),
            self.ontology.fingerprint,
            self.config.min_confidence,
            self.config.implied_causes,
            *map(model_identity, models),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def extract(self, passages: Sequence[Passage]) -> list[Extraction]:
        return [found.assemble() for found in self.find(passages)]

    def find(self, passages: Sequence[Passage]) -> list[PassageFindings]:
        results = {
            id(passage): PassageFindings(passage, self.topics_in(f"{passage.heading};{passage.content}"))
            for passage in passages
        }
        prose = {key: read_sentences(found.passage) for key, found in results.items()}
        sentences = [s for key, own in prose.items() for s in (*own, *listed_sentences(results[key].passage))]
        readings = self.reader.read(sentences, passages)
        for passage, finding in self.events.find(readings):
            results[id(passage)].facts.append(finding)
        for sentence, finding in self._reports.find(list(chain.from_iterable(prose.values()))):
            results[id(sentence.passage)].facts.append(finding)
        mentions = {reading.sentence: reading.mentions for reading in readings}
        for key, found in results.items():
            found.causes += self._causes.find(prose[key], found)
            found.names += sure_names(m for s in prose[key] for m in mentions.get(s, ()) if not m.is_implied)
        return [results[id(passage)] for passage in passages]

    def topics_in(self, text: str) -> list[str]:
        return self._topics.keys_in(text)

    def reporter_of(self, passage: Passage) -> str | None:
        return self._reports.reporter_in(passage.header_path)
