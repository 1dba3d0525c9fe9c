"""The domains of worlds.txt. Its lines are:

    world NAME
    noun/other noun: COUNT STYLE       a class. STYLE is a kind of name or a list; `=` marks modifiers
    head > tail: PHRASES | PHRASES     a relation to one tail (`>>` several, `<>` mutual), with the phrases
                                       whose subject is the head, and then those whose subject is the tail
    head >> tail via middle: ...       a chain of two relations that people speak of as one
    head # LOW-HIGH: PHRASES           a number (`@` a year or a day, `$` a text)
    head ? adjective                   true or false

A phrase is a verb, `=noun`, `#unit`, `~adjective/opposite`, or `+verb` for what its units do.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from kgqa_gnn.programs.reading.wordings import Synonyms

_RELATION = re.compile(r"(\w+) (>>|<>|>|#|@|\$|\?) ([^:]+)(?:: ?(.*))?")
_SORTS = {"#": "number", "@": "date", "?": "flag"}


@dataclass(frozen=True)
class Class:
    nouns: tuple[str, ...]
    count: int
    style: str

    @property
    def modifies(self) -> bool:
        """Whether its members can stand before a noun, as in "Italian dishes"."""
        return self.style.startswith("=")


@dataclass(frozen=True, eq=False)
class Relation:
    head: Class
    mark: str
    tail: Class | None
    values: str
    of_head: tuple[str, ...]
    of_tail: tuple[str, ...]
    # For a chain: its relations, and whether each runs backward.
    parts: tuple[tuple["Relation", bool], ...] = ()

    @property
    def sort(self) -> str:
        return _SORTS.get(self.mark, "thing")

    def phrases(self, mark: str, of_tail: bool = False) -> list[str]:
        """Those with this mark, without it. The empty mark gives the verbs."""
        found = self.of_tail if of_tail else self.of_head
        return [p.removeprefix(mark) for p in found if (p[0] == mark if mark else p[0].isalpha())]

    def synonyms(self) -> Synonyms:
        def plain(phrases: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(p.lstrip("=#+") for p in phrases if not p.startswith("~")))

        # A value's phrases are all listed first, though its nouns name the tail.
        of_head, of_tail = (self.of_head, self.of_tail) if self.tail else ((), self.of_head)
        return Synonyms(
            sort=self.sort,
            of_head=plain(of_head),
            of_tail=plain(of_tail),
            head_nouns=self.head.nouns,
            tail_nouns=self.tail.nouns if self.tail else (),
        )


@dataclass
class World:
    name: str
    classes: dict[str, Class] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)

    def step(self, start: str, end: str) -> tuple[Relation, bool]:
        """The first relation between two classes, and whether it runs backward."""
        ends = {self.classes[start], self.classes[end]}
        relation = next(relation for relation in self.relations if {relation.head, relation.tail} == ends)
        return relation, relation.head != self.classes[start]


def read_worlds() -> list[World]:
    worlds: list[World] = []
    for line in Path(__file__).with_name("worlds.txt").read_text("utf-8").splitlines():
        if line.startswith("world "):
            worlds.append(World(line.removeprefix("world ")))
        elif match := _RELATION.fullmatch(line):
            head, mark, target, phrases = match.groups()
            classes = worlds[-1].classes
            first, _, second = (phrases or f"={target}").partition("|")
            of_head, of_tail = (
                tuple(filter(None, map(str.strip, part.split(",")))) for part in (first, second)
            )
            end, _, middle = target.partition(" via ")
            tail = classes[end] if ">" in mark else None
            parts = (worlds[-1].step(head, middle), worlds[-1].step(middle, end)) if middle else ()
            worlds[-1].relations.append(Relation(classes[head], mark, tail, target, of_head, of_tail, parts))
        elif line and not line.startswith("#"):
            nouns, count, style = re.fullmatch(r"(.+): (\d+) (.+)", line).groups()
            worlds[-1].classes[nouns.split("/")[0]] = Class(tuple(nouns.split("/")), int(count), style)
    return worlds
