"""Spreadsheets as documents: a sheet's titles, tables and notes, and CSV files."""

from collections import Counter
from collections.abc import Iterator

from evigraph_common import limits
from evigraph_common.documents.document import (
    AnyPiece,
    CellPiece,
    Document,
    Piece,
    check_cell_count,
    check_length,
    lay_out,
)
from evigraph_common.documents.grids import holds_figures, make_table, rows_of
from evigraph_common.documents.plain import check_is_text
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.tables.delimited import DelimitedFile, find_separator
from evigraph_common.tables.headers import count_filled

Rows = list[list[CellPiece]]


def read_delimited(path: StrPath) -> Document:
    """Read a CSV or TSV file."""
    file = DelimitedFile(path, limits.MARKUP_BYTES)
    text = "".join(file.blocks())
    check_is_text(text)
    check_length(len(text))
    suffix = format_suffix(path)
    separator = find_separator(file.top(), "\t,;|" if suffix == ".tsv" else ";\t,|", _evenness)
    check_cell_count(sum(count_filled(texts) for _, texts in file.rows(separator)))
    cells = []
    for row, (_, texts) in enumerate(file.rows(separator)):
        cells += [CellPiece(words, row, column) for column, words in enumerate(texts) if words.strip()]
    return Document(*lay_out(sheet_pieces(cells)), suffix.removeprefix("."))


def _evenness(separator: str, rows: list[list[str]]) -> tuple[int, int]:
    """Under the right separator, most rows have one number of cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, separator == ","))


def sheet_pieces(cells: list[CellPiece]) -> list[AnyPiece]:
    """A sheet's filled cells, row by row, as tables and the lone lines above and below them."""
    pieces: list[AnyPiece] = []
    for rows in _regions(rows_of(cells)):
        in_table = [index for index, row in enumerate(rows) if len(row) > 1]
        if not in_table:
            pieces += [Piece(row[0].text) for row in rows]
            continue
        first, last = in_table[0], in_table[-1]
        margin = min(row[0].column for row in rows[first : last + 1])
        while first and rows[first - 1][0].column > margin:  # A heading over some of the columns.
            first -= 1
        while last + 1 < len(rows) and rows[last + 1][0].column > margin:
            last += 1
        body = [cell for row in rows[first : last + 1] for cell in row]
        header_end = _header_end(rows[first : last + 1])
        pieces += [Piece(row[0].text) for row in rows[:first]]
        pieces.append(make_table(body, header_end, only_filled_columns=True))
        pieces += [Piece(row[0].text) for row in rows[last + 1 :]]
    return pieces


def _header_end(rows: Rows) -> int:
    """The sheet's row below the header. Saving as CSV unmerges the names of groups of columns."""
    if holds_figures(rows[0]):
        return 0
    names_groups = len(rows) > 2 and 2 * len(rows[0]) <= len(rows[1])
    has_second_row = names_groups and not holds_figures(rows[1]) and holds_figures(rows[2])
    return rows[1 if has_second_row else 0][0].row + 1


def _regions(rows: Rows) -> Iterator[Rows]:
    """An empty row starts another table only if a new header follows it: statements space their sections."""
    runs: list[Rows] = []
    for row in rows:
        if not runs or row[0].row > runs[-1][-1][0].row + 1:
            runs.append([])
        runs[-1].append(row)
    region: Rows = []
    for run in runs:
        wide = [row for row in run if len(row) > 1]
        has_header = len(wide) > 1 and not holds_figures(wide[0])
        has_title = len(run[0]) == 1
        if region and has_header and (has_title or any(map(holds_figures, wide))):
            yield region
            region = []
        region += run
    yield region
