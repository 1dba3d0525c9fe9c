"""A passage's findings, put together as one record."""

from collections.abc import Iterable

from chunk_kg.extraction_records import ExtractedFact, Extraction


def assemble(facts: Iterable[ExtractedFact], topics: Iterable[str]) -> Extraction:
    return Extraction(facts=tuple(_distinct(facts)), topics=tuple(topics))


def _distinct(facts: Iterable[ExtractedFact]) -> list[ExtractedFact]:
    """Each fact once, in the order of the text. One without an object adds nothing to one with."""
    kept: list[ExtractedFact] = []
    for fact in sorted(facts, key=lambda fact: (fact.object is None, fact.amount is None, -fact.confidence)):
        if not any(_repeats(fact, other) for other in kept):
            kept.append(fact)
    return sorted(kept, key=lambda fact: (fact.start, fact.type, fact.subject or "", fact.object or ""))


def _repeats(fact: ExtractedFact, other: ExtractedFact) -> bool:
    overlaps = fact.start < other.end and other.start < fact.end
    return (
        overlaps
        and (fact.type, fact.subject) == (other.type, other.subject)
        and fact.object in (None, other.object)
    )
