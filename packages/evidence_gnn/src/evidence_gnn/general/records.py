"""What the general model takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

Place = TypeVar("Place")


class Passage(NamedTuple):
    """A paragraph that may hold evidence.

    Attributes:
        text: The paragraph.
        heading: The headings above it.
        document: The name of its document.
    """

    text: str
    heading: str = ""
    document: str = ""

    def in_context(self, part: str | None = None) -> str:
        """Put the text under its heading, as the cross-encoder reads it.

        Args:
            part: A sentence to use in place of the whole text.

        Returns:
            The heading, if there is one, and the text on the next line.
        """
        text = self.text if part is None else part
        return f"{self.heading}\n{text}" if self.heading else text


class Query(NamedTuple):
    """`passages` come from a first stage, best first."""

    criterion: str
    passages: Sequence[Passage]


class Sentence(NamedTuple):
    """It stands at `start:end` of the text of the passage at position `passage`."""

    passage: int
    start: int
    end: int


@dataclass(frozen=True)
class Judgement(Generic[Place]):
    """What the general model says about one query.

    Attributes:
        p_evidence: The probability that there is any evidence.
        ranking: The candidate sentences, best first.
        p: For each of `ranking`, the probability that it is evidence.
        chosen: The head of `ranking` that is worth reading; empty where there is no evidence.
    """

    p_evidence: float
    ranking: list[Place]
    p: list[float]
    chosen: list[Place]

    @property
    def has_evidence(self) -> bool:
        """Whether any sentence was chosen."""
        return bool(self.chosen)
