"""Every move, as the search asks for them."""

from collections.abc import Iterator

from kgqa_gnn.programs.moves.hops import Hops
from kgqa_gnn.programs.moves.joins import Joins
from kgqa_gnn.programs.moves.links import MOST_GUESSES, Links
from kgqa_gnn.programs.moves.selections import Selections
from kgqa_gnn.programs.moves.starts import Starts
from kgqa_gnn.programs.program import Part
from kgqa_gnn.programs.reading.question import ReadQuestion


class Proposer:
    """Proposes the first parts of a question's programs, and the parts that build on others."""

    def __init__(self, question: ReadQuestion) -> None:
        links = Links(question)
        self._starts = Starts(question, links)
        self._hops = Hops(question, links)
        self._joins = Joins(question, self._starts.entities)
        self._selections = Selections(question, links)

    def first(self) -> Iterator[Part]:
        return self._starts.all()

    def after(self, part: Part) -> Iterator[Part]:
        """The parts whose only input is `part`, or that pair it with a copy on another name."""
        starts_from_everything = part.operation == "hop" and not part.inputs
        if starts_from_everything and part.link and self._starts.only_says_it_exists(part.link):
            return
        yield from self._hops.after(part)
        yield from self._joins.with_second_name(part)
        yield from self._selections.after(part)

    def between(self, first: Part, second: Part) -> Iterator[Part]:
        """The parts with these two inputs, which share no word."""
        if first.sort == second.sort == "thing" and first.guesses + second.guesses <= MOST_GUESSES + 1:
            yield from self._selections.between(first, second)
            yield from self._joins.between(first, second)
