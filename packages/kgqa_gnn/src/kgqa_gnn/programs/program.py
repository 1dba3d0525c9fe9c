"""A program: a tree of parts that each give a set of nodes, and an ending that answers from the last."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.programs.reading.cues import Cue
from kgqa_gnn.programs.reading.matches import Anchor, Noun
from kgqa_gnn.programs.reading.mentions import Mention
from kgqa_gnn.programs.schema.values import Sort

Operation = Literal["entity", "class", "flag", "hop", "and", "or", "minus", "compare", "extreme"]
Ending = Literal["set", "count", "sum", "mean", "whether"]

NO_NODES: Ints = np.zeros(0, dtype=np.int64)


class Link(NamedTuple):
    """A step, with the words for its relation and for what it leads to. `gain` is what they are worth."""

    step: int
    anchor: Anchor | None
    noun: Noun | None
    kinds: int
    sort: Sort
    words: int
    gain: float

    @property
    def doubt(self) -> float:
        """1 for a step that no word stands for, and 0 for one that is named."""
        return 1 - self.anchor.strength if self.anchor else 1.0


class Measure(NamedTuple):
    """A number for each member of a set.

    It is the member itself (`own`), its `value` along `link`, the `count` of its neighbours along `via`
    and perhaps `link`, or the `sum` or `mean` of those neighbours' values.
    """

    how: Literal["own", "value", "count", "sum", "mean"]
    link: Link | None = None
    via: Link | None = None
    words: int = 0
    gain: float = 0.0


@dataclass(eq=False, slots=True)
class Part:
    """An operation on the sets of its inputs. One that lacks an input starts from all that it applies to.

    Attributes:
        words: The question's words that it and its inputs account for.
        head: Those of them that name its result.
        score: The worth of those words, less the cost of the steps.
        guesses: How many of its hops no word stands for.
        excluded: A part whose nodes a hop leaves out, so that nobody is their own colleague.
        nodes: Its result, sorted, once it has run.
    """

    operation: Operation
    inputs: tuple["Part", ...]
    words: int
    head: int
    score: float
    kinds: int
    sort: Sort = "thing"
    guesses: int = 0
    mention: Mention | None = None
    noun: Noun | None = None
    link: Link | None = None
    cue: Cue | None = None
    measure: Measure | None = None
    excluded: "Part | None" = None
    nodes: Ints = field(default_factory=lambda: NO_NODES)
    ran: bool = False

    def walk(self) -> Iterator["Part"]:
        """Every part of the tree, inputs first."""
        for part in self.inputs:
            yield from part.walk()
        yield self

    def links(self) -> list[Link]:
        """The steps that this part itself takes."""
        found = (self.measure.via, self.measure.link) if self.measure else (self.link,)
        return [link for link in found if link]

    def all_links(self) -> list[Link]:
        """The steps of the whole tree, inputs first."""
        return [link for part in self.walk() for link in part.links()]

    def matches(self) -> list[Anchor | Noun]:
        """The anchors and nouns that this part itself claims."""
        found = [match for link in self.links() for match in (link.anchor, link.noun)]
        return [match for match in (*found, self.noun) if match]


class Program(NamedTuple):
    """`words` and `score` include the ending's. `value` is the answer where that is no set."""

    part: Part
    ending: Ending
    words: int
    score: float
    value: str | None = None

    @property
    def result(self) -> str | bytes:
        """Equal for programs that give the same answer."""
        return self.part.nodes.tobytes() if self.value is None else self.value

    @property
    def relations(self) -> set[int]:
        return {link.step // 2 for link in self.part.all_links()}
