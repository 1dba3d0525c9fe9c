"""A table's header: how many lines it has, and which columns each of its cells stands over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Rule
from evigraph_common.documents.pdf.tables.cells import (
    CellLine,
    is_amount,
    is_figure,
    is_period,
    is_unit,
    is_year,
)
from evigraph_common.documents.pdf.tables.columns import Column, place_cells

_MOST_LINES = 8


@dataclass
class HeaderCell:
    lines: list[Line]
    span: range
    level: int
    """0 directly above the body."""


def count_header_lines(rows: Sequence[CellLine]) -> int:
    """The header ends before the first row of figures, or where its type or a rule shows."""
    label_edge = min(row.cells[0].right for row in rows if len(row.cells) > 1 or row is rows[-1])
    label_edge = max(label_edge, min(row.line.left for row in rows) + 3 * rows[0].line.size)
    has_figures = any(is_figure(cell) for row in rows[1:] for cell in row.cells[1:])
    count, named = 0, False
    for index, row in enumerate(rows[: min(_MOST_LINES, len(rows) - 1)]):
        has_label = row.cells[0].left < label_edge
        values = row.cells[has_label:]
        if not values or (len(row.cells) == 1 and count and row.line.text.endswith(":")):
            if named and not _ends_stub(row, rows[index - 1]):
                break
            count += named
            continue
        amounts = [cell for cell in values if _is_value(cell)]
        if amounts and (has_label or not all(cell.words[0].text.rstrip("*").isdigit() for cell in amounts)):
            break
        if has_label and all(re.fullmatch(r"\W*0?(\.0+)?\W*", cell.text) for cell in values):
            break
        if named and has_label and _has_years(row) and _has_years(rows[index + 1]):
            break
        # A row of figures has a label, so words without one still name the columns.
        is_sure = has_figures and not has_label and len(values) > 1
        if (named or (has_label and count)) and not (
            is_sure or _goes_on(rows[count - 1], row, values, named)
        ):
            break
        count = index + 1
        if has_label and len(values) * 2 >= max(len(other.cells) for other in rows) - 1:
            named = True
    return count if count and (has_figures or _is_marked(rows, count)) else 0


def _is_value(cell: Line) -> bool:
    """`$000` is a unit, and `2)` is the end of a wrapped `(Level 2)`."""
    closes_bracket = cell.text.endswith(")") and "(" not in cell.text
    return is_amount(cell) and re.search("[1-9]", cell.text) is not None and not closes_bracket


def _has_years(row: CellLine) -> bool:
    """In two rows running, years are the table's values."""
    return any(map(is_year, row.cells[1:]))


def _ends_stub(row: CellLine, above: CellLine) -> bool:
    """Whether a line in the first column still belongs to that column's header."""
    stub = above.cells[0].text
    goes_on = row.line.starts_in_lower_case and not (row.rules_above or row.line.text.endswith(":"))
    return is_unit(row.line) or stub.count("(") > stub.count(")") or goes_on


def _goes_on(above: CellLine, row: CellLine, values: list[Line], is_named: bool) -> bool:
    """Whether a line is still of the header, though the lines above could be all of it."""
    if all(is_year(cell) or is_unit(cell) for cell in values):
        return True
    is_ruled_off = any(rule.start <= row.line.left + 1 < rule.end for rule in row.rules_above)
    if above.cells[-1].style.bold != values[-1].style.bold:
        return False
    is_short = all(len(cell.words) <= 8 for cell in values)
    if not is_named:
        return is_short
    if is_ruled_off or row.line.baseline - above.line.baseline > 1.6 * row.line.size:
        return False
    return values[-1].style.bold or len(values) == len(row.cells) or values[0].text[0] == "("


def _is_marked(rows: Sequence[CellLine], count: int) -> bool:
    """Whether the first lines of a table of words are set as its header."""
    last, body = rows[count - 1], rows[count]
    if last.cells[-1].style != body.cells[-1].style:
        return True
    is_short = all(
        len(cell.words) <= 4 and not cell.text.removesuffix("No.").endswith((".", ":")) for cell in last.cells
    )
    is_over_numbers = body.line.text[0].isdigit() and not any(map(str.isdigit, last.line.text))
    return is_short and (len(last.cells) > 2 or bool(body.rules_above) or is_over_numbers)


def build_header(rows: Sequence[CellLine], count: int, columns: Sequence[Column]) -> list[HeaderCell]:
    """The header's cells. Lines that stand over the same columns are one cell."""
    cells: list[HeaderCell] = []
    highest: dict[int, HeaderCell] = {}
    for index in reversed(range(count)):
        placed = place_cells(rows[index], columns)
        spans = _Spans(placed, columns, highest, rows[index + 1].rules_above).find()
        for span, line in zip(spans, placed.values(), strict=True):
            below = [highest[column] for column in span if column in highest]
            if below and below[0].span == span and all(cell is below[0] for cell in below):
                below[0].lines.insert(0, line)
                continue
            cell = HeaderCell([line], span, max((cell.level + 1 for cell in below), default=0))
            cells.append(cell)
            highest.update(dict.fromkeys(span, cell))
    return cells


