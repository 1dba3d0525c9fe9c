"""Firms that only their legal forms tell apart, such as "Velmar Asia LLC" and "Velmar Asia Limited"."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from chunk_kg.resolution.keys import core_words, name_form, name_key


def find_namesakes(spellings: Iterable[str]) -> set[tuple[str, str]]:
    """The pairs among one passage's names that have one key and two legal forms, each in the order given.

    Two documents may give one firm different forms, by a slip or because it changed. One passage hardly does.
    """
    by_key = defaultdict(list)
    for spelling in dict.fromkeys(spellings):
        by_key[name_key(spelling)].append(spelling)

    namesakes = set()
    for alike in by_key.values():
        for first, second in combinations(alike, 2):
            shorter, longer = sorted((_legal_form(first), _legal_form(second)), key=len)
            if not _may_abbreviate(shorter, longer):
                namesakes.add((first, second))
    return namesakes


def _legal_form(name: str) -> str:
    """Its letters, in lower case; empty if the name has none."""
    core = name_form(" ".join(core_words(name)))
    return name_form(name).replace(core, "", 1)


def _may_abbreviate(short: str, long: str) -> bool:
    """Whether its letters stand in the other in their order, as those of "ltd" do in "limited"."""
    rest = iter(long)
    return all(letter in rest for letter in short)
