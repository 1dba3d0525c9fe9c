"""A possible short answer, with the sentences that lead to it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from chunk_kg.answer.text.excerpts import Sentence

Method = Literal["span", "sentence", "chain", "hops", "cell", "comparison", "choice", "verdict"]
"""A span of one chunk, of one sentence read alone, of several chunks read together, or at the end of single
steps; a table's cell; two values compared; one of two things that the question names; yes or no."""

OF_ONE_SENTENCE = ("span", "sentence")


class Step(NamedTuple):
    """One hop's sentence. `link` is the name that leads here from the hop before."""

    sentence: Sentence
    link: str | None = None


@dataclass(frozen=True)
class Proposal:
    """`margin` is the log odds against "no answer" and `share` the probability against other answers.

    Over several steps, both are those of the weakest.
    """

    text: str
    method: Method
    steps: tuple[Step, ...]
    margin: float
    share: float
    unit: str | None = None
    p_entailed: float | None = None
    """That the sentence says the question with this answer filled in. None where that was not checked."""
    p_denied: float | None = None
    is_doubtful: bool = False
    """Whether it failed a check that is none of the gate's features. Its quotes are then shown alone."""
