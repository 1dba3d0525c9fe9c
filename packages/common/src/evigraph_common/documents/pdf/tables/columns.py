"""The columns of a table, from the room that its cells take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.tables.cells import CellLine

_NARROWEST_GUTTER = 0.45


@dataclass
class Column:
    left: float
    right: float
    lines: set[int]
    """The lines that have a cell in it."""

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def find_columns(rows: Sequence[CellLine]) -> list[Column]:
    """Columns from left to right. Narrow cells found them, and a wide cell widens one or spans several."""
    cells = [(cell, index) for index, row in enumerate(rows) for cell in row.cells]
    # A line with one cell may be a label that runs on into the empty columns beside it.
    cells.sort(key=lambda item: (len(rows[item[1]].cells) == 1, item[0].right - item[0].left))
    columns: list[Column] = []
    for cell, index in cells:
        met = [column for column in columns if cell.left < column.right and column.left < cell.right]
        lines = {index}.union(*(column.lines for column in met))
        # Two columns differ only if some line has a cell in each.
        if len(met) > 1 and len(lines) <= sum(len(column.lines) for column in met):
            continue
        if len(met) > 1 and len(rows[index].cells) == 1 and min(len(column.lines) for column in met) > 1:
            continue
        left = min([cell.left, *(column.left for column in met)])
        right = max([cell.right, *(column.right for column in met)])
        columns = [column for column in columns if not any(column is other for other in met)]
        columns.append(Column(left, right, lines))
    return sorted(columns, key=lambda column: column.left)


def columns_under(cell: Line, columns: Sequence[Column]) -> range:
    """The columns that a cell overlaps, or else the nearest."""
    met = [
        index for index, column in enumerate(columns) if cell.left < column.right and column.left < cell.right
    ]
    if not met:
        distances = [max(column.left - cell.right, cell.left - column.right) for column in columns]
        met = [distances.index(min(distances))]
    return range(met[0], met[-1] + 1)


def _cut_at_gutters(cell: Line, columns: Sequence[Column]) -> list[Line]:
    """Where cells are full, little more than a space parts them, and only the other rows show the gutter."""
    span = columns_under(cell, columns)
    cuts = []
    for before, after in pairwise(columns[span.start : span.stop]):
        for index, gap in enumerate(cell.gaps, 1):
            in_gutter = cell.words[index - 1].right < after.left and cell.words[index].left > before.right
            if in_gutter and gap > _NARROWEST_GUTTER * cell.size and not cell.style.fixed_pitch:
                cuts.append(index)
                break
    return cell.cut(sorted(set(cuts))) if cuts else [cell]


def place_cells(row: CellLine, columns: Sequence[Column]) -> dict[range, Line]:
    """A line's cells by the columns that they cover. Two that start in the same column become one."""
    placed: dict[range, Line] = {}
    for cell in (part for cell in row.cells for part in _cut_at_gutters(cell, columns)):
        span = columns_under(cell, columns)
        last = next(reversed(placed), None)
        if last is not None and span.start < last.stop:
            before = placed.pop(last)
            if span.start > last.start:
                placed[range(last.start, span.start)] = before
            elif span.stop > last.stop:
                placed[last], span = before, range(last.stop, span.stop)
            else:
                cell, span = cell.with_words([*before.words, *cell.words]), last
        placed[span] = cell
    return placed
