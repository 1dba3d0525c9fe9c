"""The names in a question, whether or not the graph knows them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chunk_kg.extract.chunk_names import find_mentions
from chunk_kg.graph.name_graph import NameGraph
from chunk_kg.resolution.keys import name_key
from chunk_kg.search.index import ChunkIndex
from chunk_kg.search.terms import WORD, stems, term_of

_MOST_LOWER_CASE_WORDS = 4
# Words in lower case pass for a name if it is one in this share of the chunks that hold them.
_LEAST_USE_AS_NAME = 0.5
_QUALIFIER = re.compile(r"\s?\([^()]{1,60}\)")


class AskedName(NamedTuple):
    """The name `key` stands at `start:end` of the question, with any qualifier such as "(1973 film)"."""

    key: str
    start: int
    end: int
    is_known: bool
    is_proper: bool
    """False for words such as "prices", which are only some chunk's heading."""


def find_asked_names(question: str, names: NameGraph, index: ChunkIndex) -> list[AskedName]:
    """In order, and without overlap. Known names go first, and of those the longest."""
    capitalised = {(mention.start, mention.end) for mention in find_mentions(question)}
    keys = {span: name_key(question[slice(*span)]) for span in (*capitalised, *_short_phrases(question))}
    subjects = {(span.start, span.end): span.key for span in names.subject_keys(question)}
    keys |= subjects
    counts = names.mention_counts(set(keys.values()))

    found = []
    for (start, end), key in keys.items():
        text, count = question[start:end], counts.get(key, 0)
        # The first word's capital says nothing.
        has_capital = not text[1:].islower() if start == 0 else not text.islower()
        is_run = has_capital and (start, end) in capitalised
        is_subject = (start, end) in subjects
        if not stems(text) and not (is_subject and has_capital):
            continue
        is_used = count > 0 and count >= _LEAST_USE_AS_NAME * _chunks_holding(text, index)
        if is_run or is_subject or is_used:
            is_proper = is_used or (has_capital and any(map(str.isupper, text)))
            found.append(AskedName(key, start, end, is_subject or count > 0, is_proper))

    asked = []
    for name in _without_overlap(question, found):
        key = names.key_of(question[name.start : name.end])
        asked.append(_with_qualifier(question, name._replace(key=key)))
    return asked


def _short_phrases(question: str) -> Iterator[tuple[int, int]]:
    words = list(WORD.finditer(question))
    for at, first in enumerate(words):
        for last in words[at : at + _MOST_LOWER_CASE_WORDS]:
            if term_of(first[0]) and term_of(last[0]):
                yield first.start(), last.end()


def _chunks_holding(text: str, index: ChunkIndex) -> int:
    """At most: the count of the rarest word."""
    return min(len(index.postings(index.column(term))[0]) for term in stems(text) or [""])


def _without_overlap(question: str, names: list[AskedName]) -> list[AskedName]:
    def is_part_of_unknown(name: AskedName) -> bool:
        """Knowing "Freight" is no reason to cut up "Norvik Freight". "Korhal and Oduya" is two names."""
        return any(
            not whole.is_known
            and whole.start <= name.start < name.end <= whole.end
            and len(stems(text := question[whole.start : whole.end])) == len(WORD.findall(text))
            and " " not in question[name.start : name.end]
            for whole in names
        )

    def claim(name: AskedName) -> tuple[bool, int, int]:
        return not name.is_known or is_part_of_unknown(name), name.start - name.end, name.start

    chosen: list[AskedName] = []
    taken: set[int] = set()
    for name in sorted(names, key=claim):
        if taken.isdisjoint(range(name.start, name.end)):
            chosen.append(name)
            taken.update(range(name.start, name.end))

    chosen.sort(key=lambda name: name.start)
    outside_qualifiers: list[AskedName] = []
    for name in chosen:
        if not outside_qualifiers or name.start >= _with_qualifier(question, outside_qualifiers[-1]).end:
            outside_qualifiers.append(name)
    return outside_qualifiers


def _with_qualifier(question: str, name: AskedName) -> AskedName:
    qualifier = _QUALIFIER.match(question, name.end)
    return name._replace(end=qualifier.end()) if qualifier and name.is_proper else name
