"""Finding entities by name, whatever the case, accents and punctuation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from evigraph_common.text.names import ACCENTS

_WORD = re.compile(rf"(?:[^\W_]|{ACCENTS})+")
_NUMBERS_AND_INITIALS = re.compile(r"\d+|\b\w\b")
_LONGEST_NAME_IN_WORDS = 20
_CLOSE_SPELLING = 80
_LETTERS_FOR_SLIPS = (5, 12)  # The shortest names in which one slip, and two, are forgiven.


class NameMatch(NamedTuple):
    """A place in a text that spells an entity's name, exactly or not."""

    entity: int
    start: int
    end: int
    exact: bool


def _keys(names: pl.Series) -> pl.Series:
    plain = names.str.normalize("NFKD").str.replace_all(ACCENTS, "").str.to_lowercase()
    return plain.str.replace_all(r"[^\p{L}\p{M}\p{N}]+", " ").str.strip_chars()


def _slips_forgiven(first: str, second: str) -> int:
    if _NUMBERS_AND_INITIALS.findall(first) != _NUMBERS_AND_INITIALS.findall(second):
        return 0
    letters = len(max(first, second, key=len).removeprefix("the "))
    return sum(letters >= least for least in _LETTERS_FOR_SLIPS)


class SpellingIndex:
    """A KB's names, sorted by their spelling without case, accents and punctuation."""

    def __init__(self, names: pl.Series) -> None:
        self.names = names
        keys = _keys(names)
        order = keys.arg_sort()
        self._keys, self._entities = keys.gather(order), order.to_numpy()

    def matches(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """Each `(position in texts, entity)` whose spellings agree."""
        keys = _keys(pl.Series(texts, dtype=pl.String))
        starts = self._keys.search_sorted(keys, side="left").to_numpy()
        ends = self._keys.search_sorted(keys, side="right").to_numpy()
        return [
            (at, entity)
            for at in np.flatnonzero(ends > starts).tolist()
            for entity in sorted(self._entities[starts[at] : ends[at]].tolist())
        ]

    def named(self, name: str) -> list[int]:
        """The entities with just this name or, if there is none, with this name spelled another way."""
        alike = [entity for _, entity in self.matches([name])]
        exact = [entity for entity in alike if self.names[entity] == name]
        return exact or (alike if _WORD.search(name) else [])

    def mentions(self, text: str) -> list[NameMatch]:
        """Every run of words in `text` that names an entity."""
        words = [word.span() for word in _WORD.finditer(text)]
        spans = [
            (start, end)
            for first, (start, _) in enumerate(words)
            for _, end in words[first : first + _LONGEST_NAME_IN_WORDS]
        ]
        found = []
        for at, entity in self.matches([text[start:end] for start, end in spans]):
            (start, end), name = spans[at], self.names[entity]
            # A name may begin or end with punctuation, which the run of words leaves out.
            whole = text.find(name, max(end - len(name), 0), start + len(name))
            if whole >= 0:
                start, end = whole, whole + len(name)
            found.append(NameMatch(entity, start, end, exact=whole >= 0))
        return found

    def containing(self, part: str, most: int) -> list[int]:
        """Entities whose names hold these words in a row."""
        key = _keys(pl.Series([part])).item()
        places = self._keys.str.contains(rf"(^| ){key}( |$)").arg_true()
        found: list[int] = self._entities[places.head(most).to_numpy()].tolist()
        return found

    def beginning_with(self, letters: str, most: int) -> list[int]:
        """Entities whose names begin so, or none if there are more than `most`."""
        start, end = self._range_of(_keys(pl.Series([letters])).item())
        return self._entities[start:end].tolist() if end - start <= most else []

    def within_a_slip(self, name: str) -> list[int]:
        """The entities nearest to a mistyped name. Its first letter and its digits must be right."""
        key = _keys(pl.Series([name])).item()
        start, end = self._range_of(key[:1])
        keys = self._keys[start:end].to_list()
        close = process.extract(key, keys, scorer=OSA.distance, score_cutoff=2, limit=20)
        near = [(slips, start + at) for other, slips, at in close if slips <= _slips_forgiven(key, other)]
        return [int(self._entities[at]) for slips, at in near if slips == near[0][0]]

    def _range_of(self, prefix: str) -> tuple[int, int]:
        start, end = self._keys.search_sorted(pl.Series([prefix, prefix + "\U0010ffff"]))
        return start, end

    def close_to(self, name: str) -> list[str]:
        close = process.extract(
            name, self.names.to_list(), scorer=fuzz.ratio, limit=3, score_cutoff=_CLOSE_SPELLING
        )
        return [spelling for spelling, _, _ in close]
