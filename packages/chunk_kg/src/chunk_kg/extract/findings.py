"""What was found in a passage, and how it is put together as one record."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from chunk_kg.records.extraction import (
    STATEMENT,
    CausalKind,
    CausalLink,
    ExtractedFact,
    Extraction,
    Passage,
    TaggedName,
)

Span = tuple[int, int]


class FoundFact(NamedTuple):
    fact: ExtractedFact
    core: Span
    """The least part of the quote that states the fact: its trigger and its names."""
    is_standing: bool = False

    def is_side(self, span: Span) -> bool:
        """Whether it stands for the cause or effect at `span`. Where a firm is based causes nothing."""
        return not self.is_standing and _covers(span, self.core)


class FoundCause(NamedTuple):
    cause: Span
    effect: Span
    kind: CausalKind
    confidence: float
    inferred: bool = False


@dataclass
class PassageFindings:
    passage: Passage
    topics: list[str]
    facts: list[FoundFact] = field(default_factory=list)
    causes: list[FoundCause] = field(default_factory=list)
    names: list[TaggedName] = field(default_factory=list)

    def add(self, found: FoundFact | FoundCause, confidence: float) -> None:
        if isinstance(found, FoundCause):
            self.causes.append(found._replace(confidence=confidence))
        else:
            self.facts.append(found._replace(fact=found.fact.model_copy(update={"confidence": confidence})))

    def within(self, span: Span) -> list[FoundFact]:
        return [found for found in self.facts if found.is_side(span)]

    def assemble(self) -> Extraction:
        """Each side of a cause stands for the facts within it, or else becomes a statement."""
        found = _distinct(self.facts)
        facts = [finding.fact for finding in found]
        rows_of: dict[Span, list[int]] = {}
        links: dict[tuple[int, int], CausalLink] = {}
        for index, link in enumerate(self.causes):
            if any(
                overlap(link.cause, c.cause) and overlap(link.effect, c.effect) for c in self.causes[:index]
            ):
                continue
            for side in (link.cause, link.effect):
                if side in rows_of:
                    continue
                quote = {"quote": self.passage.content[slice(*side)], "start": side[0], "end": side[1]}
                rows_of[side] = [row for row, finding in enumerate(found) if finding.is_side(side)]
                for row in rows_of[side]:
                    # Or a cause and its effect in one sentence would have the same quote.
                    if _covers((facts[row].start, facts[row].end), side):
                        facts[row] = facts[row].model_copy(update=quote)
                if not rows_of[side]:
                    rows_of[side] = [len(facts)]
                    statement = {"type": STATEMENT, "subject": None, "confidence": link.confidence}
                    facts.append(ExtractedFact.model_validate(statement | quote))
            for cause, effect in product(rows_of[link.cause], rows_of[link.effect]):
                joined = CausalLink(
                    cause=cause,
                    effect=effect,
                    kind=link.kind,
                    confidence=link.confidence,
                    inferred=link.inferred,
                )
                links.setdefault((cause, effect), joined)
        return Extraction(
            facts=tuple(facts),
            links=tuple(links.values()),
            topics=tuple(self.topics),
            names=tuple(self.names),
        )


def _covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _distinct(findings: Iterable[FoundFact]) -> list[FoundFact]:
    """Each fact once, in the order of the text. One without an object adds nothing to one with."""
    kept: dict[tuple[str, str | None], list[FoundFact]] = {}
    for new in sorted(findings, key=lambda f: (not f.fact.object, not f.fact.amount, -f.fact.confidence)):
        alike = kept.setdefault((new.fact.type, new.fact.subject), [])
        if not any(_repeats(new.fact, old.fact) for old in alike):
            alike.append(new)
    distinct = (finding for alike in kept.values() for finding in alike)
    return sorted(distinct, key=lambda f: (f.core, f.fact.type, f.fact.subject, f.fact.object or ""))


def _repeats(new: ExtractedFact, old: ExtractedFact) -> bool:
    return overlap((new.start, new.end), (old.start, old.end)) and new.object in (None, old.object)
