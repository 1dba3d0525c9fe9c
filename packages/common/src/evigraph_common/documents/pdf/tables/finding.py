"""Which runs of lines are tables: those whose gaps stand one above another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from evigraph_common.documents.pdf.line_ends import ends_sentence
from evigraph_common.documents.pdf.lines import BULLET, Line
from evigraph_common.documents.pdf.page import Sheet
from evigraph_common.documents.pdf.paragraphs import CAPTION, Typography
from evigraph_common.documents.pdf.tables.cells import (
    CellLine,
    cut_lines,
    is_amount,
    is_figure,
)
from evigraph_common.documents.pdf.tables.columns import find_columns
from evigraph_common.documents.pdf.tables.extent import MARKER, extend_down, extend_up, gaps_of
from evigraph_common.documents.pdf.tables.grid import Grid, build_grid
from evigraph_common.documents.pdf.tables.header import count_header_lines


@dataclass
class PrintedTable:
    rows: list[CellLine]
    """Its printed lines, on one page or several."""

    @property
    def page(self) -> int:
        return self.rows[0].line.page

    @property
    def lines(self) -> list[Line]:
        return [line for cell in self.grid.cells for line in cell.lines]

    @cached_property
    def grid(self) -> Grid:
        """To be asked for once no more rows are added."""
        return build_grid(self.rows)


def find_tables(
    lines: Sequence[Line], sheet: Sheet, typography: Typography, unfinished: PrintedTable | None
) -> Iterator[PrintedTable | Sequence[Line]]:
    """A column's tables, and the runs of lines between them.

    Lines at the top that go on from `unfinished`, with no header of their own, are added to that table.
    """
    rows = cut_lines(lines, sheet)
    done = _continue_table(unfinished, rows) if unfinished else 0
    index = done
    while index < len(rows):
        if not _could_open(rows[index], typography):
            index += 1
            continue
        end = extend_down(rows, index)
        start = extend_up(rows, index, end, done)
        if _is_table(rows[start:end], typography):
            yield lines[done:start]
            yield PrintedTable(rows[start:end])
            done = index = end
        else:
            index += 1
    yield lines[done:]


def _continue_table(table: PrintedTable, rows: list[CellLine]) -> int:
    """Add the first rows of a page to the table that ended the page before, and count them."""
    recent = table.rows[-40:]
    joined = recent + rows
    first = next(index for index, row in enumerate(recent) if len(row.cells) > 1 or index == len(recent) - 1)
    added = joined[len(recent) : extend_down(joined, first, sure=len(recent))]
    divided = [row for row in added if len(row.cells) > 1]
    if not divided or abs(added[0].line.size - recent[-1].line.size) > 1.5:
        return 0
    opening = [row.line.text for row in table.rows[:4]]
    if divided[0].line.text in opening or (
        divided[0].line.style.bold and not is_amount(divided[0].cells[-1])
    ):
        return 0
    body = recent[count_header_lines(recent) :] if len(recent) == len(table.rows) else recent
    width = len(find_columns(body))
    if len(find_columns(body + added)) != width or 2 * len(find_columns(added)) <= width:
        return 0
    table.rows += added
    return len(added)


def _could_open(row: CellLine, typography: Typography) -> bool:
    """Whether a line has cells, and is neither code nor a numbered item or heading."""
    cells = row.cells
    if (
        len(cells) < 2
        or typography.is_code(row.line)
        or (CAPTION.match(row.line.text) and not is_figure(cells[-1]))
    ):
        return False
    is_item = BULLET.fullmatch(cells[0].text) or MARKER.fullmatch(cells[0].text)
    return not (is_item and len(cells) == 2 and not is_figure(cells[1]))


def _is_table(rows: list[CellLine], typography: Typography) -> bool:
    divided = [row for row in rows if len(row.cells) > 1]
    if len(divided) == 1:
        # One figure under its header.
        return rows[0] is not divided[0] and is_amount(divided[0].cells[-1]) and len(rows) == 2
    if sum(_could_open(row, typography) for row in divided) < 2 and len(divided[0].cells) > 2:
        return False
    if any(is_figure(cell) for row in divided for cell in row.cells[1:]):
        return True
    # Wide spaces in prose may stand above each other by chance, but the words after them do not line up.
    aligned = sum(_shares_edge(above, below) for above, below in pairwise(divided))
    is_prose = all(ends_sentence(row.cells[0].text) and len(row.cells[0].words) > 3 for row in divided)
    return aligned >= (len(divided) - 1) / 2 and not is_prose


def _are_stacked(row: CellLine, other: CellLine) -> bool:
    is_spread = all(end - start > 1.5 * row.line.size for start, end in gaps_of(row))
    pairs = zip(row.cells, other.cells, strict=True)
    return is_spread and all(one.left < two.right and two.left < one.right for one, two in pairs)


def _shares_edge(row: CellLine, other: CellLine) -> bool:
    if len(row.cells) == len(other.cells) > 2 and _are_stacked(row, other):
        return True
    for cell in row.cells[1:]:
        for below in other.cells[1:]:
            is_far = cell.left - row.cells[0].right > 2 * cell.size and below.left < cell.right
            edges = abs(cell.left - below.left), abs(cell.centre - below.centre)
            if min(edges) < 1 or (is_far and cell.left < below.right):
                return True
    return False
