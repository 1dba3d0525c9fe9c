"""What the general model takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

Place = TypeVar("Place")


class Passage(NamedTuple):
    """A paragraph, with the headings above it and the name of its document."""

    text: str
    heading: str = ""
    document: str = ""

    def in_context(self, part: str | None = None) -> str:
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
    """`ranking` holds the candidates, best first, and `p` their probabilities of being evidence.

    `chosen` is the head of `ranking` that is worth reading, and is empty where there is no evidence.
    """

    p_evidence: float
    ranking: list[Place]
    p: list[float]
    chosen: list[Place]

    @property
    def has_evidence(self) -> bool:
        return bool(self.chosen)
