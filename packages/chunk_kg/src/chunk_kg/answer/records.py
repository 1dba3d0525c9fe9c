"""What `ask` returns."""

from pydantic import Field

from chunk_kg.answer.evidence import EntityAnswer, Quote
from chunk_kg.answer.rendering import evidence_lines, one_line
from chunk_kg.records.results import Causation
from evigraph_common.cli import printable
from evigraph_common.schemas import Probability, Schema

_CLOSE_P = 0.15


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
        if not self.has_evidence:
            close = f"Some sentences come close (p {self.p_evidence:.2f}); a lower --threshold shows them."
            parts = ["The documents do not say.", self.note, close if self.p_evidence >= _CLOSE_P else None]
            return printable(" ".join(filter(None, parts)))
        names = "; ".join(entity.name for entity in self.answers)
        causes = dict.fromkeys(f"Cause: {one_line(link.cause.quote)}" for link in self.causes)
        blocks = [
            names and f"{'Answer' if len(self.answers) == 1 else 'Answers'}: {names}",
            self.summary,
            "\n".join(causes),
            "\n".join(evidence_lines(self.answers, self.evidence)),
            self.note,
        ]
        return printable("\n\n".join(filter(None, blocks)))
