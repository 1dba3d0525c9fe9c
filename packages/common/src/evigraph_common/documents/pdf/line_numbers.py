"""The numbers that court papers, bills and manuscripts print beside every line."""

from itertools import pairwise

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Word

_FEWEST = 12


def without_line_numbers(rows: list[Line]) -> list[Line]:
    """A page's rows without such numbers. Unlike those of a list or a table, they fall inside sentences."""
    found: list[Word] = []
    for row in rows:
        first, last = row.words[0], row.words[-1]
        outer = [first] if first is last else [first, last]
        found += filter(_is_number, outer)
    numbers: set[int] = set()
    for anchor in found[:4] + found[-4:] if len(found) >= _FEWEST else ():
        column = [word for word in found if abs(word.right - anchor.right) < 1.5 * anchor.style.size]
        if _count_up(column):
            numbers.update(map(id, column))
    if not numbers:
        return rows
    kept = [row.with_words([word for word in row.words if id(word) not in numbers]) for row in rows]
    kept = [row for row in kept if row.words]
    in_mid_sentence = sum(row.starts_in_lower_case and len(row.words) > 4 for row in kept)
    return kept if in_mid_sentence > len(kept) / 6 else rows


def _is_number(word: Word) -> bool:
    return word.text.isdecimal() and len(word.text) <= 5


def _count_up(words: list[Word]) -> bool:
    steps = [int(after.text) - int(before.text) for before, after in pairwise(words)]
    return len(words) >= _FEWEST and all(step == 1 for step in steps)
