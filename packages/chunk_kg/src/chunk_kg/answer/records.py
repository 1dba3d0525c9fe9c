"""What `ask` returns."""

import datetime as dt
from typing import Self

from pydantic import Field

from chunk_kg.records.results import Causation, Chunk, Fact
from evigraph_common.schemas import Probability, Schema


class Quote(Schema):
    """`quote` stands at `start:end` of the chunk's content."""

    quote: str
    document: str
    header_path: str
    chunk: str
    start: int
    end: int
    p: Probability
    page: int | None
    valid_at: dt.date | None

    @classmethod
    def of_fact(cls, fact: Fact, p: float) -> Self:
        return cls(p=p, **{name: getattr(fact, name) for name in cls.model_fields if name != "p"})

    @classmethod
    def of_span(cls, chunk: Chunk, start: int, end: int, p: float) -> Self:
        place = {name: getattr(chunk, name) for name in ("document", "header_path", "page", "valid_at")}
        return cls(quote=chunk.content[start:end], chunk=chunk.uuid, start=start, end=end, p=p, **place)

    def overlaps(self, other: "Quote | Fact") -> bool:
        return self.chunk == other.chunk and self.start < other.end and other.start < self.end


class EntityAnswer(Schema):
    """An entity, and the paths to it: each a list of facts, in order from the entity asked about."""

    name: str
    p: Probability
    paths: list[list[Fact]]


class Answer(Schema):
    """Printing it gives the text that `chunk-kg ask` shows.

    `evidence` holds every supporting quote and is empty without `has_evidence`. `causes` are the links behind
    a "why", `summary` is the LLM's text, and `note` says why there is no answer or what was left out.
    """

    question: str
    has_evidence: bool = False
    p_evidence: Probability = 0.0
    answers: list[EntityAnswer] = Field(default_factory=list)
    evidence: list[Quote] = Field(default_factory=list)
    causes: list[Causation] = Field(default_factory=list)
    summary: str | None = None
    note: str | None = None

    def __str__(self) -> str:
        from chunk_kg.answer.rendering import render_answer

        return render_answer(self)