def _is_date(cell: HeaderCell) -> bool:
    words = [word for line in cell.lines for word in line.words]
    return len(words) <= 3 and is_year(cell.lines[-1].with_words(words[-1:]))


class _Spans:
    """Widens the cells of one header line to the columns that they name."""

    def __init__(
        self,
        placed: dict[range, Line],
        columns: Sequence[Column],
        below: dict[int, HeaderCell],
        rules: Sequence[Rule],
    ) -> None:
        self._placed = placed
        self._columns = columns
        self._below = below
        self._rules = rules

    def find(self) -> list[range]:
        own = list(self._placed)
        values = [span for span in own if span.start > 0]
        if len(values) == 1 and (shared := self._shared(values[0])):
            return [shared if span.start > 0 else range(1) for span in own]
        if not self._below:
            return own
        spans: list[range] = []
        groups = self._repeated_groups()
        for index, (span, cell) in enumerate(self._placed.items()):
            start = max(spans[-1].stop if spans else 0, min(span.start, 1))
            room = range(start, own[index + 1].start if index + 1 < len(own) else len(self._columns))
            wider = self._underlined(cell) or groups.get(span) or self._centred(cell, span, room)
            fits = span.start > 0 and room.start <= wider.start and wider.stop <= room.stop
            spans.append(wider if fits else range(max(span.start, room.start), span.stop))
        return spans

    def _shared(self, span: range) -> range | None:
        """A unit holds for all the columns of figures, and a period for all the years below it."""
        cell = self._placed[span]
        if self._below and self._underlined(cell):
            return None
        if is_unit(cell):
            return range(1, len(self._columns)) if not self._below or span.start in self._below else None
        years = [column for column, below in self._below.items() if column and _is_date(below)]
        if is_period(cell) and span.start in years and len(years) == max(years) - min(years) + 1:
            shared = range(min(years), max(years) + 1)
            return shared if self._is_whole(shared) else None
        return None

    def _underlined(self, cell: Line) -> range | None:
        """The columns that a rule under this cell alone runs over."""
        for rule in self._rules:
            over = [other for other in self._placed.values() if rule.start < other.centre < rule.end]
            is_own = len(over) == 1 and over[0] is cell and rule.start > self._columns[0].centre
            if is_own and rule.end - rule.start > cell.right - cell.left + 2:
                met = [i for i, column in enumerate(self._columns) if rule.start < column.centre < rule.end]
                if met:
                    return range(met[0], met[-1] + 1)
        return None

    def _repeated_groups(self) -> dict[range, range]:
        """Under "2019" and "2018" may stand "Amount, Rate, Amount, Rate"."""
        spans = [span for span in self._placed if span.start > 0]
        named = sorted(column for column in self._below if column > 0)
        if len(spans) < 2 or len(named) % len(spans) or len(named) <= len(spans):
            return {}
        width = len(named) // len(spans)
        names = [self._below[column].lines[-1].words[0].text for column in named]
        groups = [range(named[start], named[start + width - 1] + 1) for start in range(0, len(named), width)]
        is_repeated = names[width:] == names[:-width] and len({self._placed[span].text for span in spans}) > 1
        if is_repeated and all(span.start in group for span, group in zip(spans, groups, strict=True)):
            return dict(zip(spans, groups, strict=True))
        return {}

    def _centred(self, cell: Line, span: range, room: range) -> range:
        """The widest run of columns that a cell is centred over, unless it tops one column's own header."""
        under = self._below.get(span.start)
        if under and len(span) == 1:
            line = under.lines[0]
            is_flush = min(abs(cell.left - line.left), abs(cell.right - line.right)) < 1.5
            is_stacked = is_flush or abs(cell.centre - line.centre) < 1.5
            is_alone = sum(other.start > 0 for other in self._placed) == 1
            is_over_years = is_alone and is_year(under.lines[-1]) and len(under.lines) == 1 and not is_flush
            if is_stacked and not is_over_years and line.baseline - cell.baseline < 1.5 * cell.size:
                return under.span if under.span.start >= room.start and under.span.stop <= room.stop else span
        best = span
        for start in range(room.start, min(span.start + 2, room.stop)):
            for stop in range(max(span.stop - 1, start + 1), room.stop + 1):
                left, right = self._columns[start].left, self._columns[stop - 1].right
                slack = 0.3 * (right - left) / (stop - start) + cell.size / 2
                is_centred = abs((left + right) / 2 - cell.centre) < slack
                if is_centred and stop - start > len(best) and self._is_whole(range(start, stop)):
                    best = range(start, stop)
        return best

    def _is_whole(self, span: range) -> bool:
        """Whether a run of columns cuts through no header below it."""
        ends = (self._below[column].span for column in (span[0], span[-1]) if column in self._below)
        return all(span.start <= other.start and other.stop <= span.stop for other in ends)
