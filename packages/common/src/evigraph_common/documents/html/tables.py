"""HTML tables: where each cell stands, and whether the table holds data or only lays the page out."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element
from turbohtml.cssom import computed_style

from evigraph_common.documents.document import check_cell_count
from evigraph_common.documents.html.elements import is_hidden

_WIDEST_SPAN = 1000  # As in browsers.
_LONGEST_CELL = 1000
_LONGEST_CELL_OF_A_LONE_ROW = 200


class PlacedCell(NamedTuple):
    element: Element
    row: int
    column: int
    row_span: int
    column_span: int


def children(parent: Element, *tags: str) -> Iterator[Element]:
    """The children with one of `tags` that are shown."""
    for child in parent.children:
        if isinstance(child, Element) and child.tag in tags and not is_hidden(child, computed_style(child)):
            yield child


def _span(cell: Element, attribute: str, most: int) -> int:
    value = (cell.attr(attribute) or "").strip()[:9]
    span = int(value) if value.isdecimal() else 1
    if span == 0 and attribute == "rowspan":
        return most
    return max(1, min(span, most))


def place_cells(table: Element) -> list[PlacedCell]:
    """A table's cells, row by row, in the places that a browser gives them."""
    cells = []
    taken_until: dict[int, int] = {}
    row = 0
    for group in (*children(table, "thead"), *children(table, "tbody"), *children(table, "tfoot")):
        lines = list(children(group, "tr"))
        group_end = row + len(lines)
        for line in lines:
            column = 0
            for cell in children(line, "td", "th"):
                while taken_until.get(column, 0) > row:
                    column += 1
                height, width = _span(cell, "rowspan", group_end - row), _span(cell, "colspan", _WIDEST_SPAN)
                check_cell_count((row + height) * (column + width))
                cells.append(PlacedCell(cell, row, column, height, width))
                taken_until.update(dict.fromkeys(range(column, column + width), row + height))
                column += width
            row += 1
    return cells


def marked_header_rows(cells: list[PlacedCell]) -> int:
    """The number of rows before the first data cell that has any text."""
    for cell in cells:
        if cell.element.tag == "td" and cell.element.text.strip() and not cell.element.closest("thead"):
            return cell.row
    return 1


def is_for_layout(table: Element, cells: list[PlacedCell]) -> bool:
    """Whether a table's cells are parts of a page, to be read one after another."""
    if table.attr("role") in ("presentation", "none"):
        return True
    filled = [cell for cell in cells if cell.element.text.strip()]
    if len({cell.column for cell in filled}) < 2:
        return True
    if any(cell.element.tag == "th" for cell in filled):
        return False
    is_lone_row = len({cell.row for cell in filled}) == 1
    longest = max(len(" ".join(cell.element.text.split())) for cell in filled)
    if longest > (_LONGEST_CELL_OF_A_LONE_ROW if is_lone_row else _LONGEST_CELL):
        return not (is_lone_row and len(filled) == 2 and len(filled[0].element.text.strip()) <= 6)
    return table.select_one("table, h1, h2, h3, pre" if is_lone_row else "table, h1, h2, h3") is not None
