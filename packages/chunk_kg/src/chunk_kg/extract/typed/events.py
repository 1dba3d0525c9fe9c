"""Events between names: triggers propose, names fill the roles, and entailment decides."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, product
from typing import NamedTuple

from chunk_kg.extract.claims import Verifier
from chunk_kg.extract.findings import FoundFact
from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.names import Mention, NameFinder
from chunk_kg.extract.phrases import PhraseIndex, Trigger, Triggers
from chunk_kg.extract.references import SENTENCES_BACK, refers_back, resolve_references
from chunk_kg.extract.text import Sentence
from chunk_kg.extract.typed.amounts import find_amount
from chunk_kg.extract.typed.clauses import find_clause
from chunk_kg.extract.typed.roles import RoleAssignment, TriggeredClause, assign_roles
from chunk_kg.ontology import Ontology
from chunk_kg.records.extraction import ExtractedFact

# In one sentence. Prose has far fewer, and each costs several runs of the model.
_MOST_TRIGGERS = 12


class _Event(NamedTuple):
    triggered: TriggeredClause
    roles: RoleAssignment
    confidence: float

    @property
    def names(self) -> set[Mention]:
        return {*self.roles.subjects, *self.roles.objects}


class EventFinder:
    def __init__(
        self, ontology: Ontology, topics: PhraseIndex[str], names: NameFinder, verifier: Verifier
    ) -> None:
        self._triggers = Triggers(type_ for type_ in ontology.types if type_.family == "event")
        self._implied = PhraseIndex(ontology.implied_subjects.items())
        self._topics = topics
        self._names = names
        self._verifier = verifier

    def find_names(self, sentences: Sequence[Sentence]) -> dict[Sentence, list[Mention]]:
        """The names in those of one document's sentences that may state an event, or lead up to one."""
        triggers = {sentence: self._triggers.find(sentence.folded) for sentence in sentences}
        wanted: set[Sentence] = set()
        for index, sentence in enumerate(sentences):
            if any(is_asserted(sentence.folded, trigger) for trigger in triggers[sentence]):
                context = sentences[max(0, index - SENTENCES_BACK * refers_back(sentence)) : index + 1]
                wanted.update(other for other in context if other.passage is sentence.passage)
        names = self._names.find({s: triggers[s] for s in sentences if s in wanted})
        passages = list(dict.fromkeys(sentence.passage for sentence in sentences))
        return resolve_references(names, passages)

    def find(self, names: Mapping[Sentence, list[Mention]]) -> Iterator[tuple[Sentence, FoundFact]]:
        """The events in the sentences that `find_names` read."""
        candidates = list(self._triggered_clauses(names))
        events = self._decide(candidates, with_object=True)
        events |= self._decide([left for left in candidates if left not in events], with_object=False)
        for sentence, own in groupby(candidates, key=lambda triggered: triggered.sentence):
            found = [events[triggered] for triggered in own if triggered in events]
            kept = [event for event in found if not any(_yields_to(event, other) for other in found)]
            for event in kept:
                yield from ((sentence, finding) for finding in self._findings(event, kept))

    def _triggered_clauses(self, names: Mapping[Sentence, list[Mention]]) -> Iterator[TriggeredClause]:
        for sentence, mentions in names.items():
            in_names = {at for mention in mentions for at in mention.positions}
            # Again, since "Holdings" in a name is no part of a trigger.
            verbs = self._triggers.find(["" if at in in_names else w for at, w in enumerate(sentence.folded)])
            for trigger in verbs[:_MOST_TRIGGERS]:
                if is_asserted(sentence.folded, trigger):
                    arguments = [*mentions, *self._topics_for(sentence, trigger)]
                    yield TriggeredClause(sentence, trigger, find_clause(sentence, arguments, trigger, verbs))

    def _topics_for(self, sentence: Sentence, trigger: Trigger) -> list[Mention]:
        if "topic" not in trigger.type.object_kinds:
            return []
        allowed = trigger.type.object_topics
        found = {name: at for name, at in self._topics.find(sentence.folded) if name in (allowed or [name])}
        return [Mention(at[0], at[-1], name, {"topic": 1.0}) for name, at in found.items()]

    def _decide(
        self, candidates: Sequence[TriggeredClause], *, with_object: bool
    ) -> dict[TriggeredClause, _Event]:
        """The best role assignment of each clause that has one."""
        contests = {}
        for triggered in candidates:
            assignments = assign_roles(triggered, with_object=with_object)
            # A subject without a name gives no fact, and is checked only to outdo one that has.
            if any(self._subjects(triggered, roles) for roles in assignments):
                contests[triggered] = assignments
        verdicts = self._verifier.choose([[roles.claim for roles in own] for own in contests.values()])
        return {
            triggered: _Event(triggered, own[verdict.winner], verdict.confidence)
            for (triggered, own), verdict in zip(contests.items(), verdicts, strict=True)
            if verdict
        }

    def _subjects(self, triggered: TriggeredClause, roles: RoleAssignment) -> dict[str, Mention]:
        implied = next((name for name, _ in self._implied.find(triggered.sentence.folded)), None)
        return {name: mention for mention in roles.subjects if (name := mention.name or implied)}

    def _findings(self, event: _Event, neighbours: Sequence[_Event]) -> Iterator[FoundFact]:
        sentence, trigger = event.triggered.sentence, event.triggered.trigger
        subjects = self._subjects(event.triggered, event.roles)
        objects: list[Mention | None] = [mention for mention in event.roles.objects if mention.name]
        if not objects and any("{object}" not in template for template in trigger.type.templates):
            objects = [None]
        for (name, subject), object_ in product(subjects.items(), objects):
            fact = ExtractedFact(
                type=trigger.type.name,
                subject=name,
                object=object_.name if object_ else None,
                amount=_amount(event, neighbours),
                confidence=event.confidence,
                quote=sentence.text,
                start=sentence.start,
                end=sentence.end,
                subject_kind=subject.kind,
                object_kind=object_.kind if object_ else None,
            )
            words = [*trigger.positions, *subject.positions, *(object_.positions if object_ else ())]
            yield FoundFact(fact, sentence.span(min(words), max(words)))


def _yields_to(event: _Event, other: _Event) -> bool:
    """Whether `other` says more with the same words, as "bought a stake" and "unveiled a tie-up" do."""
    own, rival = event.triggered.trigger, other.triggered.trigger
    if own.is_part_of(rival):
        return event.roles.subjects[0] is other.roles.subjects[0] or event.names <= other.names
    is_its_verb = 1 < rival.first - own.last <= 3 and event.triggered.sentence.at(own.last + 1) in ("a", "an")
    says_less = not event.roles.objects and bool(other.roles.objects) and event.names <= other.names
    return says_less and (is_its_verb or own.type is rival.type)


def _amount(event: _Event, neighbours: Sequence[_Event]) -> str | None:
    """The amount in the event's clause, short of the next event's trigger."""
    sentence, trigger, clause = event.triggered.sentence, event.triggered.trigger, event.triggered.clause
    others = [other.triggered.trigger for other in neighbours]
    end = min([clause.positions[-1], *(other.first for other in others if other.first > trigger.last)])
    start = trigger.first if any(other.last < trigger.first for other in others) else clause.positions[0]
    return find_amount(sentence, start, trigger.first, end)
