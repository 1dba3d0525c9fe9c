"""Answers from the graph's facts: chains that start at a named entity, and lists of one type."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from chunk_kg.answer.config import AskConfig
from chunk_kg.answer.evidence import EntityAnswer
from chunk_kg.answer.facts.chains import follow_chains
from chunk_kg.answer.facts.linking import LinkedName
from chunk_kg.answer.facts.question_words import QuestionWords, asks_what_happened
from chunk_kg.answer.facts.reasoner.grammar import ANYONE, OTHER_NAME, TOPIC
from chunk_kg.answer.facts.reasoner.training import askable, load_reasoner
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.text import folded_words
from chunk_kg.graph.graph import Graph
from chunk_kg.ontology import Ontology, RelationType
from chunk_kg.records.period import Period
from chunk_kg.records.results import Fact
from evigraph_common.errors import preview
from kgqa_gnn import PathReader, RelationPath

# A reading this much less likely than the best is not what was asked, even if the graph could answer it.
_LEAST_SHARE_OF_BEST = 0.2
_POSSESSIVE = re.compile(rf"(?<=\b[{TOPIC}{OTHER_NAME}])\.?['’]s?(?!\w)")
_MOST_NAMES = 6
_MOST_NAMESAKES = 8


@dataclass(frozen=True)
class GraphAnswer:
    """What the graph says to a question that it understands. Without `facts`, `note` says what is missing."""

    facts: Sequence[Fact] = ()
    answers: list[EntityAnswer] = field(default_factory=list)
    p: float = 0.0
    note: str | None = None
    steps: Sequence[tuple[RelationType, bool]] = ()
    """The likeliest reading, if there is one condition: each type, and whether it is followed forward."""
    starts: Sequence[Sequence[str]] = ()
    """For each name that starts a chain, the entities that it may mean."""


class GraphReasoner:
    def __init__(self, graph: Graph, ontology: Ontology, config: AskConfig) -> None:
        self.ontology = ontology
        self.question_words = QuestionWords(askable(ontology))
        self._graph = graph
        self._config = config
        self.types = {type_.name: type_ for type_ in askable(ontology).fact_types}
        self._standing = [type_ for type_ in ontology.types if type_.family == "standing"]
        self._topics = {topic.name for topic in ontology.topics}

    @cached_property
    def _reader(self) -> PathReader:
        return load_reasoner(self.ontology, self._config.seed, self._config.device)

    def find(
        self, question: str, mentions: list[LinkedName], limits: Period, named: Period
    ) -> GraphAnswer | None:
        """None for a question that asks for no entities. `question` comes without the period that it `named`.

        Every fact must lie within `limits`, and at least one of each chain in the period `named`.
        """
        names = [m for m in mentions if not m.entities or any(e.name not in self._topics for e in m.entities)]
        if not self.types or len(names) > _MOST_NAMES:
            return None
        if asks_what_happened(_masked(question, dict.fromkeys(names, ""))):
            return self._overview(names, limits, named)
        if not names and (listing := self._listing(question, limits, named)):
            return listing
        return self._chains(question, names or mentions[:_MOST_NAMES], limits, named)

    def _read(self, question: str) -> list[RelationPath]:
        readings = self._reader.read(question)
        if sum(reading.p for reading in readings) < 0.5:
            return []
        return [reading for reading in readings if reading.p >= _LEAST_SHARE_OF_BEST * readings[0].p]

    def _facts(
        self,
        limits: Period,
        named: Period,
        type: Sequence[str] | None = None,
        entity: Sequence[str] | None = None,
    ) -> list[Fact]:
        if limits.is_empty or named.is_empty:
            return []
        facts = self._graph.facts(since=limits.since, until=limits.until, type=type, entity=entity)
        return [fact for fact in facts if fact.happened_in(named)]

    def _overview(self, names: list[LinkedName], limits: Period, named: Period) -> GraphAnswer | None:
        if len(names) > 1 or not (limits or named or names) or not all(name.entities for name in names):
            return None
        entities = [entity.name for name in names for entity in name.entities]
        standing = {type_.name for type_ in self._standing}
        found = self._facts(limits, named, entity=entities or None)
        facts = [fact for fact in found if fact.subject and (fact.event_date or fact.type not in standing)]
        return GraphAnswer(facts, p=max(fact.confidence for fact in facts)) if facts else None

    def _listing(self, question: str, limits: Period, named: Period) -> GraphAnswer | None:
        period = limits & named
        readings = [reading for reading in self._read(ANYONE + question) if len(reading.steps) == 1]
        if not readings:
            return None
        ((type_, forward),), p = readings[0].steps, readings[0].p
        if not self.question_words.names_only([type_], question):
            return None
        if not (facts := self._facts(limits, named, type=[type_])):
            return GraphAnswer(
                note=f"The graph has no {type_} fact{period.in_words()}.",
                steps=[(self.types[type_], forward)],
            )
        paths: dict[str, list[list[Fact]]] = {}
        for fact in facts:
            ends = (
                [fact.subject, fact.object]
                if self.types[type_].symmetric
                else [fact.object if forward else fact.subject]
            )
            for name in filter(None, ends):
                paths.setdefault(name, []).append([fact])
        answers = [
            EntityAnswer(name=name, p=p * max(fact.confidence for (fact,) in own), paths=own)
            for name, own in paths.items()
        ]
        answers.sort(key=lambda answer: -answer.p)
        return GraphAnswer(
            facts, answers, p * max(fact.confidence for fact in facts), self._undated(type_, period)
        )

    def _undated(self, type_: str, period: Period) -> str | None:
        count = sum(fact.happened is None for fact in self._graph.facts(type=type_)) if period else 0
        return f"Facts without a date were left out: {count:,}." if count else None

    def _chains(
        self, question: str, names: list[LinkedName], limits: Period, named: Period
    ) -> GraphAnswer | None:
        """Each name that starts a chain gives a set of answers. The question asks for those in all."""
        known = dict.fromkeys((name for name in names if name.entities), OTHER_NAME)
        starts = {}
        for name in names:
            if readings := self._read(_masked(question, known | {name: TOPIC})):
                starts[name] = readings
        if not starts:
            return None
        asides = [name.text.casefold() for name in known if name not in starts]
        results = [
            self._answers_from(name, readings, limits, named, asides) for name, readings in starts.items()
        ]
        if missing := [result for result in results if not result.answers]:
            note = None if self._has_standing_fact(question, missing[0].starts) else missing[0].note
            return replace(missing[0], note=note) if len(results) == 1 else GraphAnswer(note=note)
        answers = _common_answers(results)
        if not answers:
            return GraphAnswer(note="No entity meets every condition.")
        facts = {fact.uuid: fact for answer in answers for path in answer.paths for fact in path}
        notes = " ".join(result.note for result in results if result.note)
        p = max(answer.p for answer in answers)
        entities = [start for result in results for start in result.starts]
        return GraphAnswer(list(facts.values()), answers, p, notes or None, starts=entities)

    def _has_standing_fact(self, question: str, starts: Sequence[Sequence[str]]) -> bool:
        """No chain follows one, so "nobody established X" would be said of an X with a known founder."""
        asked = [trigger.type.name for trigger in Triggers(self._standing).find(folded_words(question))]
        entities = [entity for start in starts for entity in start]
        return bool(asked and entities and self._graph.facts(type=asked, entity=entities))

    def _answers_from(
        self, name: LinkedName, readings: list[RelationPath], limits: Period, named: Period, asides: list[str]
    ) -> GraphAnswer:
        entities = [entity.name for entity in name.entities]
        steps = [(self.types[type_], forward) for type_, forward in readings[0].steps]
        understood = GraphAnswer(steps=steps, starts=[entities])
        if not entities:
            return replace(understood, note=f"The graph has no entity called {name.text!r}.")
        namesakes = (
            f"{name.text!r} may mean {preview(entities, _MOST_NAMESAKES)}." if len(entities) > 1 else None
        )
        if len(entities) > _MOST_NAMESAKES:
            return replace(understood, note=namesakes)

        def fits(path: list[Fact]) -> bool:
            words = words_of(path).casefold()
            in_period = any(_is_within(fact, named) for fact in path)
            return in_period and all(aside in words for aside in asides)

        answers, missing_link = follow_chains(self._graph, self.types, entities, readings, limits, fits)
        if answers:
            return replace(understood, answers=answers, note=namesakes)
        note = missing_link or f"No chain of facts meets every condition{named.in_words()}."
        return replace(understood, note=note)


def _common_answers(results: Sequence[GraphAnswer]) -> list[EntityAnswer]:
    """The entities that every result has, each with all its paths and its least probability."""
    by_name = defaultdict(list)
    for result in results:
        for answer in result.answers:
            by_name[answer.name].append(answer)

    common = []
    for name, answers in by_name.items():
        if len(answers) == len(results):
            paths = [path for answer in answers for path in answer.paths]
            common.append(EntityAnswer(name=name, p=min(answer.p for answer in answers), paths=paths))
    return common


def words_of(path: Sequence[Fact]) -> str:
    """All that its facts say: their parties, headings and quotes."""
    return " ".join(f"{fact.subject} {fact.object} {fact.header_path} {fact.quote}" for fact in path)


def _is_within(fact: Fact, period: Period) -> bool:
    """A fact from a user's own extractor may have a year in its quote and no `event_date`."""
    return fact.happened_in(period) if fact.event_date else period.admits(fact.valid_at, fact.quote)


def _masked(question: str, masks: dict[LinkedName, str]) -> str:
    for mention in sorted(masks, key=lambda mention: -mention.start):
        question = question[: mention.start] + masks[mention] + question[mention.end :]
    return _POSSESSIVE.sub("'s", question)
