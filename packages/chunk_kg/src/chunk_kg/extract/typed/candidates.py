"""The ways in which a sentence's names could fill the roles of its triggers."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from chunk_kg.extract.claims import closest
from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.references import BODIES
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.typed.amounts import find_amounts, is_money
from chunk_kg.extract.typed.lists import Names, find_lists
from chunk_kg.ontology import Kind, RelationType
from chunk_kg.records.event_dates import find_dates

_LEAST_FIT = 0.03
# A long sentence must not cost the square of its names.
_MOST_LISTS = 16
_TRIGGERS_PER_PAIR = 3
_MAY_BE_A_PLACE = 0.1
_PLURAL = re.compile(r"\w{3,}s")
_NEW_CLAUSE = word_set("because although though whereas")


@dataclass(frozen=True, eq=False)
class Reading:
    """A sentence with all that was found in it."""

    sentence: Sentence
    mentions: Sequence[Mention]
    triggers: Sequence[Trigger]

    @cached_property
    def lists(self) -> list[Names]:
        names = [mention for mention in self.mentions if mention.kind != "topic"]
        topics = [(mention,) for mention in self.mentions if mention.kind == "topic"]
        return [*find_lists(self.sentence, names, self.triggers)[:_MOST_LISTS], *topics]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fact for each of `subjects` with each of `objects`, which may be none."""

    reading: Reading
    trigger: Trigger
    subjects: Names
    objects: Names

    @property
    def sentence(self) -> Sentence:
        return self.reading.sentence

    @property
    def type(self) -> RelationType:
        return self.trigger.type

    @property
    def parties(self) -> tuple[Hashable, Hashable]:
        return tuple(m.identity for m in self.subjects), tuple(m.identity for m in self.objects)

    @property
    def positions(self) -> list[int]:
        """The words that state it, in order."""
        names = (at for mention in (*self.subjects, *self.objects) for at in mention.positions)
        return sorted({*self.trigger.positions, *names})

    @property
    def fit(self) -> float:
        """The probability that the likeliest names are of kinds that the roles take."""
        subject = max(mention.fit(self.type.subject_kinds) for mention in self.subjects)
        return subject * max((mention.fit(self.type.object_kinds) for mention in self.objects), default=1.0)

    @cached_property
    def template(self) -> str:
        templates = [text for text in self.type.templates if ("{object}" in text) == bool(self.objects)]
        words = self.sentence.folded
        return closest(templates, [words[at] for at in self.trigger.positions], words)[0]


def find_candidates(
    reading: Reading, is_wanted: Callable[[Candidate], bool] = lambda _: True
) -> Iterator[Candidate]:
    """Every pair of lists that fits a triggered type, with each of the nearest triggers that are wanted."""
    checks = (_is_in_place, _is_in_one_cell, _is_within_reach, _is_the_actor, says_something)
    by_type: dict[str, list[Trigger]] = defaultdict(list)
    for trigger in reading.triggers:
        by_type[trigger.type.name].append(trigger)
    for triggers in by_type.values():
        for subjects, objects in _role_fillers(reading, triggers[0].type):
            ends = [names[0].first for names in (subjects, objects) if names and not names[0].is_implied]
            nearest = sorted(triggers, key=lambda trigger: sum(abs(trigger.first - at) for at in ends))
            offered = (Candidate(reading, trigger, subjects, objects) for trigger in nearest)
            for candidate in islice(filter(is_wanted, offered), _TRIGGERS_PER_PAIR):
                if all(check(candidate) for check in checks):
                    yield candidate


def _role_fillers(reading: Reading, type_: RelationType) -> Iterator[tuple[Names, Names]]:
    subjects = _fitting(reading, type_.subject_kinds)
    if any("{object}" not in template for template in type_.templates):
        yield from ((names, ()) for names in subjects)
    if not any("{object}" in template for template in type_.templates):
        return
    objects = [
        names
        for names in _fitting(reading, type_.object_kinds)
        if names[0].kind != "topic" or names[0].name in (type_.object_topics or [names[0].name])
    ]
    for actors, targets in product(subjects, objects):
        is_mirrored = type_.symmetric and actors[0].first > targets[0].first
        if not is_mirrored and not any(a.identity == b.identity for a, b in product(actors, targets)):
            yield actors, targets
    if type_.symmetric or type_.supersedes:  # "A and B called off their merger."
        yield from ((names[:1], names[1:]) for names in subjects if len(names) > 1 and names in objects)


def _fitting(reading: Reading, kinds: Sequence[Kind]) -> list[Names]:
    def fits(name: Mention) -> bool:
        # Whoever sells "Linux-based servers" does not make Linux.
        only_describes = "place" not in kinds and reading.sentence.at(name.last).endswith("-based")
        return name.fit(kinds) >= _LEAST_FIT and not only_describes

    lists = (tuple(filter(fits, names)) for names in reading.lists)
    return list(filter(None, lists))


def _is_in_place(candidate: Candidate) -> bool:
    """A list's item must hold a party. An implied one goes only with a person, an item or a figure."""
    origin, parties = candidate.sentence.origin, (*candidate.subjects, *candidate.objects)
    spelt = [mention for mention in parties if not mention.is_implied]
    if origin and not any(m.first >= origin.first_word and not m.reference for m in spelt):
        return False
    if len(spelt) == len(parties):
        return True
    if not spelt:  # "Net sales rose by $9 million."
        amounts = find_amounts(candidate.sentence)
        return candidate.trigger.first == 0 and any(is_money(amount.text) for amount in amounts)
    is_introduced = bool(origin and candidate.trigger.first < origin.first_word)
    return is_introduced or spelt[0].kind == "person"


def _is_in_one_cell(candidate: Candidate) -> bool:
    """A table's rows are written out as sentences. Read as it stands, only a cell's own words count."""
    sentence, stated = candidate.sentence, candidate.positions
    if sentence.origin or not sentence.passage.table:
        return True
    is_spelt = not any(mention.is_implied for mention in (*candidate.subjects, *candidate.objects))
    return is_spelt and "|" not in sentence.folded[stated[0] : stated[-1]]


def _is_within_reach(candidate: Candidate) -> bool:
    """A party must be in the trigger's clause, unlike those of "A sued B because a deal failed"."""
    words, verb = candidate.sentence.folded, candidate.trigger.first
    places = [m.first for m in (*candidate.subjects, *candidate.objects) if not m.is_implied]
    return any(_NEW_CLAUSE.isdisjoint(words[min(at, verb) : max(at, verb)]) for at in places or [verb])


def _is_the_actor(candidate: Candidate) -> bool:
    """In "New York dealers reported" the name only says where, though it could be a firm's."""
    subject, before = candidate.subjects[-1], candidate.trigger.first - 1
    if candidate.type.family != "event" or subject.fit(["place"]) < _MAY_BE_A_PLACE:
        return True
    between = candidate.sentence.folded[subject.last + 1 : before + 1]
    return not (0 < len(between) <= 3 and all(map(str.isalpha, between)) and _PLURAL.fullmatch(between[-1]))


def says_something(candidate: Candidate) -> bool:
    """A filing is full of what "we" issue, settle or report. With no object, only a figure makes it news."""
    author = [mention.identity for mention in candidate.reading.mentions if mention.is_implied]
    subject = candidate.subjects[0]
    if candidate.objects or subject.reference in (None, *BODIES) or subject.identity not in author:
        return True
    sentence = candidate.sentence
    return bool(find_amounts(sentence) or find_dates(sentence.text, None))
