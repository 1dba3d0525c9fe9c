"""Finding a quote on a PDF's page.

The stored text has other spaces, hyphens and cell borders than the page's text layer, and may have another
order. So only letters and digits are compared, in the longest runs of words that the page has.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from rapidfuzz import fuzz

from chunk_kg.server.schemas import Box

_CONTEXT_LETTERS = 80
_GRID = 10_000  # PDFium maps a page to whole pixels.
_MOST_SKIPPED = 4  # Spaces and signs between two letters of one mark.


def letters_of(text: str) -> str:
    """Letters and digits alone, with ligatures and accents taken apart."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def page_letters(layer: Any) -> tuple[str, list[int]]:
    """The letters of a text layer, and the index of the character that each comes from."""
    letters, indices = [], []
    for index in range(layer.count_chars()):
        code = raw.FPDFText_GetUnicode(layer, index)
        for letter in letters_of(chr(code)) if code <= 0x10FFFF else "":
            letters.append(letter)
            indices.append(index)
    return "".join(letters), indices


def find_boxes(page: Any, text: str, start: int, end: int) -> list[Box]:
    """The boxes around `start:end` of a page's stored `text`; none unless the page has its every word."""
    with closing(page.get_textpage()) as layer:
        letters, indices = page_letters(layer)
        places = _find_letters(letters, text, start, end)
        rectangles = []
        for first, last in _stretches([indices[place] for place in places]):
            count = layer.count_rects(first, last - first + 1)
            rectangles += [layer.get_rect(number) for number in range(count)]
    return [_as_box(page, *rectangle) for rectangle in rectangles]


def _find_letters(letters: str, text: str, start: int, end: int) -> list[int]:
    words = [word for word in map(letters_of, re.split(r"\s+|-", text[start:end])) if word]
    before, after = letters_of(text[:start]), letters_of(text[end:])
    places: list[int] = []
    while words:
        run = ""
        while words and run + words[0] in letters:
            run += words.pop(0)
        if not run:
            return []
        at = _likeliest_place(letters, run, before, "".join(words) + after)
        places += range(at, at + len(run))
        before += run
    return places


def _likeliest_place(letters: str, run: str, before: str, after: str) -> int:
    """A page may have the same words twice, as two tables have a row "Total". What surrounds them decides."""

    def likeness(at: int) -> float:
        own_before, own_after = letters[:at][-_CONTEXT_LETTERS:], letters[at + len(run) :][:_CONTEXT_LETTERS]
        return fuzz.ratio(own_before, before[-_CONTEXT_LETTERS:]) + fuzz.ratio(
            own_after, after[:_CONTEXT_LETTERS]
        )

    return max((found.start() for found in re.finditer(f"(?={re.escape(run)})", letters)), key=likeness)


def _stretches(indices: list[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of neighbouring characters."""
    ordered = sorted(set(indices))
    first = 0
    for at, index in enumerate(ordered):
        if at + 1 == len(ordered) or ordered[at + 1] - index > _MOST_SKIPPED + 1:
            yield ordered[first], index
            first = at + 1


def _as_box(page: Any, left: float, bottom: float, right: float, top: float) -> Box:
    """The page may be turned or cropped, so its own coordinates are not those of its picture."""
    view = pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
    xs, ys = zip(view.to_bitmap(left, bottom), view.to_bitmap(right, top), strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    return Box(left=min(xs) / _GRID, top=min(ys) / _GRID, width=width / _GRID, height=height / _GRID)
