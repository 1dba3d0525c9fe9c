"""A document as text, with the structure that its format shows."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

BLOCK_SEPARATOR = "\n\n"
CELL_SEPARATOR = " | "
BOLD_HEADING_LEVEL = 7
"""For a bold line that stands in for a heading: below the six levels that markup can name."""

_LONGEST_HEADING = 150
_WORDS_OF_A_SENTENCE = 9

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
    """One part of a document, at `start:end` of its text."""

    start: int
    end: int
    heading_level: int = 0
    heading: str = ""
    """A heading's words, without markup."""
    kind: BlockKind = "paragraph"
    table: Table | None = None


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


def lay_out(pieces: Iterable[Piece | TablePiece]) -> tuple[str, tuple[Block, ...]]:
    """Set pieces between blank lines, leaving empty ones out.

    A table's row is one line, with `CELL_SEPARATOR` between all its places. A cell that spans stands in
    its first column, in every row that it covers.
    """
    texts, blocks, start = [], [], 0
    for piece in pieces:
        text, block = _set_table(piece, start) if isinstance(piece, TablePiece) else _set_text(piece, start)
        if text:
            texts.append(text)
            blocks.append(block)
            start = block.end + len(BLOCK_SEPARATOR)
    return BLOCK_SEPARATOR.join(texts), tuple(blocks)


def join_blocks(pieces: Iterable[tuple[str, int]]) -> tuple[str, tuple[Block, ...]]:
    """`lay_out` for `(text, heading level)` pairs."""
    return lay_out(Piece(text, "heading" if level else "paragraph", level) for text, level in pieces)


def _set_text(piece: Piece, start: int) -> tuple[str, Block]:
    if piece.kind == "code":
        text = piece.text.rstrip().lstrip("\n")
    else:
        lines = (" ".join(line.split()) for line in piece.text.split("\n"))
        text = "\n".join(filter(None, lines))
    heading = text.replace("\n", " ") if piece.heading_level else ""
    return text, Block(start, start + len(text), piece.heading_level, heading, piece.kind)


def _set_table(piece: TablePiece, start: int) -> tuple[str, Block]:
    if not any(cell.text.strip() for cell in piece.cells):
        return "", Block(start, start)
    covering = {
        (row, column): cell
        for cell in piece.cells
        for row in range(cell.row, cell.row + cell.row_span)
        for column in range(cell.column, cell.column + cell.column_span)
    }
    height = max(row for row, _ in covering) + 1
    width = max(column for _, column in covering) + 1
    lines, cells, line_start = [], [], start
    for row in range(height):
        texts, offset = [], line_start
        for column in range(width):
            cell = covering.get((row, column), CellPiece("", row, column))
            words = " ".join(cell.text.split()) if column == cell.column else ""
            if (row, column) == (cell.row, cell.column):
                cells.append(Cell(offset, offset + len(words), row, column, cell.row_span, cell.column_span))
            texts.append(words)
            offset += len(words) + len(CELL_SEPARATOR)
        lines.append(CELL_SEPARATOR.join(texts))
        line_start += len(lines[-1]) + 1
    text = "\n".join(lines)
    table = Table(" ".join(piece.caption.split()), piece.header_rows, tuple(cells))
    return text, Block(start, start + len(text), kind="table", table=table)


def reads_as_heading(text: str) -> bool:
    """Whether text that is set like a heading is short enough for one: contracts set whole clauses so."""
    is_sentence = text.rstrip().endswith((".", ",", ";")) and len(text.split()) >= _WORDS_OF_A_SENTENCE
    return len(text) <= _LONGEST_HEADING and not is_sentence and any(map(str.isalpha, text))
