"""A document as text, with the structure that its format shows."""

import datetime as dt
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple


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
