"""The parts of an answer: quotes, and entities with their paths."""

import datetime as dt
from typing import Self

from chunk_kg.records.results import Chunk, Fact
from evigraph_common.schemas import Probability, Schema


class Quote(Schema):
    """Words of a document that support an answer.

    Attributes:
        quote: The text at `start:end` of the chunk's content.
        document: The name of its document.
        header_path: The headings above it, joined by " > ".
        chunk: The id of its chunk.
        start: The offset of its first character in the chunk's content.
        end: The offset past its last.
        p: The probability that it is evidence.
        page: Its page, where the document has pages.
        valid_at: Its document's date.
        hop: Its place in the chain of quotes that leads to the answer, counted from 1.
        link: The name that leads to it from the hop before.
        lead: What stands above it and gives it its meaning: a table's caption, unit and header rows, or a
            list's lead-in.
    """

    quote: str
    document: str
    header_path: str
    chunk: str
    start: int
    end: int
    p: Probability
    page: int | None
    valid_at: dt.date | None
    hop: int = 1
    link: str | None = None
    lead: str | None = None

    @classmethod
    def of_fact(cls, fact: Fact, p: float) -> Self:
        """Take the quote of a fact.

        Args:
            fact: A stored fact.
            p: The probability that it is evidence.

        Returns:
            The fact's words and their place.
        """
        return cls(p=p, **fact.model_dump(include=set(cls.model_fields)))

    @classmethod
    def of_span(cls, chunk: Chunk, start: int, end: int, p: float) -> Self:
        """Quote a part of a chunk.

        Args:
            chunk: A stored chunk.
            start: The offset of the first character in its content.
            end: The offset past the last.
            p: The probability that it is evidence.

        Returns:
            Those words and their place.
        """
        place = {name: getattr(chunk, name) for name in ("document", "header_path", "page", "valid_at")}
        return cls(quote=chunk.content[start:end], chunk=chunk.uuid, start=start, end=end, p=p, **place)

    def overlaps(self, other: "Quote | Fact") -> bool:
        """Compare the places of two quotes.

        Args:
            other: A quote or a fact.

        Returns:
            Whether they share a character of one chunk.
        """
        return self.chunk == other.chunk and self.start < other.end and other.start < self.end


class EntityAnswer(Schema):
    """An entity that answers the question.

    Attributes:
        name: The entity's name.
        p: The probability that it is an answer.
        paths: The ways to it, each a list of facts in order from the entity asked about.
    """

    name: str
    p: Probability
    paths: list[list[Fact]]
