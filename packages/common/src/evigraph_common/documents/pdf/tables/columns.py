"""The columns of a table, from the room that its cells take."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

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
    spanning = []
    for cell, index in cells:
        span = _overlapped(cell, columns)
        met = columns[span.start : span.stop]
        is_alone = len(rows[index].cells) == 1
        if len(met) > 1 and _are_distinct(met, index, is_alone):
            spanning += [] if is_alone else [cell]
        else:
            columns[span.start : span.stop] = [_merged([*met, Column(cell.left, cell.right, {index})])]
    return _without_false_gutters(columns, spanning)


def _overlapped(cell: Line, columns: Sequence[Column]) -> range:
    start = bisect_right(columns, cell.left, key=lambda column: column.right)
    return range(start, max(start, bisect_left(columns, cell.right, key=lambda column: column.left)))


def _are_distinct(columns: Sequence[Column], line: int, is_alone: bool) -> bool:
    """Whether the columns under a wide cell stay apart: they do if some line has a cell in two of them."""
    if is_alone and all(len(column.lines) > 1 for column in columns):
        return True
    groups = [{line}, *(column.lines for column in columns)]
    return any(not one.isdisjoint(other) for one, other in combinations(groups, 2))


def _merged(columns: Sequence[Column]) -> Column:
    lines = columns[0].lines
    lines.update(*(column.lines for column in columns[1:]))
    return Column(min(column.left for column in columns), max(column.right for column in columns), lines)


def _without_false_gutters(columns: list[Column], spanning: Sequence[Line]) -> list[Column]:
    """A wide space in one justified line is no gutter if the cells of many other rows run across it."""
    kept = columns[:1]
    for column in columns[1:]:
        before = kept[-1]
        crossing = sum(cell.left < before.right and column.left < cell.right for cell in spanning)
        if crossing > 2 * max(len(before.lines & column.lines), 1):
            kept[-1] = _merged([before, column])
        else:
            kept.append(column)
    return kept


def columns_under(cell: Line, columns: Sequence[Column]) -> range:
    """The columns that a cell overlaps, or else the nearest."""
    if span := _overlapped(cell, columns):
        return span
    distances = [max(column.left - cell.right, cell.left - column.right) for column in columns]
    nearest = distances.index(min(distances))
    return range(nearest, nearest + 1)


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
    parts = [part for whole in row.cells for part in _cut_at_gutters(whole, columns)]
    for cell in parts:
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
