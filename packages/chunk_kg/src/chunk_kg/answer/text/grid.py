"""A chunk of a table, read back into rows and columns."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from chunk_kg.records.period import YEAR
from chunk_kg.records.results import Chunk

_LINE = re.compile(r"[^\n]+")
_SEPARATOR = re.compile(r"(?:^|(?<= ))\|(?= |$)")
_RULE = re.compile(r"[\s|:-]*---[\s|:-]*")
_FIGURE = re.compile(r"[^\w]*(?:[A-Z]{1,3}\W{0,3})?\d[\d\s.,]*[^\w]*(?:[a-z]{1,8}\W*)?(?:\(\w\))?")
_DATE_OR_YEAR = re.compile(rf"(?:FY|F|Q\d)?\W*(?:{YEAR}(?:\W+\d{{2,4}})?)\W*(?:\w?\W*|[a-z]+\W*)")
_UNIT = re.compile(
    r"(?:[$€£]\s?|\b(?:dollars|amounts) )?\b(?:in )(?:\S+ )?(?:thousand|million|billion)s?\b[^()|\n]*",
    re.IGNORECASE,
)
_MOST_HEADER_ROWS = 5
_MOST_HEADER_WORDS = 7


class Row(NamedTuple):
    """A row at `start:end` of the chunk's content. `section` is the nearest row above that has no values."""

    cells: tuple[str, ...]
    section: str
    start: int
    end: int


@dataclass(frozen=True)
class Grid:
    chunk: Chunk
    caption: str
    header_lines: tuple[str, ...]
    columns: tuple[str, ...]
    """Each column's headers, from the top down."""
    rows: tuple[Row, ...]

    @property
    def unit(self) -> str | None:
        """Such as "in millions", where the caption or a header gives one."""
        found = _UNIT.search("\n".join((*self.header_lines, self.caption)))
        return found[0].strip(" ,.:") if found else None

    def lead(self, row: Row) -> str:
        """What a reader of the row needs from above it."""
        return "\n".join(filter(None, (self.caption, *self.header_lines, row.section)))

    def in_words(self, row: Row) -> str:
        """The row as a sentence, with each value after its column's name."""
        cells = zip(self.columns, row.cells, strict=False)
        return "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells if cell) + "."


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def read_grid(chunk: Chunk) -> Grid | None:
    """The table in a chunk, under the caption and headers of its lead. None if it holds no table."""
    if chunk.kind == "code" or not _SEPARATOR.search(chunk.content):
        return None
    offset = len(chunk.lead) + 1
    caption: list[str] = []
    lines: list[re.Match[str]] = []
    for line in _LINE.finditer(f"{chunk.lead}\n{chunk.content}"):
        if not _SEPARATOR.search(line[0]):
            caption += [] if lines else [line[0].strip()]
        elif not _RULE.fullmatch(line[0]):
            lines.append(line)
    if len(lines) < 2:
        return None

    # Markdown draws a bar at both ends of every row.
    is_framed = all(line[0].startswith("|") and line[0].endswith("|") for line in lines)
    table = [[cell.strip() for cell in _SEPARATOR.split(line[0])] for line in lines]
    table = [cells[1:-1] for cells in table] if is_framed else table
    header_count = _count_header_rows(table)
    rows, section = [], ""
    for line, cells in zip(lines[header_count:], table[header_count:], strict=True):
        filled = [cell for cell in cells if cell]
        if len(filled) == 1 and (cells[0] or not is_figure(filled[0]) or _DATE_OR_YEAR.fullmatch(filled[0])):
            section = filled[0]
        elif filled and line.start() >= offset:
            start = line.start() - offset + len(line[0]) - len(line[0].lstrip())
            rows.append(Row(tuple(cells), section, start, line.start() - offset + len(line[0].rstrip())))
    header_lines = tuple(line[0] for line in lines[:header_count])
    columns = _name_columns(table[:header_count], max(map(len, table)))
    return Grid(chunk, " ".join(caption), header_lines, columns, tuple(rows))


def _count_header_rows(table: list[list[str]]) -> int:
    """The rows above the first figure that is no year. A table of words has one, if its first is brief."""
    for at, cells in enumerate(table[: _MOST_HEADER_ROWS + 2]):
        values = [cell for cell in cells[1:] if is_figure(cell) and not _DATE_OR_YEAR.fullmatch(cell)]
        if values and cells[0]:
            while at > 1 and not any(table[at - 1][1:]):
                at -= 1
            return at
    return int(all(len(cell.split()) <= _MOST_HEADER_WORDS for cell in table[0]))


def _name_columns(headers: list[list[str]], width: int) -> tuple[str, ...]:
    names: list[list[str]] = [[] for _ in range(width)]
    for level, cells in enumerate(headers):
        cells = cells + [""] * (width - len(cells))
        # A header above other headers spans the empty places beside it.
        spans = level < len(headers) - 1
        above = next(filter(None, cells[1:]), "") if spans else ""
        for column, cell in enumerate(cells):
            if column and (cell or not spans):
                above = cell
            names[column].append(above if column else cell)
    return tuple(" ".join(filter(None, parts)) for parts in names)
