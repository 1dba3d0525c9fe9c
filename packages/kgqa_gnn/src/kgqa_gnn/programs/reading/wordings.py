"""The ways in which the ranker's training questions said the same thing, as a memory for new KBs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evigraph_common.schemas import Schema
from kgqa_gnn.programs.reading.english import BE, FUNCTION_WORDS, PREPOSITIONS, content_words, root
from kgqa_gnn.programs.schema.values import Sort

Roots = tuple[str, ...]


class Synonyms(Schema):
    """Wordings of one relation, by the end that does or is what they say, and nouns for both ends."""

    sort: Sort
    of_head: tuple[str, ...]
    of_tail: tuple[str, ...]
    head_nouns: tuple[str, ...]
    tail_nouns: tuple[str, ...] = ()

    def phrases(self) -> list[tuple[str, bool]]:
        """Each wording, and whether it is the tail's."""
        return [(phrase, False) for phrase in self.of_head] + [(phrase, True) for phrase in self.of_tail]


class Usage(NamedTuple):
    """One wording in one group of synonyms. `particle` is the preposition that ends it."""

    group: int
    of_tail: bool
    particle: str


def roots_of(name: str) -> Roots:
    return tuple(root(word) for word in content_words(name) if word not in FUNCTION_WORDS)


class Wordings:
    """Groups of synonyms, found by the roots of their words."""

    def __init__(self, groups: Sequence[Synonyms]) -> None:
        self.groups = groups
        self._usages: dict[Roots, list[Usage]] = defaultdict(list)
        self.particles: list[set[str]] = [set() for _ in groups]
        self.noun_synonyms: dict[str, set[str]] = defaultdict(set)
        for at, group in enumerate(groups):
            for phrase, of_tail in group.phrases():
                *rest, last = phrase.split()
                particle = last if rest and last in PREPOSITIONS else ""
                self._usages[roots_of(phrase)].append(Usage(at, of_tail, particle))
                if particle:
                    self.particles[at].add(particle)
            for nouns in (group.head_nouns, group.tail_nouns):
                for noun in nouns:
                    self.noun_synonyms[root(noun)] |= set(map(root, nouns))

    def usages(self, roots: Roots) -> list[Usage]:
        return self._usages.get(roots, []) if roots else []

    def of_relation(self, name: str, sort: Sort) -> Iterator[tuple[Usage, float]]:
        """The groups that hold a relation's name or, less surely, a part of it: `annual salary`."""
        roots, words = roots_of(name), [word for word in name.split() if word not in BE]
        particle = words[-1] if words and words[-1] in PREPOSITIONS - {"by", "of"} else ""
        pairs = [roots[at : at + 2] for at in range(len(roots) - 1)]
        singles: list[Roots] = [(word,) for word in roots]
        for parts, trust in (([roots], 1.0), (pairs, 0.9), (singles, 0.8)):
            usages = [usage for part in parts for usage in self.usages(part)]
            if found := [usage for usage in usages if self.groups[usage.group].sort == sort]:
                with_particle = [usage for usage in found if usage.particle == particle]
                yield from ((usage, trust) for usage in with_particle or found)
                return
