"""The parts of an answer: quotes, and entities with their paths."""

import datetime as dt
from typing import Self

from chunk_kg.records.results import Chunk, Fact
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
