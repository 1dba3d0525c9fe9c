"""A document as text, with the structure that its format shows."""

import datetime as dt
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evigraph_common import limits
from evigraph_common.errors import InputError

BLOCK_SEPARATOR = "\n\n"
CELL_SEPARATOR = " | "
BOLD_HEADING_LEVEL = 7
"""For a bold line that stands in for a heading: below the six levels that markup can name."""

_LONGEST_HEADING = 150
_WORDS_OF_A_SENTENCE = 9
# Soft hyphens, zero-width spaces and word joiners: a reader sees one word where a search would see two.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_LONE_BAR = re.compile(r"(?<!\S)\|(?!\S)")

BlockKind = Literal[
    "heading", "paragraph", "list_item", "table", "code", "footnote", "reference", "contents", "running_line"
]


class Cell(NamedTuple):
    """A table's cell, whose words are at `start:end` of the document's text. Places count from 0."""

    start: int
    end: int
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1


class Table(NamedTuple):
    caption: str
    """What the table shows, and in which unit. These words stand in the blocks before it."""
    header_rows: int
    cells: tuple[Cell, ...]
    """Row by row, the empty ones included: one cell covers each place of the grid."""


class Block(NamedTuple):
    """One part of a document.

    Attributes:
        start: The offset of its first character in the document's text.
        end: The offset after its last character.
        heading_level: A heading's depth, from 1; 0 for any other block.
        heading: A heading's words, without markup.
        kind: What it is to a reader.
        table: A table's caption, header and cells.
    """

    start: int
    end: int
    heading_level: int = 0
    heading: str = ""
    kind: BlockKind = "paragraph"
    table: Table | None = None


@dataclass(frozen=True)
class Document:
    """A file as its reader sees it.

    Attributes:
        text: Its text, with LF line ends. A table's row is one line, with ` | ` between its cells.
        blocks: The parts of the text, in reading order.
        file_type: The format, such as `md` or `docx`.
        page_starts: The offset at which each page or slide begins; empty for a format without them.
        title: The title that the file states, if any.
        created: The date in its metadata, which is often later than the one that the text states.
    """

    text: str
    blocks: tuple[Block, ...]
    file_type: str
    page_starts: tuple[int, ...] = ()
    title: str | None = None
    created: dt.date | None = None

    def page_at(self, offset: int) -> int | None:
        """Find a character's page.

        Args:
            offset: The character's place in `text`.

        Returns:
            The page, from 1, or None for a format without pages.
        """
        return bisect_right(self.page_starts, offset) or None


class Piece(NamedTuple):
    """A block that is no table, before it has a place in the text."""

    text: str
    kind: BlockKind = "paragraph"
    heading_level: int = 0


class CellPiece(NamedTuple):
    text: str
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1


class TablePiece(NamedTuple):
    """A table before it has a place in the text. Cells must not overlap; empty ones may be left out."""

    cells: Sequence[CellPiece]
    header_rows: int = 0
    caption: str = ""


AnyPiece = Piece | TablePiece


def lay_out(pieces: Iterable[AnyPiece], start: int = 0) -> tuple[str, tuple[Block, ...]]:
    """Set pieces between blank lines, from the offset `start`, leaving empty ones out.

    A table's row is one line, with `CELL_SEPARATOR` between all its places. A cell that spans stands in
    its first column, in every row that it covers.
    """
    texts, blocks = [], []
    for piece in pieces:
        text, block = _set_table(piece, start) if isinstance(piece, TablePiece) else _set_text(piece, start)
        if text:
            texts.append(text)
            blocks.append(block)
            start = block.end + len(BLOCK_SEPARATOR)
    return BLOCK_SEPARATOR.join(texts), tuple(blocks)


def _set_text(piece: Piece, start: int) -> tuple[str, Block]:
    if piece.kind == "code":
        text = piece.text.rstrip().lstrip("\n")
    else:
        text = "\n".join(filter(None, map(one_line, piece.text.split("\n"))))
    heading = text.replace("\n", " ") if piece.heading_level else ""
    return text, Block(start, start + len(text), piece.heading_level, heading, piece.kind)


def _set_table(piece: TablePiece, start: int) -> tuple[str, Block]:
    if not any(cell.text.strip() for cell in piece.cells):
        return "", Block(start, start)
    height = max(cell.row + cell.row_span for cell in piece.cells)
    width = max(cell.column + cell.column_span for cell in piece.cells)
    check_cell_count(height * width)
    check_length(sum(len(cell.text) * cell.row_span for cell in piece.cells))
    covering = {
        (row, column): cell
        for cell in piece.cells
        for row in range(cell.row, cell.row + cell.row_span)
        for column in range(cell.column, cell.column + cell.column_span)
    }
    lines, cells, line_start = [], [], start
    for row in range(height):
        texts, offset = [], line_start
        for column in range(width):
            cell = covering.get((row, column), CellPiece("", row, column))
            # A bar of the cell's own would pass for the start of another cell.
            words = _LONE_BAR.sub("¦", one_line(cell.text)) if column == cell.column else ""
            if (row, column) == (cell.row, cell.column):
                cells.append(Cell(offset, offset + len(words), row, column, cell.row_span, cell.column_span))
            texts.append(words)
            offset += len(words) + len(CELL_SEPARATOR)
        lines.append(CELL_SEPARATOR.join(texts))
        line_start += len(lines[-1]) + 1
    text = "\n".join(lines)
    table = Table(one_line(piece.caption), piece.header_rows, tuple(cells))
    return text, Block(start, start + len(text), kind="table", table=table)


def reads_as_heading(text: str) -> bool:
    """Whether text that is set like a heading is short enough for one: contracts set whole clauses so."""
    is_sentence = text.rstrip().endswith((".", ",", ";")) and len(text.split()) >= _WORDS_OF_A_SENTENCE
    return len(text) <= _LONGEST_HEADING and not is_sentence and any(map(str.isalpha, text))


def one_line(text: str) -> str:
    """`text` with single spaces between its words, and without invisible characters."""
    return " ".join(_INVISIBLE.sub("", text).split())


def check_length(characters: int) -> None:
    """Refuse a document that has too many characters."""
    if characters > limits.DOCUMENT_CHARACTERS:
        raise InputError(f"has more than the limit of {limits.DOCUMENT_CHARACTERS:,} characters")


def check_cell_count(cells: int) -> None:
    """Refuse a table that has too many places, the empty ones included."""
    if cells > limits.DOCUMENT_CELLS:
        raise InputError(f"has a table of more than the limit of {limits.DOCUMENT_CELLS:,} cells")
