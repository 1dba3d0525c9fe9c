"""Checks that every claim rests on a chunk, and that its quote stands in that chunk."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from evigraph_common.errors import InputError
from evigraph_common.schemas import Schema


class ProvenanceError(InputError):
    """A claim has no source, or misquotes it."""


class Citation(NamedTuple):
    """`owner` (an edge, a fact, a chunk) says that `quote` stands at `start:end` of `source`."""

    owner: str
    source: str | None
    quote: str
    start: int
    end: int


class Violation(Schema):
    owner: str
    problem: str

    def __str__(self) -> str:
        return f"{self.owner} {self.problem}"


def find_violations(citations: Iterable[Citation], sources: Mapping[str, str]) -> list[Violation]:
    """Hold each citation against `sources`, the texts by their ids."""
    problems = ((citation.owner, _problem(citation, sources)) for citation in citations)
    return [Violation(owner=owner, problem=problem) for owner, problem in problems if problem]


def assert_provenance(citations: Iterable[Citation], sources: Mapping[str, str]) -> None:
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
