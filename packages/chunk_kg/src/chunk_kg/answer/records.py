"""What `ask` returns."""

from pydantic import Field

from chunk_kg.answer.evidence import EntityAnswer, Quote
from chunk_kg.answer.rendering import evidence_lines, one_line
from chunk_kg.records.results import Causation
from evigraph_common.cli import printable
from evigraph_common.schemas import Probability, Schema

_CLOSE_P = 0.15


class Answer(Schema):
    """What the documents say to a question. Printing it gives the text that `chunk-kg ask` shows.

    Attributes:
        question: The question, on one line.
        answer: The short answer: words of a quote, a table's cell, yes or no, one side of a comparison, or
            the names in `answers`. None where there are only quotes, or nothing.
        unit: The unit of a cell, such as "in millions", where its table states one.
        has_evidence: Whether the documents answer it.
        p_evidence: The probability that they do.
        answers: The entities asked for. Only typed facts give these; an answer from text leaves it empty.
        evidence: Every supporting quote; empty without `has_evidence`.
        causes: For a "why", the links of cause and effect that lead to the quotes.
        summary: The LLM's text.
        note: Why there is no answer, or what was left out.
    """

    question: str
    answer: str | None = None
    unit: str | None = None
    has_evidence: bool = False
    p_evidence: Probability = 0.0
    answers: list[EntityAnswer] = Field(default_factory=list)
    evidence: list[Quote] = Field(default_factory=list)
    causes: list[Causation] = Field(default_factory=list)
    summary: str | None = None
    note: str | None = None

    def __str__(self) -> str:
        if not self.has_evidence:
            close = f"Some sentences come close (p {self.p_evidence:.2f}); a lower --threshold shows them."
            parts = ["The documents do not say.", self.note, close if self.p_evidence >= _CLOSE_P else None]
            return printable(" ".join(filter(None, parts)))
        short = self.answer or "; ".join(entity.name for entity in self.answers)
        unit = f" ({self.unit})" if self.unit else ""
        causes = dict.fromkeys(
            f"Cause{' (inferred)' * link.inferred}: {one_line(link.cause.quote)}" for link in self.causes
        )
        blocks = [
            short and f"{'Answers' if len(self.answers) > 1 else 'Answer'}: {short}{unit}",
            self.summary,
            "\n".join(causes),
            "\n".join(evidence_lines(self.answers, self.evidence)),
            self.note,
        ]
        return printable("\n\n".join(filter(None, blocks)))
