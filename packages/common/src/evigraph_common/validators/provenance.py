"""Checks that every claim rests on a chunk, and that its quote stands in that chunk."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from evigraph_common.errors import InputError
from evigraph_common.schemas import Schema


class ProvenanceError(InputError):
    """A claim has no source, or misquotes it."""


class Citation(NamedTuple):
    """A claim that a quote stands at a certain place.

    Attributes:
        owner: What makes the claim: an edge, a fact or a chunk.
        source: The id of the text that is quoted, or None if the owner names none.
        quote: The words.
        start: The offset of their first character in the source.
        end: The offset after their last character.
    """

    owner: str
    source: str | None
    quote: str
    start: int
    end: int


class Violation(Schema):
    """Something that breaks a rule of provenance.

    Attributes:
        owner: The edge, fact or chunk at fault.
        problem: What is wrong, worded to follow the owner.
    """

    owner: str
    problem: str

    def __str__(self) -> str:
        return f"{self.owner} {self.problem}"


def find_violations(citations: Iterable[Citation], sources: Mapping[str, str]) -> list[Violation]:
    """Hold each citation against its source.

    Args:
        citations: The claims to check.
        sources: The texts, by their ids.

    Returns:
        One violation for each citation that fails, in order.
    """
    problems = ((citation.owner, _problem(citation, sources)) for citation in citations)
    return [Violation(owner=owner, problem=problem) for owner, problem in problems if problem]


def assert_provenance(citations: Iterable[Citation], sources: Mapping[str, str]) -> None:
    """Refuse a claim that has no source, or whose quote is not where it says.

    Args:
        citations: The claims to check.
        sources: The texts, by their ids.

    Raises:
        ProvenanceError: A citation fails. The message gives the first and counts the rest.
    """
    if violations := find_violations(citations, sources):
        more = f" (and {len(violations) - 1:,} more)" if len(violations) > 1 else ""
        raise ProvenanceError(f"{violations[0]}{more}")


def _problem(citation: Citation, sources: Mapping[str, str]) -> str | None:
    _, source, quote, start, end = citation
    if source is None:
        return "has no source"
    if source not in sources:
        return f"cites {source}, which does not exist"
    if not quote.strip():
        return "has an empty quote"
    text = sources[source]
    if not 0 <= start < end <= len(text) or text[start:end] != quote:
        return f"has a quote that is not at {start}:{end} of {source}"
    return None
