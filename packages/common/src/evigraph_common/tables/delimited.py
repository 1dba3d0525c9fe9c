"""Delimited text such as CSV: which mark separates its cells, and its rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_text

Row = tuple[int, list[str]]
"""A row's line in its file, and its cells."""

TOP_ROWS = 20


def read_delimited_text(path: StrPath, limit: int = limits.TABLE_BYTES) -> str:
    """A file's text, with a blank line in place of the `sep=;` that Excel may put first."""
    return re.sub(r"\Asep=.\n", "\n", read_text(path, limit))


def delimited_rows(text: str, separator: str, path: StrPath, *, strict: bool = True) -> Iterator[Row]:
    """Every row, blank ones too. If `strict`, a broken quote is an `InputError`."""
    csv.field_size_limit(limits.LINE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"has a broken quote ({error}); a quote inside a quoted cell is written twice"
        raise InputError(cause, path, line) from error


def top_rows(rows: Iterator[Row], most: int = TOP_ROWS) -> list[Row]:
    """Take the first rows that are not blank."""
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    return list(islice(filled, most))


def find_separator(
    text: str,
    separators: str,
    fit: Callable[[str, list[list[str]]], tuple[int, ...]],
    *,
    rows: int = TOP_ROWS,
    quotes: bool = True,
) -> str:
    """The separator under which the top of a text looks most like the table that is expected.

    Args:
        text: The file's text.
        separators: The marks to try. The first wins a tie.
        fit: Scores a separator and the top rows as it splits them; higher is better.
        rows: How many rows to look at.
        quotes: Whether quotes enclose cells. If not, they are text like any other.
    """
    top = text[: limits.MIB]
    if not quotes:
        top = top.replace('"', "'")

    def score(separator: str) -> tuple[int, ...]:
        found = top_rows(delimited_rows(top, separator, "", strict=False), rows)
        return fit(separator, [cells for _, cells in found])

    return max(separators, key=score)
