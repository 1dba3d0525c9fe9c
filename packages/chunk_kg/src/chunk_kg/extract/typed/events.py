"""Events and standing relations: triggers propose, names fill the roles, and two trained models decide."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, product
from typing import NamedTuple

from chunk_kg.extract.findings import FoundFact
from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.typed import shortlist
from chunk_kg.extract.typed.candidates import Candidate, Reading, find_candidates
from chunk_kg.extract.typed.dating import date_of
from chunk_kg.extract.typed.prices import amount_of, has_share
from chunk_kg.extract.typed.roles import rests_on_another_post, role_of
from chunk_kg.extract.typed.verifier import FactVerifier, best_confidence
from chunk_kg.ontology import Kind, Ontology
from chunk_kg.records.extraction import ExtractedFact, Passage

LEAST_PRIOR = -3.0
"""The shortlist's log-odds below which a candidate is not verified."""

# A filing says "our Skylark drone" a hundred times.
_STATEMENTS_OF_A_RELATION = 3
# A name of a list rides on the others' verdict only if it is of a fitting kind itself.
_LEAST_FIT_IN_A_LIST = 0.15


class Verified(NamedTuple):
    candidate: Candidate
    confidence: float


def best_of_each(scored: Iterable[tuple[Candidate, float]]) -> dict[Candidate, float]:
    """One candidate for each claim of a sentence, whichever trigger and pronoun it rests on."""
    best: dict[Hashable, tuple[Candidate, float]] = {}
    for candidate, prior in scored:
        claim = candidate.sentence, candidate.type.name, candidate.parties
        if claim not in best or prior > best[claim][1]:
            best[claim] = candidate, prior
    return dict(best.values())


class EventFinder:
    def __init__(self, ontology: Ontology, verifier: FactVerifier, min_confidence: float) -> None:
        self._types = {type_.name: type_ for type_ in ontology.types}
        self._verifier = verifier
        self._min_confidence = min_confidence

    def find(self, readings: Iterable[Reading]) -> Iterator[tuple[Passage, FoundFact]]:
        """The facts in one document's sentences."""
        candidates = (candidate for reading in readings for candidate in find_candidates(reading, _may_hold))
        priors = best_of_each((candidate, shortlist.log_odds(candidate)) for candidate in candidates)
        likely = {
            candidate: prior for candidate, prior in priors.items() if self._has_a_chance(candidate, prior)
        }
        yield from self.findings(self.verify(_without_repetitions(likely)))

    def _has_a_chance(self, candidate: Candidate, prior: float) -> bool:
        return prior >= LEAST_PRIOR and best_confidence(candidate, prior) >= self._min_confidence

    def verify(self, priors: Mapping[Candidate, float]) -> list[Verified]:
        """The candidates that hold, less those that another of their sentence outdoes."""
        confidences = self._verifier.confidences(list(priors), list(priors.values()))
        held = [
            each for each in map(Verified, priors, confidences) if each.confidence >= self._min_confidence
        ]
        kept = []
        for _, own in groupby(held, key=lambda each: each.candidate.sentence):
            rivals = list(own)
            kept += [each for each in rivals if not any(_yields_to(each, other) for other in rivals)]
        return kept

    def findings(self, verified: Sequence[Verified]) -> Iterator[tuple[Passage, FoundFact]]:
        for _, own in groupby(verified, key=lambda each: each.candidate.sentence):
            neighbours = list(own)
            for each in neighbours:
                yield from self._facts(each, [other.candidate for other in neighbours if other is not each])

    def _facts(self, verified: Verified, others: Sequence[Candidate]) -> Iterator[tuple[Passage, FoundFact]]:
        candidate = verified.candidate
        sentence, type_ = candidate.sentence, candidate.type
        passage, start, end = (
            sentence.origin[:3] if sentence.origin else (sentence.passage, sentence.start, sentence.end)
        )
        quote, amount = (passage.table or passage.content)[start:end], amount_of(candidate, others)
        shared = {
            "type": type_.name,
            "amount": amount if amount and amount in quote else None,
            "confidence": verified.confidence,
            "quote": quote,
            "start": start,
            "end": end,
            "event_date": date_of(candidate, others),
            "role": role_of(candidate),
            "supersedes": self._superseded_types(candidate),
        }
        subjects = _members(candidate.subjects, type_.subject_kinds)
        objects: list[Mention | None] = [*_members(candidate.objects, type_.object_kinds)]
        for subject, object_ in product(subjects, objects or [None]):
            names = {"subject": subject.name, "subject_kind": subject.kind}
            if object_:
                names |= {"object": object_.name, "object_kind": object_.kind}
            words = [
                *candidate.trigger.positions,
                *subject.positions,
                *(object_.positions if object_ else ()),
            ]
            core = (start, end) if sentence.origin else sentence.span(min(words), max(words))
            yield (
                passage,
                FoundFact(ExtractedFact.model_validate(shared | names), core, type_.family == "standing"),
            )

    def _superseded_types(self, candidate: Candidate) -> str:
        """To call off a merger is not to sell a stake: the sentence's own words narrow the types."""
        names = candidate.type.supersedes
        if len(names) > 1:
            spoken_of = Triggers(self._types[name] for name in names).find(candidate.sentence.folded)
            names = tuple(sorted({trigger.type.name for trigger in spoken_of})) or names
        return " ".join(names)


def _may_hold(candidate: Candidate) -> bool:
    is_named = all(any(m.name for m in names) for names in (candidate.subjects, candidate.objects) if names)
    return is_named and not rests_on_another_post(candidate)


def _members(names: Sequence[Mention], kinds: Sequence[Kind]) -> list[Mention]:
    named = [mention for mention in names if mention.name]
    least = min(_LEAST_FIT_IN_A_LIST, max((mention.fit(kinds) for mention in named), default=0))
    return [mention for mention in named if mention.fit(kinds) >= least]


def _without_repetitions(priors: Mapping[Candidate, float]) -> dict[Candidate, float]:
    """Of a document's statements of one standing relation and role, the likeliest few."""
    statements = defaultdict(list)
    for candidate in sorted(priors, key=lambda candidate: -priors[candidate]):
        if candidate.type.family == "standing":
            statements[candidate.type.name, candidate.parties, role_of(candidate)].append(candidate)
    spare = {candidate for own in statements.values() for candidate in own[_STATEMENTS_OF_A_RELATION:]}
    return {candidate: prior for candidate, prior in priors.items() if candidate not in spare}


def _yields_to(own: Verified, rival: Verified) -> bool:
    """Whether `rival` is the same fact the right way round, or says more with the same words."""
    one, other = own.candidate, rival.candidate
    if one.type is other.type:
        is_reversed = one.parties == other.parties[::-1] and own.confidence < rival.confidence
        return is_reversed or (not one.objects and bool(other.objects) and one.trigger == other.trigger)
    if one.type.name in other.type.supersedes and one.type.family == "event":
        return set(one.parties) == set(other.parties)  # The deal that its own sentence calls off.
    if one.type.family == other.type.family == "standing":
        # "Owned by" with no share is control, and more than a stake.
        is_same = one.trigger.positions == other.trigger.positions and one.parties == other.parties
        return is_same and has_share(one.type) and not has_share(other.type) and not amount_of(one, [])
    are_events = one.type.family == other.type.family == "event"
    # As "bought" yields to "bought a stake".
    return are_events and one.trigger.is_part_of(other.trigger) and one.parties[0] == other.parties[0]
