"""How far a table reaches, up and down from its first line with several cells."""

import re
from itertools import pairwise

from evigraph_common.documents.pdf.line_ends import ends_sentence
from evigraph_common.documents.pdf.lines import BULLET, Line
from evigraph_common.documents.pdf.paragraphs import CAPTION
from evigraph_common.documents.pdf.tables.cells import (
    CellLine,
    is_amount,
    is_figure,
    is_period,
    is_year,
)

# Distances are in ems.
_WIDEST_ROW_GAP = 4.5
_WIDEST_HEADER_GAP = 2.2
_MOST_LABEL_LINES = 5
MARKER = re.compile(
    r"[-–—*+o☐☒†‡§]{1,3}|[(\[]?(\d{1,3}(\.\d{1,3})*|[A-Za-z](\.\d+)*|[ivxIVX]{2,5})[.)\]]?"
    r"|(?i:item|section|article|note|part|chapter) [\dIVX.]+[A-Z]?[.:]?|\[[A-Z][\w+ ]{1,9}\d[a-z]?\]"
)


def _drop(above: CellLine, below: CellLine) -> float:
    if above.line.page != below.line.page:
        return 0
    return (below.line.baseline - above.line.baseline) / max(above.line.size, below.line.size)


def gaps_of(row: CellLine) -> list[tuple[float, float]]:
    return [(before.right, after.left) for before, after in pairwise(row.cells)]


def _lines_up(row: CellLine, other: CellLine) -> bool:
    """Whether two lines have a gap in the same place, or one lies wholly beside a gap of the other."""
    gaps = [(float("-inf"), row.cells[0].left), *gaps_of(row), (row.cells[-1].right, float("inf"))]
    least = 0.3 * row.line.size
    return any(
        min(end, right) - max(start, left) > least for start, end in gaps for left, right in gaps_of(other)
    )


def extend_down(rows: list[CellLine], first: int, sure: int = 0) -> int:
    """The end of the table whose first line with several cells is `first`. Lines before `sure` are in it."""
    divided = [rows[first]]
    amounts = [cell for cell in rows[first].cells[1:] if is_amount(cell)]
    has_body = bool(amounts) and not rows[first].line.style.bold
    end = first + 1
    for index in range(first + 1, len(rows)):
        row = rows[index]
        if index >= sure:
            widest_gap = _WIDEST_ROW_GAP * (1.6 if _is_like(row, divided[-1]) else 1)
            if _drop(rows[index - 1], row) > widest_gap or index - end > _MOST_LABEL_LINES:
                break
            if has_body and _repeats_header(row, divided[0]):
                break
            if not _fits(row, divided[-6:]) or (has_body and _opens_header(row, rows[index - 1], amounts)):
                break
        if len(row.cells) > 1:
            divided.append(row)
            found = [cell for cell in row.cells[1:] if is_amount(cell)]
            amounts = found if len(found) >= len(amounts) else amounts
            has_body = has_body or bool(found)
            end = index + 1
        elif index < sure or (end == index and _ends_row(rows[first : index + 1], divided[-1])):
            end = index + 1
    return end


def _is_like(row: CellLine, other: CellLine) -> bool:
    if len(row.cells) != len(other.cells) or row.line.style != other.line.style:
        return False
    pairs = zip(row.cells, other.cells, strict=True)
    return all(min(abs(one.left - two.left), abs(one.right - two.right)) < 1 for one, two in pairs)


def _fits(row: CellLine, divided: list[CellLine]) -> bool:
    if row.line.size > 1.2 * max(other.line.size for other in divided):
        return False
    if len(row.cells) == 1:
        cell = row.cells[0]
        in_first_column = cell.left < max(other.cells[0].right for other in divided)
        # A label may be longer than those above it, but does not run over the last column.
        reach = max(other.cells[min(2, len(other.cells) - 1)].left for other in divided)
        is_sentence = cell.text.endswith(".") and len(cell.words) > 8
        limit = max(other.cells[1].left for other in divided) if is_sentence else reach
        return not in_first_column or cell.right < limit or any(_is_under(cell, other) for other in divided)
    first, second = row.cells[:2]
    is_item = len(row.cells) == 2 and MARKER.fullmatch(first.text) and not is_figure(second)
    if (is_item and first.left < divided[0].cells[0].right) or BULLET.fullmatch(first.text):
        return any(abs(cell.left - second.left) < 1 for other in divided for cell in other.cells[1:])
    return any(_lines_up(row, other) for other in divided)


