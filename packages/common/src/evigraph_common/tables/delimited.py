"""Delimited text such as CSV: which mark separates its cells, and its rows."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_text_blocks

Row = tuple[int, list[str]]
"""A row's line in its file, and its cells."""

TOP_ROWS = 20
_BATCH_CELLS = 200_000


class DelimitedFile:
    """Streams the file anew for each look at it, so that one past a limit is refused in little memory."""

    def __init__(self, path: StrPath, limit: int = limits.TABLE_BYTES) -> None:
        self.path = path
        self._limit = limit
        # A pipe can be read only once.
        self._kept = None if Path(path).is_file() else list(read_text_blocks(path, limit))

    def blocks(self) -> Iterator[str]:
        """The text in whole lines, with a blank one in place of the `sep=;` that Excel may put first."""
        blocks = read_text_blocks(self.path, self._limit) if self._kept is None else iter(self._kept)
        yield re.sub(r"\Asep=.\n", "\n", next(blocks, ""))
        yield from blocks

    def top(self) -> str:
        """Enough of the text to find its separator and its header."""
        return next(self.blocks())[: limits.MIB]

    def rows(self, separator: str, *, strict: bool = True) -> Iterator[Row]:
        """Every row, blank ones too. If `strict`, a broken quote is an `InputError`."""
        return _rows(self._lines(separator), separator, self.path, strict=strict)

    def check_size(self, separator: str, width: int, header_line: int = 0) -> None:
        """Refuse a table whose rows below the header have too many cells, at `width` cells a row."""
        most_rows = limits.TABLE_CELLS // width
        if sum(block.count("\n") for block in self.blocks()) < most_rows:
            return
        rows = self.rows(separator, strict=False)
        filled = (line for line, cells in rows if line > header_line and any(cells))
        check_cells(sum(1 for _ in islice(filled, most_rows + 1)) * width, self.path)

    def _lines(self, separator: str) -> Iterator[str]:
        most = limits.LINE_SEPARATORS
        for block in self.blocks():
            lines = block.split("\n")
            if len(block) > most and any(line.count(separator) > most for line in lines):
                raise InputError(f"has a line with more than the limit of {most:,} separators", self.path)
            yield from (line + "\n" for line in lines[:-1])
            if lines[-1]:
                yield lines[-1]


def check_cells(cells: int, path: StrPath) -> None:
    """Refuse a table that has too many cells, the empty ones included."""
    if cells > limits.TABLE_CELLS:
        cause = f"has more than the limit of {limits.TABLE_CELLS:,} cells; split it, or leave out columns"
        raise InputError(cause, path)


def _rows(lines: Iterable[str], separator: str, path: StrPath, *, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(limits.LINE_BYTES)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"has a broken quote ({error}); a quote inside a quoted cell is written twice"
        raise InputError(cause, path, line) from error


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Rows a few at a time, since a cell takes far more memory in Python than in a frame. Never no batch."""
    batch: list[Row] = []
    cells = 0
    for row in rows:
        batch.append(row)
        if (cells := cells + len(row[1]) + 1) >= _BATCH_CELLS:
            yield batch
            batch, cells = [], 0
    yield batch


def top_rows(rows: Iterator[Row], most: int = TOP_ROWS) -> list[Row]:
    """Take the first rows that are not blank."""
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    return list(islice(filled, most))


def find_separator(
    top: str,
    separators: str,
    fit: Callable[[str, list[list[str]]], tuple[int, ...]],
    *,
    rows: int = TOP_ROWS,
    quotes: bool = True,
) -> str:
    """The separator under which the top of a text looks most like the table that is expected.

    Args:
        top: The start of the file's text.
        separators: The marks to try. The first wins a tie.
        fit: Scores a separator and the top rows as it splits them; higher is better.
        rows: How many rows to look at.
        quotes: Whether quotes enclose cells. If not, they are text like any other.
    """
    if not quotes:
        top = top.replace('"', "'")

    def score(separator: str) -> tuple[int, ...]:
        found = top_rows(_rows(io.StringIO(top), separator, "", strict=False), rows)
        return fit(separator, [cells for _, cells in found])

    return max(separators, key=score)
