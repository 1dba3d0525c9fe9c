"""The rows of a table's body: which printed lines are the wrapped cells of one row."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.tables.cells import CellLine, is_amount, is_figure
from evigraph_common.documents.pdf.tables.columns import Column, place_cells

Row = dict[range, list[Line]]
"""The lines of each cell, by the columns that it covers."""

# Distances between baselines are in ems.
_OVERLAPPING = 0.85
_WIDEST_WRAP = 1.6
_JOINING_WORDS = frozenset(
    {"and", "or", "of", "to", "for", "in", "on", "from", "by", "the", "with", "at", "&"}
)


class _Placed(NamedTuple):
    cells: dict[range, Line]
    drop: float
    """From the line above."""
    is_ruled_off: bool

    @property
    def label(self) -> Line | None:
        return next((cell for span, cell in self.cells.items() if span.start == 0), None)

    @property
    def is_complete(self) -> bool:
        return self.label is not None and any(map(is_figure, self.values))

    @property
    def values(self) -> list[Line]:
        return [cell for span, cell in self.cells.items() if span.start > 0]


def is_ruled_off(row: CellLine, columns: Sequence[Column]) -> bool:
    """Whether a rule above a line crosses most of the table, as an underline does not."""
    left, right = columns[0].left, columns[-1].right
    rules = [rule for rule in row.rules_above if rule.end > left and rule.start < right]
    covered = sum(min(rule.end, right) - max(rule.start, left) for rule in rules)
    return covered > 0.8 * (right - left) and any(rule.start < columns[0].centre for rule in rules)


def group_rows(lines: Sequence[CellLine], columns: Sequence[Column]) -> list[Row]:
    placed = []
    for above, row in pairwise([*lines[:1], *lines]):
        drop = (row.line.baseline - above.line.baseline) / row.line.size
        is_overleaf = row.line.page != above.line.page
        placed.append(
            _Placed(place_cells(row, columns), 1.2 if is_overleaf else drop, is_ruled_off(row, columns))
        )
    judge = _WrapJudge(placed, columns)
    rows: list[Row] = []
    for index, line in enumerate(placed):
        if not (rows and _can_take(rows[-1], line) and judge.is_wrapped(rows[-1], index)):
            rows.append({})
        for span, cell in line.cells.items():
            same = next((other for other in rows[-1] if other.start == span.start), span)
            rows[-1].setdefault(same, []).append(cell)
    return rows


def _can_take(row: Row, line: _Placed) -> bool:
    """A row has one figure a column, and its cells do not overlap."""
    for span, cell in line.cells.items():
        for other, lines in row.items():
            if other.start == span.start:
                if _clash(lines[0], cell, span.start):
                    return False
            elif other.start < span.stop and span.start < other.stop:
                return False
    return True


def _clash(above: Line, below: Line, column: int) -> bool:
    """Whether two lines cannot be one cell. Only a unit or a remark goes on below a figure."""
    if is_figure(above):
        return column == 0 or is_figure(below) or (is_amount(above) and below.text[0].isupper())
    return column > 0 and is_amount(below) and above.text[0].isupper() and above.words[-1].text.istitle()


class _WrapJudge:
    def __init__(self, lines: Sequence[_Placed], columns: Sequence[Column]) -> None:
        self._lines = lines
        self._columns = columns
        wraps = [line.drop for line in lines if line.drop >= _OVERLAPPING and _is_mid_sentence(line)]
        self._widest_wrap = 1.2 * median(wraps) if len(wraps) > 1 else _WIDEST_WRAP
        # Lines that surely open a row show how this table parts its rows.
        most = max((len(line.cells) for line in lines), default=0)
        opening = [line for line in lines[1:] if len(line.cells) == most and _opens_row(line)]
        self._tight_drop = 0.87 * median(line.drop for line in opening) if opening else 0.0
        sure = [below.drop for above, below in pairwise(lines) if above.is_complete and below.is_complete]
        # Cells have some padding, so the lines within one stand closer than any two rows.
        self._padded_drop = min(sure) - 0.06 if sure else 0.0
        self._is_ruled = bool(opening) and sum(line.is_ruled_off for line in opening) > 0.7 * len(opening)

    def is_wrapped(self, row: Row, index: int) -> bool:
        """Whether the line at `index` goes on with the row above it."""
        line = self._lines[index]
        if line.is_ruled_off:
            return False
        if line.drop < _OVERLAPPING:
            return True
        label = line.label
        above = next((lines[-1] for span, lines in row.items() if span.start == 0), None)
        has_values = any(span.start > 0 for span in row)
        if label is None:
            return self._values_go_on(row, index, above)
        if line.drop > self._widest_wrap:
            return False
        if above is None:
            # A label that stands halfway down its row.
            return not any(is_figure(lines[0]) for lines in row.values())
        if above.text.endswith(":"):
            return False
        following = self._lines[index + 1] if index + 1 < len(self._lines) else None
        if following and following.drop < _OVERLAPPING and not following.label and has_values:
            # The first line of a label whose figures stand halfway down it.
            return False
        is_padded = line.drop < self._padded_drop
        is_tight = is_padded or line.drop < self._tight_drop
        first = next(lines[0] for span, lines in row.items() if span.start == 0)
        is_lower = label.starts_in_lower_case and not first.starts_in_lower_case
        if not has_values:
            is_mark = label.text[0] == "(" and is_figure(label)
            goes_on = (
                is_padded
                or is_lower
                or is_mark
                or _is_unfinished(above)
                or self._is_full(above, label, is_tight)
            )
            return goes_on and above.style.bold == label.style.bold
        if any(map(is_figure, line.values)):
            return False
        if self._is_ruled or is_tight:
            return True
        if not line.values:
            return is_lower or _is_unfinished(above)
        return is_lower and (_is_unfinished(above) or any(cell.starts_in_lower_case for cell in line.values))

    def _values_go_on(self, row: Row, index: int, label: Line | None) -> bool:
        """The same for a line that has nothing in the first column."""
        line = self._lines[index]
        is_close = line.drop <= self._widest_wrap
        has_values = any(span.start > 0 for span in row)
        if any(map(is_figure, line.values)):
            if label is None:
                return is_close and not any(is_figure(lines[0]) for lines in row.values())
            return is_close and not has_values and is_figure(line.values[0]) and not label.text.endswith(":")
        if any(
            span in row and row[span][-1].style.bold != cell.style.bold for span, cell in line.cells.items()
        ):
            return is_close and _is_mid_sentence(line)
        if is_close:
            return True
        # After a gap comes a cell's next paragraph, or else a row whose label stands lower down.
        below = takewhile(lambda other: other.drop <= self._widest_wrap, self._lines[index + 1 : index + 30])
        return all(span in row for span in line.cells) and not any(other.label for other in below)

    def _is_full(self, above: Line, label: Line, is_tight: bool) -> bool:
        """Whether a line without figures is the start of a long label, and no title of a section."""
        word = label.words[0]
        had_room = above.right + word.right - word.left + label.size < self._columns[0].right
        is_long = len(above.words) >= 3 and not had_room
        return (is_long and (is_tight or label.left > above.left + 1)) or (is_tight and self._is_ruled)


def _opens_row(line: _Placed) -> bool:
    label = line.label
    return label is not None and not label.starts_in_lower_case and line.drop >= _OVERLAPPING


def _is_mid_sentence(line: _Placed) -> bool:
    return all(cell.starts_in_lower_case for cell in line.cells.values()) and len(line.cells) == 1


def _is_unfinished(label: Line) -> bool:
    text = label.text
    is_open = text.count("(") > text.count(")")
    return is_open or text.endswith((",", "-", "/")) or label.words[-1].text in _JOINING_WORDS
