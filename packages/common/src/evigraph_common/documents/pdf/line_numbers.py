"""The numbers that court papers, bills and manuscripts print beside every line."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Word

_FEWEST = 12


def without_line_numbers(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Each page's rows without such numbers. One page of prose shows where they stand on all."""
    places = {_place(word, shift) for rows in pages for word in _line_numbers(rows) for shift in (-1, 0, 1)}
    if not places:
        return list(pages)
    return [
        _without(rows, [word for word in _outer_numbers(rows) if _place(word) in places]) for rows in pages
    ]


def _place(word: Word, shift: int = 0) -> tuple[int, float]:
    return round(word.right) + shift, word.style.size


def _outer_numbers(rows: list[Line]) -> Iterator[Word]:
    for row in rows:
        for word in (row.words[0], *row.words[1:][-1:]):
            if word.text.isdecimal() and len(word.text) <= 5:
                yield word


def _line_numbers(rows: list[Line]) -> list[Word]:
    """Numbers that count up beside a page's lines and, unlike a table's, cut into sentences."""
    outer = list(_outer_numbers(rows))
    numbers = []
    for anchor in outer[:4] + outer[-4:]:
        column = [word for word in outer if abs(word.right - anchor.right) < anchor.style.size]
        counted = [after for before, after in pairwise(column) if int(after.text) == int(before.text) + 1]
        if len(counted) >= max(_FEWEST, 0.8 * len(column)):
            numbers += counted
    kept = _without(rows, numbers) if numbers else []
    in_mid_sentence = sum(row.starts_in_lower_case and len(row.phrases[0].words) > 4 for row in kept)
    return numbers if in_mid_sentence > len(kept) / 6 else []


def _without(rows: list[Line], words: list[Word]) -> list[Line]:
    left_out = set(map(id, words))
    kept = [row.with_words([word for word in row.words if id(word) not in left_out]) for row in rows]
    return [row for row in kept if row.words]
