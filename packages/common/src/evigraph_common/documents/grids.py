"""Tables as they are typed, made into tables as they are read."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from evigraph_common.documents.document import (
    AnyPiece,
    CellPiece,
    Piece,
    TablePiece,
    check_cell_count,
    one_line,
)
from evigraph_common.text.sentences import LIST_MARKER

LONGEST_CELL_OF_A_LONE_ROW = 200
"""A single row with a longer cell only sets columns of prose side by side."""

_PREFIX = re.compile(r"\(?[A-Z]{0,2}[$€£¥₹]\s?\(?|\(")
_SUFFIX = re.compile(r"\)\s?%?|%\s?\)?")
_FIGURE = re.compile(r"[-+−–(\s]*+(?:[A-Z]{0,2}[$€£¥₹])?[-−(\s]*+\.?\d[\d.,\s]*+[)%\s]*|[-–—]+")
_OPENS_WITH_FIGURE = re.compile(r"[-−(]?\.?\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NOTE_MARKER = re.compile(r"\(\d{1,2}\)|\[\d{1,3}\]|[*†‡]{1,3}")
_MOST_HEADER_ROWS = 4
_LONGEST_HEADER_CELL = 60


def cells_of_rows(rows: Iterable[Sequence[str]]) -> list[CellPiece]:
    """The cells of a table in which none spans."""
    cells = []
    for row, texts in enumerate(rows):
        cells += [CellPiece(text, row, column) for column, text in enumerate(texts)]
    return cells


def make_table(
    cells: Iterable[CellPiece], marked_header_rows: int = 0, *, only_filled_columns: bool = False
) -> TablePiece:
    """A table without the rows and columns that only make room, and with its header found.

    Args:
        cells: The cells as typed, row by row. Empty ones may be left out.
        marked_header_rows: How many rows the file itself marks as the header.
        only_filled_columns: Whether to drop empty columns from a table that has no spans or signs, too.

    Returns:
        The table, in which a `$` or `)` that had a cell of its own has joined its figure.
    """
    typed = [cell._replace(text=one_line(cell.text)) for cell in cells]
    filled = [cell for cell in typed if cell.text]
    if not filled:
        return TablePiece([])
    joined = _join_signs(filled)
    rows = sorted({cell.row for cell in joined})
    if only_filled_columns or len(joined) < len(filled) or any(cell.column_span > 1 for cell in typed):
        columns = _needed_columns(joined)
    else:
        width = max(cell.column for cell in joined) + 1
        check_cell_count(width)
        columns = list(range(width))
    placed = []
    for cell in joined:
        row, row_span = _place(rows, cell.row, cell.row_span)
        column, column_span = _place(columns, cell.column, cell.column_span)
        placed.append(CellPiece(cell.text, row, column, row_span, column_span))
    return TablePiece(placed, _count_header_rows(placed, bisect_left(rows, marked_header_rows)))


def table_pieces(cells: list[CellPiece], marked_header_rows: int, caption: str = "") -> list[AnyPiece]:
    """As `make_table`, but title rows come out as lines above the table, and a list comes out as a list."""
    rows = rows_of(cell for cell in cells if cell.text.strip())
    width = max((row[-1].column + 1 for row in rows), default=0)
    titles = []
    for first, *others in rows[:-1]:
        if others or first.column > 0 or first.column_span < max(width, 2):
            break
        titles.append(first)
    body = [cell for cell in cells if not titles or cell.row > titles[-1].row]
    table = make_table(body, marked_header_rows)
    if caption or len(titles) > 1:
        table = table._replace(caption=" ".join([caption, *(title.text for title in titles)]))
    return [*(Piece(title.text) for title in titles), *_table_or_list(table)]


def _table_or_list(table: TablePiece) -> list[AnyPiece]:
    """Word processors set lists and notes as tables, with each marker in a cell beside its text."""
    rows = rows_of(table.cells)
    items: list[AnyPiece] = []
    for row in rows:
        if len(row) != 2:
            return [table]
        marker, words = row[0].text, row[1].text
        is_note = _NOTE_MARKER.fullmatch(marker) is not None
        is_marker = is_note or LIST_MARKER.fullmatch(f"{marker} ") or marker in "●○■□➢"
        if not is_marker or not any(map(str.isalpha, words)):
            return [table]
        items.append(Piece(f"{marker} {words}", "footnote" if is_note else "list_item"))
    return items


def rows_of(cells: Iterable[CellPiece]) -> list[list[CellPiece]]:
    """Cells that come row by row, as a list for each row."""
    return [list(row) for _, row in groupby(cells, key=lambda cell: cell.row)]


def _place(kept: list[int], first: int, span: int) -> tuple[int, int]:
    start = bisect_left(kept, first)
    return start, bisect_left(kept, first + span) - start


def _join_signs(cells: list[CellPiece]) -> list[CellPiece]:
    """A column of signs under a heading of its own, such as Currency, stays a column."""
    headed = set()
    for cell in cells:
        if cell.column_span == 1 and not _PREFIX.fullmatch(cell.text) and any(map(str.isalpha, cell.text)):
            headed.add(cell.column)
    joined = []
    for row in rows_of(cells):
        joined.append(row[0])
        for left, cell in pairwise(row):
            text = joined[-1].text + cell.text
            if _is_prefix(left.text, cell.text) and left.column not in headed:
                joined[-1] = cell._replace(text=text)
            elif _is_suffix(left.text, cell.text) and (cell.column not in headed or ")" in cell.text):
                joined[-1] = joined[-1]._replace(text=text)
            else:
                joined.append(cell)
    return joined


def _is_prefix(sign: str, value: str) -> bool:
    """The value may be a range, or have a unit, as in `1.2 million`."""
    return bool(_PREFIX.fullmatch(sign) and (_FIGURE.fullmatch(value) or _OPENS_WITH_FIGURE.match(value)))


def _is_suffix(value: str, sign: str) -> bool:
    return bool(_SUFFIX.fullmatch(sign) and (_FIGURE.fullmatch(value) or value[-1].isdigit()))


def _needed_columns(cells: list[CellPiece]) -> list[int]:
    """The fewest columns that leave every cell at least one."""
    kept: list[int] = []
    for last, first in sorted({(cell.column + cell.column_span - 1, cell.column) for cell in cells}):
        if not kept or kept[-1] < first:
            kept.append(last)
    return kept


def holds_figures(row: list[CellPiece]) -> bool:
    """Whether a row has a number other than a year, which a header seldom has."""
    return any(_FIGURE.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text) for cell in row)


def _count_header_rows(cells: list[CellPiece], marked: int) -> int:
    """The marked rows, or else a first row of labels, and then each row that goes on naming columns."""
    rows = rows_of(cell for cell in cells if cell.row <= max(marked, _MOST_HEADER_ROWS))
    has_figures = holds_figures(cells)
    count = marked
    if count >= len(rows):  # Some writers mark every row.
        count = min(1, len(rows) - 1)
    if not count and len(rows) > 1 and _opens_with_labels(rows):
        count = 1
    while 0 < count < min(len(rows) - 1, _MOST_HEADER_ROWS) and _continues_header(
        rows[count - 1], rows[count], has_figures
    ):
        count += 1
    return count


def _opens_with_labels(rows: list[list[CellPiece]]) -> bool:
    first = rows[0]
    if first[0].column > 0:
        return True
    if holds_figures(first) or any(len(cell.text) > _LONGEST_HEADER_CELL for cell in first):
        return False
    # Two columns of words are as often a form, with a name and a value in each row.
    return any(len(row) > 2 or holds_figures(row) for row in rows)


def _continues_header(above: list[CellPiece], row: list[CellPiece], has_figures: bool) -> bool:
    if holds_figures(row) or (len(row) == 1 and row[0].column == 0):
        return False
    names_years = len(row) > 2 and all(_YEAR.fullmatch(cell.text) for cell in row[1:])
    has_fewer_names = len(above) == 1 or any(cell.column_span > 1 for cell in above)
    if has_fewer_names:
        return row[0].column > 0 or has_figures
    return above[0].column > 0 and (row[0].column > 0 or names_years)


def text_of(pieces: list[AnyPiece]) -> str:
    """Pieces as one line, as a cell holds them."""
    texts = []
    for piece in pieces:
        texts.append(
            "; ".join(cell.text for cell in piece.cells) if isinstance(piece, TablePiece) else piece.text
        )
    return one_line(" ".join(texts))
