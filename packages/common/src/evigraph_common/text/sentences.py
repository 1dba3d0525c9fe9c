"""Sentence boundaries as offsets, so that every sentence is an exact slice of its text."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

_MARKER = r"(?:[-*+•◦▪‣·]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivx]{2,5})[.)]|\d{1,3}(?:\.\d{1,3})+)"
LIST_MARKER = re.compile(rf"[ \t]*{_MARKER}[ \t]+")
"""A bullet or a number that opens a list item: `-`, `2.`, `(a)`, `iv)`, `3.1`."""

_BLOCK_BREAK = re.compile(
    r"\n[^\S\n]*\n"
    r"|\n(?=[ \t]*(?:[-*+•◦▪‣]|\(\w{1,4}\)|\d{1,2}[.)])[ \t])"
    # A wrapped line may start with "3.5" or "J.", so these count as markers only after punctuation.
    rf"|(?<=[.:;!?])[^\S\n]?\n(?={LIST_MARKER.pattern})"
)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each sentence or list item, without the white space around it.

    No sentence crosses a blank line. A single line break is taken for wrapping, unless a list item follows.
    """
    spans = []
    for start, end in _blocks(text):
        marker = LIST_MARKER.match(text, start, end)
        body = marker.end() if marker else start
        # Shown a marker, the splitter would take the whole item for one sentence.
        boundaries = get_sentence_boundaries("en", text[body:end].replace("\n", " "))
        starts = (body + boundary["start_index"] for boundary in boundaries[1:])
        # The splitter knows "Mr." and not "Ms.".
        cuts = [start, *(at for at in starts if not text[max(0, at - 5) : at].rstrip().endswith("Ms.")), end]
        for left, right in pairwise(cuts):
            piece = text[left:right]
            if stripped := piece.strip():
                first = left + len(piece) - len(piece.lstrip())
                spans.append((first, first + len(stripped)))
    return spans


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for gap in _BLOCK_BREAK.finditer(text):
        yield start, gap.start()
        start = gap.end()
    yield start, len(text)
