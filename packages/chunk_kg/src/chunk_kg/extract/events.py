"""Events between names: triggers propose, names fill the roles, and entailment decides."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from chunk_kg.extract.amounts import find_amount
from chunk_kg.extract.claims import Verifier
from chunk_kg.extract.clauses import find_clause
from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.names import Mention, NameFinder
from chunk_kg.extract.phrases import PhraseIndex, Trigger, Triggers
from chunk_kg.extract.readings import Proposal, Reading, claim_of, find_readings
from chunk_kg.extract.references import SENTENCES_BACK, refers_back, resolve_references
from chunk_kg.extract.text import Sentence
from chunk_kg.extraction_records import ExtractedFact
from chunk_kg.ontology import Ontology

_CERTAIN = 0.95


class _Event(NamedTuple):
    proposal: Proposal
    reading: Reading
    confidence: float

    @property
    def merit(self) -> float:
        # Among readings that are all but certain, the model's last digits say less than word order does.
        capped = min(self.confidence, _CERTAIN)
        return math.log(capped / (1 - capped) + 1e-9) - self.reading.cost


class EventFinder:
    def __init__(self, ontology: Ontology, topics: PhraseIndex[str], names: NameFinder, verifier: Verifier):
        self._triggers = Triggers(type_ for type_ in ontology.types if type_.family == "event")
        self._implied = PhraseIndex(ontology.implied_subjects.items())
        self._topics = topics
        self._names = names
        self._verifier = verifier

    def find(
        self, sentences: Sequence[Sentence], author: str | None
    ) -> Iterator[tuple[Sentence, ExtractedFact]]:
        """The events in one document's sentences. `author` is who "we" and "the Company" are."""
        proposals = list(self._propose(sentences, author))
        events = self._decide(proposals, with_object=True)
        rest = [proposal for proposal in proposals if proposal not in events]
        events |= self._decide(rest, with_object=False)
        by_sentence: dict[Sentence, list[_Event]] = {}
        for proposal in filter(events.__contains__, proposals):
            by_sentence.setdefault(proposal.sentence, []).append(events[proposal])
        for sentence, found in by_sentence.items():
            kept = [event for event in found if not any(_yields_to(event, other) for other in found)]
            for event in kept:
                yield from ((sentence, fact) for fact in self._facts(event, kept))

    def _propose(self, sentences: Sequence[Sentence], author: str | None) -> Iterator[Proposal]:
        triggers = {sentence: self._triggers.find(sentence.folded) for sentence in sentences}
        wanted: set[Sentence] = set()
        for index, sentence in enumerate(sentences):
            if any(is_asserted(sentence.folded, trigger) for trigger in triggers[sentence]):
                context = sentences[max(0, index - SENTENCES_BACK * refers_back(sentence)) : index + 1]
                wanted.update(other for other in context if other.passage is sentence.passage)
        names = self._names.find({s: triggers[s] for s in sentences if s in wanted})
        for sentence, mentions in resolve_references(names, author).items():
            in_names = {at for mention in mentions for at in mention.positions}
            verbs = [trigger for trigger in triggers[sentence] if trigger.first not in in_names]
            for trigger in verbs:
                if is_asserted(sentence.folded, trigger):
                    arguments = sorted(
                        [*mentions, *self._topics_for(sentence, trigger)], key=lambda m: m.first
                    )
                    yield Proposal(sentence, trigger, find_clause(sentence, arguments, trigger, verbs))

    def _topics_for(self, sentence: Sentence, trigger: Trigger) -> list[Mention]:
        if "topic" not in trigger.type.object_kinds:
            return []
        allowed = trigger.type.object_topics
        found = {name: at for name, at in self._topics.find(sentence.folded) if name in (allowed or [name])}
        return [Mention(at[0], at[-1], name, {"topic": 1.0}) for name, at in found.items()]

    def _decide(self, proposals: Sequence[Proposal], *, with_object: bool) -> dict[Proposal, _Event]:
        """The best entailed reading of each proposal that has one."""
        options = [(p, reading) for p in proposals for reading in find_readings(p, with_object=with_object)]
        # A reading without a name gives no fact, and is checked only to outdo one that has.
        named = {p for p, reading in options if self._subject_names(p, reading)}
        options = [option for option in options if option[0] in named]
        support = self._verifier.support([claim_of(*option) for option in options])
        events = (_Event(*option, p) for option, p in zip(options, support, strict=True))
        entailed = [event for event in events if event.confidence >= self._verifier.min_confidence]
        return {event.proposal: event for event in sorted(entailed[::-1], key=lambda event: event.merit)}

    def _subject_names(self, proposal: Proposal, reading: Reading) -> dict[str, Mention]:
        implied = next((name for name, _ in self._implied.find(proposal.sentence.folded)), None)
        return {name: mention for mention in reading.subjects if (name := mention.name or implied)}

    def _facts(self, event: _Event, neighbours: Sequence[_Event]) -> Iterator[ExtractedFact]:
        sentence, trigger = event.proposal.sentence, event.proposal.trigger
        subjects = self._subject_names(event.proposal, event.reading)
        objects = [mention for mention in event.reading.objects if mention.name]
        if not objects and all("{object}" in template for template in trigger.type.templates):
            return
        for (name, subject), object_ in product(subjects.items(), objects or [None]):
            yield ExtractedFact(
                type=trigger.type.name,
                subject=name,
                object=object_.name if object_ else None,
                amount=_amount(event, neighbours),
                confidence=round(event.confidence, 3),
                quote=sentence.text,
                start=sentence.start,
                end=sentence.end,
                subject_kind=subject.kind,
                object_kind=object_.kind if object_ else None,
            )


def _yields_to(event: _Event, other: _Event) -> bool:
    """Of two events with one subject, the longer trigger says more: "bought a stake" is not "bought"."""
    is_shorter = event.proposal.trigger.is_part_of(other.proposal.trigger)
    return is_shorter and event.reading.subjects[0].name == other.reading.subjects[0].name


def _amount(event: _Event, neighbours: Sequence[_Event]) -> str | None:
    """The amount in the event's clause, short of the next event's trigger."""
    sentence, trigger, clause = event.proposal.sentence, event.proposal.trigger, event.proposal.clause
    others = [other.proposal.trigger for other in neighbours]
    end = min([clause.positions[-1], *(other.first for other in others if other.first > trigger.last)])
    start = trigger.first if any(other.last < trigger.first for other in others) else clause.positions[0]
    return find_amount(sentence, start, trigger.first, end)
