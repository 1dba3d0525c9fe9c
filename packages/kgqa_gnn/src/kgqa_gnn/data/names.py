"""Finding entities by name, whatever the case, accents and punctuation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from evigraph_common.text.names import ACCENTS

_WORD = re.compile(rf"(?:[^\W_]|{ACCENTS})+")
_LONGEST_NAME_IN_WORDS = 20
_CLOSE_SPELLING = 80


class NameMatch(NamedTuple):
    """A place in a text that spells an entity's name, exactly or not."""

    entity: int
    start: int
    end: int
    exact: bool


def _keys(names: pl.Series) -> pl.Series:
    plain = names.str.normalize("NFKD").str.replace_all(ACCENTS, "").str.to_lowercase()
    return plain.str.replace_all(r"[^\p{L}\p{M}\p{N}]+", " ").str.strip_chars()


class SpellingIndex:
    """A KB's names, sorted by their spelling without case, accents and punctuation."""

    def __init__(self, names: pl.Series) -> None:
        self._names = names
        keys = _keys(names)
        order = keys.arg_sort()
        self._keys, self._entities = keys.gather(order), order.to_numpy()

    def _matches(self, texts: Sequence[str]) -> list[tuple[int, int]]:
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
        alike = [entity for _, entity in self._matches([name])]
        exact = [entity for entity in alike if self._names[entity] == name]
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
        for at, entity in self._matches([text[start:end] for start, end in spans]):
            (start, end), name = spans[at], self._names[entity]
            # A name may begin or end with punctuation, which the run of words leaves out.
            whole = text.find(name, max(end - len(name), 0), start + len(name))
            if whole >= 0:
                start, end = whole, whole + len(name)
            found.append(NameMatch(entity, start, end, exact=whole >= 0))
        return found

    def close_to(self, name: str) -> list[str]:
        close = process.extract(
            name, self._names.to_list(), scorer=fuzz.ratio, limit=3, score_cutoff=_CLOSE_SPELLING
        )
        return [spelling for spelling, _, _ in close]
