"""Extraction with local models alone."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from chunk_kg.extract.causes.finder import CauseFinder
from chunk_kg.extract.causes.model import BUILT_IN
from chunk_kg.extract.claims import Verifier
from chunk_kg.extract.config import ExtractionConfig
from chunk_kg.extract.findings import FoundFact, PassageFindings
from chunk_kg.extract.names import NameFinder, sure_names
from chunk_kg.extract.phrases import PhraseIndex
from chunk_kg.extract.text import Sentence, read_sentences
from chunk_kg.extract.typed.events import EventFinder
from chunk_kg.extract.typed.reports import ReportFinder
from chunk_kg.ontology import Ontology
from chunk_kg.records.extraction import Extraction, Passage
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
        self._causes = CauseFinder(ontology, Path(config.cause_model or BUILT_IN), config.min_confidence)

    @property
    def fingerprint(self) -> str:
        models = filter(None, (self.config.name_model, self.config.entailment_model, self.config.cause_model))
        parts = (
            _REVISION,
            self.ontology.fingerprint,
            self.config.min_confidence,
            *map(model_identity, models),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def extract(self, passages: Sequence[Passage]) -> list[Extraction]:
        return [found.assemble() for found in self.find(passages)]

    def find(self, passages: Sequence[Passage]) -> list[PassageFindings]:
        by_passage = [read_sentences(passage) for passage in passages]
        sentences = list(chain.from_iterable(by_passage))
        facts: dict[Sentence, list[FoundFact]] = defaultdict(list)
        names = self._events.find_names(sentences)
        events = self._events.find(names)
        for sentence, finding in chain(events, self._reports.find(sentences)):
            facts[sentence].append(finding)
        results = []
        for passage, own in zip(passages, by_passage, strict=True):
            topics = self.topics_in(f"{passage.heading};{passage.content}")
            found = PassageFindings(passage, topics, [f for s in own for f in facts[s]])
            found.causes += self._causes.find(own, found)
            found.names += sure_names(mention for s in own for mention in names.get(s, ()))
            results.append(found)
        return results

    def topics_in(self, text: str) -> list[str]:
        return self._topics.keys_in(text)

    def reporter_of(self, passage: Passage) -> str | None:
        return self._reports.reporter_in(passage.header_path)
