"""Words of a question that stand for a relation, or for some kinds of entity."""

from typing import Literal, NamedTuple

import numpy as np

from kgqa_gnn.data.arrays import Floats
from kgqa_gnn.programs.bits import union

# The relation's whole name or a part of it, a known synonym, an adjective for its dimension, a word close to
# a synonym, a word like its name, or one that is like its name and known as something else.
Source = Literal["same", "part", "synonym", "degree", "near", "alike", "contrast"]

# Strengths run from 0 to 1, which is the very word.
WEAKEST = 0.12
CLEAR = 0.75
SYNONYM = 0.85
CONTRAST = 0.5  # What is left of a likeness where the word is known as something else.


class Anchor(NamedTuple):
    """Words that stand for a relation. A `converse` one reads it from the other end: "boss", `reports to`."""

    words: int
    strength: float
    source: Source
    converse: bool = False

    @property
    def is_literal(self) -> bool:
        return self.source in ("same", "part")

    @property
    def is_likeness(self) -> bool:
        return self.source in ("near", "alike", "contrast")

    def scaled(self, factor: float) -> "Anchor":
        return self._replace(strength=self.strength * factor)


class Noun(NamedTuple):
    """Words that stand for some kinds of entity. A `declared` one matches the name of a class."""

    words: int
    strength: float
    kinds: int
    declared: bool


def words_of(*matches: Anchor | Noun | None) -> int:
    return union(match.words for match in matches if match)


def strength_of(cosines: Floats) -> Floats:
    return np.clip((cosines - 0.25) / 0.5, 0, 0.9)
