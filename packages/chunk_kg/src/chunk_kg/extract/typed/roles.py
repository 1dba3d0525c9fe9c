"""The ways in which a clause's names could fill a trigger's roles, each with a claim to check."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product, takewhile

from chunk_kg.extract.claims import PEOPLE, THINGS, Claim, closest
from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.typed.clauses import Clause
from chunk_kg.ontology import Kind

Names = Sequence[Mention]

_MOST_ASSIGNMENTS = 4
_LEAST_FIT = 0.02
# The tagger takes many an unknown firm for a person or a place, and seldom the other way round.
_LEAST_FIT_AS_ORGANIZATION = 0.002
_NEAR_WORDS = 6

# What speaks against an assignment, in log-odds.
_NEARER_NAME = 1.0
_POSSESSOR = 0.7
_PER_DISTANT_WORD = 0.1
_NO_OBJECT = 1.5
_MODIFIER = 2.5
_UNEXPECTED_ORDER = 2.0
_UNEXPECTED_PREPOSITION = 3.0
_PER_LOG_OF_FIT = 0.4
_HOPELESS = 4.0

_PREPOSITIONS = word_set("by from to with against in into at through between")
_FORMS_OF_BE = word_set("is are was were be been being got gets")
_NO_NOUNS = word_set(
    *_PREPOSITIONS,
    *_FORMS_OF_BE,
    "as for on of over after before during since under amid about via out up off back away aboard",
    "and or but because while when which who that has have had will a an the its it",
    "last this next earlier late yesterday today monday tuesday wednesday thursday friday",
    "also now then just outright said says went took made got seeks sought files",
    "chief president head chair chairman director",
)


@dataclass(frozen=True, eq=False)
class TriggeredClause:
    sentence: Sentence
    trigger: Trigger
    clause: Clause


@dataclass(frozen=True)
class RoleAssignment:
    subjects: Names
    objects: Names
    claim: Claim


def assign_roles(triggered: TriggeredClause, *, with_object: bool) -> list[RoleAssignment]:
    """The likeliest few, with an object or without one."""
    sentence, trigger, clause = triggered.sentence, triggered.trigger, triggered.clause
    templates = closest(
        [text for text in trigger.type.templates if ("{object}" in text) == with_object],
        cue=(sentence.folded[at] for at in trigger.positions),
        context=(sentence.folded[at] for at in clause.positions),
    )
    if not templates:
        return []
    options = _pairs(triggered, templates[0]) if with_object else _lone_subjects(triggered)
    likeliest = sorted(options, key=lambda option: option[2])[:_MOST_ASSIGNMENTS]
    return [
        RoleAssignment(subjects, objects, _claim(triggered, templates, subjects, objects, penalty))
        for subjects, objects, penalty in likeliest
        if penalty < _HOPELESS
    ]


def _lone_subjects(triggered: TriggeredClause) -> Iterator[tuple[Names, Names, float]]:
    sentence, trigger, type_ = triggered.sentence, triggered.trigger, triggered.trigger.type
    followers = [names[0] for names in triggered.clause.lists if names[0].first == trigger.last + 1]
    # A name right after the verb is its object. If it cannot be this type's, the verb means something else.
    if type_.object_kinds and any(m.name and not _may_be_noun(sentence.at(m.last + 1)) for m in followers):
        return
    wants_object = "{object}" in type_.templates[0]
    for names, penalty in _fillers(triggered, type_.subject_kinds):
        follows = names[0].first > trigger.last
        nouns = len(list(takewhile(_may_be_noun, sentence.folded[names[-1].last + 1 : trigger.first])))
        # "New York auto dealers reported" is not about New York.
        describes = nouns > (names[-1].fit(type_.subject_kinds) > 0.5)
        # Before its verb a subject has no preposition. After it, as in "was stolen from Norvik", it has one.
        if not describes and follows == bool(_preposition(sentence, names[0])):
            yield names, (), penalty + _UNEXPECTED_ORDER * follows + _NO_OBJECT * wants_object


def _may_be_noun(word: str) -> bool:
    """A name before a noun only describes it, as in "closed its Lindmoor plant"."""
    return word == "-" or (word.isalpha() and word not in _NO_NOUNS and not word.endswith(("ed", "ly")))


def _pairs(triggered: TriggeredClause, template: str) -> Iterator[tuple[Names, Names, float]]:
    type_ = triggered.trigger.type
    subjects = list(_fillers(triggered, type_.subject_kinds))
    for (actors, one), (targets, other) in product(subjects, list(_fillers(triggered, type_.object_kinds))):
        if any(a.identity == b.identity for a, b in product(actors, targets)):
            continue
        if not type_.symmetric:
            order = _word_order_penalty(triggered, template, actors[0], targets[0])
            yield actors, targets, one + other + order
        elif actors[0].first < targets[0].first:
            yield actors, targets, one + other
    if type_.symmetric:
        for names, penalty in subjects:
            if len(names) > 1:
                yield names[:1], names[1:], penalty + _NEARER_NAME


def _fillers(triggered: TriggeredClause, kinds: Sequence[Kind]) -> Iterator[tuple[Names, float]]:
    """Each list of names that could take a role, and what speaks against it."""
    sentence, trigger, lists = triggered.sentence, triggered.trigger, triggered.clause.lists
    least = _LEAST_FIT_AS_ORGANIZATION if "organization" in kinds else _LEAST_FIT
    for names in lists:
        if fitting := [name for name in names if name.fit(kinds) >= least]:
            low, high = sorted((names[0].first, trigger.first))
            nearer = sum(low < other[0].first < high and other[0].fit(kinds) > 0.5 for other in lists)
            distance = min(abs(name.first - at) for name in names for at in trigger.positions)
            distance -= sum(at not in triggered.clause.positions for at in range(low, high))
            penalties = (
                _NEARER_NAME * min(nearer, 2),
                _PER_DISTANT_WORD * max(0, distance - _NEAR_WORDS),
                _POSSESSOR * (sentence.at(names[-1].last + 1) in ("'s", "'")),
                _MODIFIER * (low == trigger.first and _may_be_noun(sentence.at(names[-1].last + 1))),
                _PER_LOG_OF_FIT * -math.log(max(name.fit(kinds) for name in fitting)),
            )
            yield fitting, sum(penalties)


def _word_order_penalty(
    triggered: TriggeredClause, template: str, subject: Mention, object_: Mention
) -> float:
    """How far the two names stand otherwise than in the template, allowing for the passive voice."""
    sentence, trigger = triggered.sentence, triggered.trigger
    penalty = 0.0
    if (subject.first < trigger.first) != (object_.first < trigger.first):
        is_passive = _is_passive(sentence, trigger) or _preposition(sentence, subject) == "by"
        flipped = is_passive and _FORMS_OF_BE.isdisjoint(template.split())
        subject_leads = (template.index("{subject}") < template.index("{object}")) != flipped
        penalty += _UNEXPECTED_ORDER * (subject_leads != (subject.first < object_.first))
    for role, mention in (("{subject}", subject), ("{object}", object_)):
        word = _preposition(sentence, mention)
        is_expected = (word, role) == ("by", "{subject}") or any(
            f" {word} {role}" in text for text in trigger.type.templates
        )
        penalty += _UNEXPECTED_PREPOSITION * bool(word and not is_expected)
    return penalty


def _is_passive(sentence: Sentence, trigger: Trigger) -> bool:
    before = sentence.at(trigger.first - 1)
    if before.endswith("ly") or before in ("also", "later", "then"):
        before = sentence.at(trigger.first - 2)
    return before in _FORMS_OF_BE and not sentence.folded[trigger.first].endswith("ing")


def _preposition(sentence: Sentence, mention: Mention) -> str | None:
    before = sentence.at(mention.first - 1 - (sentence.at(mention.first - 1) == "the"))
    return before if before in _PREPOSITIONS else None


def _claim(
    triggered: TriggeredClause, templates: list[str], subjects: Names, objects: Names, penalty: float
) -> Claim:
    sentence, type_, clause = triggered.sentence, triggered.trigger.type, triggered.clause
    roles = dict.fromkeys(subjects, type_.subject_kinds) | dict.fromkeys(objects, type_.object_kinds)
    replaced: dict[int, str] = {}
    shown: dict[object, str] = {}
    for mention in (mention for names in clause.lists for mention in names):
        kind = mention.likeliest(roles[mention]) if mention in roles else mention.kind
        if kind == "topic" or (kind == "place" == mention.kind):
            shown[mention.identity] = sentence.render(mention.positions)
            continue
        stand_ins = PEOPLE if kind == "person" else THINGS
        stand_in = shown.setdefault(mention.identity, stand_ins[len(shown) % len(stand_ins)])
        replaced |= dict.fromkeys(mention.positions, "") | {mention.first: stand_in}
    subject, *object_ = (shown[mention.identity] for mention in (subjects[0], *objects[:1]))
    wordings = [template.format(subject=subject, object="".join(object_)) for template in templates]
    return Claim(sentence.render(clause.positions, replaced), wordings, penalty)
