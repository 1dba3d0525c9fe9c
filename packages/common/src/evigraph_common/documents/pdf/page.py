"""What is printed on a page. Places are in points: x runs with the text, and y grows from line to line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    fixed_pitch: bool = False


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    style: Style
    order: int
    """When the file draws it, among the words of its page."""
    attached: bool = False
    """No space parts it from the word drawn before it."""
    host: "Word | None" = None
    """The word on the baseline that it is set against, if it is raised or lowered."""
    is_mark: bool = False
    """Raised to point to a note."""


class Rule(NamedTuple):
    """A straight line, or the edge of a shaded band, that lies at `place` and runs from `start` to `end`."""

    place: float
    start: float
    end: float


@dataclass(slots=True)
class Sheet:
    """The words of one page that run in one direction, turned so that they are upright."""

    page: int
    words: list[Word]
    top: float
    bottom: float
    horizontal_rules: Sequence[Rule] = ()
    """From the top down."""
    vertical_rules: Sequence[Rule] = ()
    is_main: bool = True
    """False for what stands sideways to most of the page, such as a stamp or the label of an axis."""
