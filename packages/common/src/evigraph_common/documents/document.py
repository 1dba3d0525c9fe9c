"""A document as text, with the structure that its format shows."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

BLOCK_SEPARATOR = "\n\n"
CELL_SEPARATOR = " | "
BOLD_HEADING_LEVEL = 7
"""For a bold line that stands in for a heading: below the six levels that markup can name."""

_LONGEST_HEADING = 150
_WORDS_OF_A_SENTENCE = 9


class Block(NamedTuple):
    """A paragraph, list item, table or heading, at `start:end` of the document's text."""

    start: int
    end: int
    heading_level: int = 0
    heading: str = ""
    """A heading's words, without markup."""


@dataclass(frozen=True)
class Document:
    """`text` has LF line ends. Markdown and plain text stay as written; other formats become blocks of
    plain text between blank lines.
    """

    text: str
    blocks: tuple[Block, ...]
    file_type: str
    page_starts: tuple[int, ...] = ()
    """The offset at which each page begins; empty for a format without pages."""
    title: str | None = None
    created: dt.date | None = None
    """From the file's metadata, which is often later than the date that the text states."""

    def page_at(self, offset: int) -> int | None:
        """The page, from 1, that holds the character at `offset`."""
        return bisect_right(self.page_starts, offset) or None


def join_blocks(pieces: Iterable[tuple[str, int]]) -> tuple[str, tuple[Block, ...]]:
    """Lay `(text, heading level)` pieces out between blank lines, leaving empty ones out."""
    texts, blocks, start = [], [], 0
    for piece, level in pieces:
        text = "\n".join(line for line in (" ".join(raw.split()) for raw in piece.split("\n")) if line)
        if text:
            texts.append(text)
            blocks.append(Block(start, start + len(text), level, text.replace("\n", " ") if level else ""))
            start += len(text) + len(BLOCK_SEPARATOR)
    return BLOCK_SEPARATOR.join(texts), tuple(blocks)


def reads_as_heading(text: str) -> bool:
    """Whether text that is set like a heading is short enough for one: contracts set whole clauses so."""
    is_sentence = text.rstrip().endswith((".", ",", ";")) and len(text.split()) >= _WORDS_OF_A_SENTENCE
    return len(text) <= _LONGEST_HEADING and not is_sentence and any(map(str.isalpha, text))
