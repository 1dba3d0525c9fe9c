"""The ways in which a clause's names could fill a trigger's roles, each with a claim to check."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from chunk_kg.extract.claims import Claim, closest_first
from chunk_kg.extract.clauses import Clause
from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.text import Sentence
from chunk_kg.ontology import Kind

_MOST_READINGS = 4
_LEAST_FIT = 0.002
_COST_MARGIN = 2.5
# The model judges the sentence's grammar best when the names are short and mean nothing.
_STAND_INS = {
    "organization": ("Acme", "Zenith", "Orion", "Apex", "Nova", "Vega", "Atlas", "Summit"),
    "person": ("Smith", "Jones", "Miller", "Davis", "Wilson", "Taylor", "Moore", "Clark"),
}


@dataclass(frozen=True, eq=False)
class Proposal:
    sentence: Sentence
    trigger: Trigger
    clause: Clause


@dataclass(frozen=True)
class Reading:
    subjects: Sequence[Mention]
    objects: Sequence[Mention]
    cost: float
    """How unlikely the reading is before any model has seen it."""


def find_readings(proposal: Proposal, *, with_object: bool) -> list[Reading]:
    """The likeliest few, with an object or without one."""
    if not _templates(proposal, with_object):
        return []
    type_ = proposal.trigger.type
    subjects = list(_fillers(proposal, type_.subject_kinds))
    if not with_object:
        readings = [Reading(names, (), cost + _late(proposal, names)) for names, cost in subjects]
    else:
        readings = [
            Reading(actors, targets, cost + more + 0.5 * (actors[0].first > targets[0].first))
            for (actors, cost), (targets, more) in product(subjects, _fillers(proposal, type_.object_kinds))
            if not _same(actors, targets) and not (type_.symmetric and actors[0].first > targets[0].first)
        ]
        if type_.symmetric:
            readings += [Reading(names[:1], names[1:], cost) for names, cost in subjects if len(names) > 1]
    readings.sort(key=lambda reading: reading.cost)
    return [r for r in readings[:_MOST_READINGS] if r.cost <= readings[0].cost + _COST_MARGIN]


def _same(first: Sequence[Mention], second: Sequence[Mention]) -> bool:
    return any(one is other or (one.name and one.name == other.name) for one, other in product(first, second))


def _late(proposal: Proposal, names: Sequence[Mention]) -> float:
    return float(names[0].first > proposal.trigger.last)


def _fillers(proposal: Proposal, kinds: Sequence[Kind]) -> Iterator[tuple[Sequence[Mention], float]]:
    """Each list of names that could take a role, and what speaks against it."""
    sentence, trigger, lists = proposal.sentence, proposal.trigger, proposal.clause.lists
    for names in lists:
        fit = max(name.fit(kinds) for name in names)
        if fit < _LEAST_FIT:
            continue
        low, high = sorted((names[0].first, trigger.first))
        between = sum(low < other[0].first < high and other[0].fit(kinds) > 0.5 for other in lists)
        is_owner = sentence.at(names[-1].last + 1) in ("'s", "'")
        yield [n for n in names if n.fit(kinds) >= _LEAST_FIT], between + is_owner - 0.4 * math.log(fit)


def _templates(proposal: Proposal, with_object: bool) -> list[str]:
    return [text for text in proposal.trigger.type.templates if ("{object}" in text) == with_object]


def claim_of(proposal: Proposal, reading: Reading) -> Claim:
    sentence, trigger, clause = proposal.sentence, proposal.trigger, proposal.clause
    roles = {name: trigger.type.subject_kinds for name in reading.subjects}
    roles |= {name: trigger.type.object_kinds for name in reading.objects}
    replaced: dict[int, str] = {}
    shown: dict[object, str] = {}
    for mention in (mention for names in clause.lists for mention in names):
        kind = max(roles.get(mention, [mention.kind]), key=lambda kind: mention.kinds.get(kind, 0.0))
        if kind == "topic" or (kind == "place" and mention not in roles):
            shown[mention.name] = sentence.render(mention.positions)
            continue
        stand_ins = _STAND_INS.get(kind, _STAND_INS["organization"])
        stand_in = shown.setdefault(mention.name or mention, stand_ins[len(shown) % len(stand_ins)])
        replaced |= dict.fromkeys(mention.positions, "") | {mention.first: stand_in}
    subject, *object_ = (shown[m.name or m] for m in (reading.subjects[0], *reading.objects[:1]))
    templates = closest_first(
        _templates(proposal, bool(object_)),
        (sentence.folded[at] for at in trigger.positions),
        (sentence.folded[at] for at in clause.positions),
    )
    wordings = [template.format(subject=subject, object="".join(object_)) for template in templates]
    return Claim(sentence.render(clause.positions, replaced), wordings)
