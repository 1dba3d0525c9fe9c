"""Cutting prose between sentences, and lists and code between their items and lines."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from chunk_kg.records.documents import ChunkKind
from evigraph_common.documents import Block
from evigraph_common.text.sentences import split_sentences

Span = tuple[int, int]

TITLE_CHARACTERS = 60
"""An item this short, above other text, is its title, as in `(b) Termination for Cause.`"""

_FRAGMENT_CHARACTERS = 200
_SENTENCE_END = re.compile(r"[.!?…。][\"'”’)\]*_]*\Z")
_WORD = re.compile(r"\S+")


class Cut(NamedTuple):
    """A chunk before it has its headings and its page."""

    start: int
    end: int
    kind: ChunkKind
    lead: str = ""


def ends_sentence(text: str, start: int, end: int) -> bool:
    return _SENTENCE_END.search(text, start, end) is not None


def is_fragment(text: str, start: int, end: int) -> bool:
    """Whether the words are few and end no sentence, as in a form or a title."""
    return end - start < _FRAGMENT_CHARACTERS and not ends_sentence(text, start, end)


def cut_prose(text: str, blocks: Sequence[Block], kind: ChunkKind, most: int) -> Iterator[Cut]:
    """A paragraph each, or several for a long one. A fragment stays with what follows it."""
    held: Cut | None = None
    is_open = False
    for block in blocks:
        for start, end in cut_paragraph(text, block.start, block.end, most):
            if held and is_open and end - held.start <= most:
                held = held._replace(end=end)
            else:
                if held:
                    yield held
                held = Cut(start, end, kind)
            is_title = block.kind == "list_item" and block.end - block.start <= TITLE_CHARACTERS
            is_open = is_title or is_fragment(text, start, end)
    if held:
        yield held


def cut_paragraph(text: str, start: int, end: int, most: int) -> Iterator[Span]:
    """The paragraph or, if it is too long, pieces of whole sentences."""
    if end - start > most:
        yield from _pack(_sentences(text, start, end, most), end - start, most)
    elif text[start:end].strip():
        yield start, end


def cut_lines(text: str, blocks: Sequence[Block], kind: ChunkKind, most: int) -> Iterator[Cut]:
    """As few chunks as hold the blocks. Only a block that is too long is itself cut, between its lines."""
    units: list[Span] = []
    for block in blocks:
        if block.end - block.start <= most:
            units += cut_paragraph(text, block.start, block.end, most)
            continue
        for line in text_lines(text, block):
            units += cut_paragraph(text, *line, most)
    for start, end in _pack(units, blocks[-1].end - blocks[0].start, most):
        yield Cut(start, end, kind)


def text_lines(text: str, block: Block) -> Iterator[Span]:
    """The block's lines, with any white space that they have."""
    start = block.start
    for line in text[block.start : block.end].split("\n"):
        yield start, start + len(line)
        start += len(line) + 1


def even_size(length: int, most: int) -> float:
    """The size of each of the fewest equal pieces, so that no last one is left without its context."""
    return length / max(1, math.ceil(length / most))


def _pack(units: Iterable[Span], length: int, most: int) -> Iterator[Span]:
    target = even_size(length, most)
    held: Span | None = None
    for left, right in units:
        if held and (right - held[0] > most or held[1] - held[0] >= target):
            yield held
            held = None
        held = held[0] if held else left, right
    if held:
        yield held


def _sentences(text: str, start: int, end: int, most: int) -> Iterator[Span]:
    """Sentences or, within one that is too long, words."""
    for left, right in split_sentences(text[start:end]):
        if right - left <= most:
            yield start + left, start + right
            continue
        for word in _WORD.finditer(text, start + left, start + right):
            yield from ((at, min(at + most, word.end())) for at in range(word.start(), word.end(), most))
