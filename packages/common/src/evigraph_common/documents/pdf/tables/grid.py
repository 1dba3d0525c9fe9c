"""A table's cells, each with its row and column."""

from collections.abc import Sequence
from typing import NamedTuple

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.tables.cells import CellLine
from evigraph_common.documents.pdf.tables.columns import Column, find_columns
from evigraph_common.documents.pdf.tables.header import build_header, count_header_lines
from evigraph_common.documents.pdf.tables.rows import group_rows


class GridCell(NamedTuple):
    lines: list[Line]
    row: int
    column: int
    column_span: int


class Grid(NamedTuple):
    cells: list[GridCell]
    """The filled ones. They do not overlap."""
    header_rows: int


def build_grid(lines: Sequence[CellLine]) -> Grid:
    header_lines = count_header_lines(lines)
    columns = _columns(lines, header_lines)
    header = build_header(lines, header_lines, columns)
    height = max((cell.level + 1 for cell in header), default=0)
    cells = [
        GridCell(cell.lines, height - 1 - cell.level, cell.span.start, len(cell.span)) for cell in header
    ]
    for index, row in enumerate(group_rows(lines[header_lines:], columns), height):
        cells += [GridCell(found, index, span.start, len(span)) for span, found in row.items()]
    return Grid(cells, height)


def _columns(lines: Sequence[CellLine], header_lines: int) -> list[Column]:
    """The columns of the body, and those that only the header's fullest line shows."""
    body = lines[header_lines:]
    if not header_lines:
        return find_columns(body)
    fullest = max(reversed(lines[:header_lines]), key=lambda row: len(row.cells))
    columns: list[Column] = []
    for column in find_columns([fullest, *body]):
        before = columns[-1] if columns else None
        # A centred header may miss the short figures at its column's right edge.
        if before and len(columns) > 1 and before.lines == {0} and 0 not in column.lines:
            before.right, before.lines = column.right, before.lines | column.lines
        else:
            columns.append(column)
    # And it may miss the short labels at the first column's left edge.
    header_left = min(row.line.left for row in lines[:header_lines])
    if len(columns) > 2 and columns[0].right < header_left and columns[1].lines == {0}:
        labels, header = columns[:2]
        columns[:2] = [Column(labels.left, header.right, labels.lines | header.lines)]
    return columns