def _is_under(cell: Line, row: CellLine) -> bool:
    """Whether a cell starts where one of a row's later cells does."""
    return any(abs(cell.left - other.left) < 1 for other in row.cells[1:])


def _repeats_header(row: CellLine, header: CellLine) -> bool:
    is_alike = len(row.cells) > 1 and row.cells[0].text == header.cells[0].text
    return is_alike and not any(map(is_amount, row.cells + header.cells))


def _opens_header(row: CellLine, above: CellLine, amounts: list[Line]) -> bool:
    """Whether words or years stand over the columns of figures again, as the header of another table."""
    over = [cell for cell in row.cells if any(cell.left < a.right and a.left < cell.right for a in amounts)]
    is_set_apart = _drop(above, row) > 1.6
    if len(row.cells) == 1:
        is_inside = bool(amounts) and row.line.right > amounts[0].left and row.line.left > above.line.left + 1
        return is_inside and is_set_apart and not is_amount(row.cells[0])
    if not over or any(map(is_amount, row.cells[1:])) or is_amount(over[0]):
        return False
    has_names = any(is_year(cell) or re.search(r"[^\W\d]{3}", cell.text) for cell in over)
    is_unlabelled = len(over) == len(row.cells) > 1
    return ((is_set_apart or is_unlabelled) and has_names) or (len(over) > 1 and all(map(is_year, over)))


def _ends_row(rows: list[CellLine], last: CellLine) -> bool:
    """Whether the last of these lines, which has one cell, belongs to the row `last`."""
    above, row = rows[-2:]
    cell = row.cells[0]
    if cell.left > last.cells[0].right or _is_under(cell, last):
        return _drop(above, row) < (2.6 if _is_under(cell, last) or is_figure(cell) else 1.5)
    is_ruled_off = any(rule.start < cell.right and rule.end > last.cells[1].left for rule in row.rules_above)
    if _drop(above, row) > 1.45 or is_ruled_off or row.line.size != last.line.size:
        return False
    is_inside = cell.right < last.cells[1].left and not cell.words[0].is_mark
    is_indented = cell.left > last.cells[0].left + 1
    is_long = (
        len(last.cells[0].words) > 4 and not ends_sentence(cell.text) and cell.style == last.cells[0].style
    )
    drops = [_drop(*pair) for pair in pairwise(rows[-12:]) if len(pair[1].cells) > 1]
    is_tight = _drop(above, row) < min(drops, default=0.86) - 0.06
    return is_inside and (cell.starts_in_lower_case or is_indented or is_long or is_tight)


def extend_up(rows: list[CellLine], first: int, end: int, floor: int) -> int:
    """The start of a table: headers with one cell may stand above its first line with several."""
    divided = [row for row in rows[first:end] if len(row.cells) > 1][:8]
    label_edge = min(row.cells[0].right for row in divided)
    values_edge = min(
        cell.left for row in divided for cell in row.cells if cell.left > label_edge or cell is row.cells[1]
    )
    has_header = not any(map(is_amount, rows[first].cells[1:]))
    start = first
    for index in range(first - 1, floor - 1, -1):
        line, drop = rows[index].line, _drop(rows[index], rows[index + 1])
        if len(rows[index].cells) > 1 or drop > _WIDEST_HEADER_GAP or line.size > rows[first].line.size + 1:
            break
        if line.right < values_edge:
            # The title of the first section, which counts only if a header stands above it.
            goes_on = rows[index + 1].line.starts_in_lower_case and drop < 1.5 and start == index + 1
            if drop < 0.8 or (goes_on and rows[index + 1].line.left < label_edge):
                start = index
            elif has_header or start < first or first - index > 2:
                break
            continue
        is_title = line.left < values_edge - 4 * line.size and len(line.words) > 3 and not is_period(line)
        if is_title or CAPTION.match(line.text) or line.left < label_edge or line.text.endswith((".", ":")):
            break
        start = index
    return start
