"""HTML tables: where each cell stands, and whether the table holds data or only lays the page out."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element
from turbohtml.cssom import computed_style

from evigraph_common.documents.document import check_cell_count
from evigraph_common.documents.grids import LONGEST_CELL_OF_A_LONE_ROW
from evigraph_common.documents.html.elements import is_hidden, takes_no_room

_WIDEST_SPAN = 1000  # As in browsers.
_LONGEST_CELL = 1000
_CELL_ROLES = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"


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


def is_table(element: Element) -> bool:
    """Whether an element is a `table`, or has that role and all of its text in cells."""
    if element.attr("role") not in ("table", "grid") or element.tag == "table":
        return element.tag == "table"
    in_cells = "".join(cell.text for row in element.select("[role=row]") for cell in row.select(_CELL_ROLES))
    return "".join(in_cells.split()) == "".join(element.text.split())


def _row_groups(table: Element) -> Iterator[list[Element]]:
    if table.tag != "table":
        yield [row for row in table.select("[role=row]") if not is_hidden(row, computed_style(row))]
    for tag in ("thead", "tbody", "tfoot"):
        for group in children(table, tag):
            yield list(children(group, "tr"))


def _cells_of(row: Element) -> list[Element]:
    """A cell that is struck out still holds its column."""
    if row.tag == "tr":
        cells = [child for child in row.children if isinstance(child, Element) and child.tag in ("td", "th")]
    else:
        cells = list(row.select(_CELL_ROLES))
    return [cell for cell in cells if not takes_no_room(cell, computed_style(cell))]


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
    for lines in _row_groups(table):
        group_end = row + len(lines)
        for line in lines:
            column = 0
            for cell in _cells_of(line):
                while taken_until.get(column, 0) > row:
                    column += 1
                height, width = _span(cell, "rowspan", group_end - row), _span(cell, "colspan", _WIDEST_SPAN)
                check_cell_count((row + height) * (column + width))
                cells.append(PlacedCell(cell, row, column, height, width))
                taken_until.update(dict.fromkeys(range(column, column + width), row + height))
                column += width
            row += 1
    return cells


def _is_header(cell: Element) -> bool:
    return cell.tag == "th" or cell.attr("role") in ("columnheader", "rowheader")


def marked_header_rows(cells: list[PlacedCell]) -> int:
    """The number of rows before the first data cell that has any text."""
    for cell in cells:
        is_header = _is_header(cell.element) or cell.element.closest("thead")
        if cell.element.text.strip() and not is_header:
            return cell.row
    return 1


def is_for_layout(table: Element, cells: list[PlacedCell]) -> bool:
    """Whether a table's cells are parts of a page, to be read one after another."""
    if table.attr("role") in ("presentation", "none"):
        return True
    filled = [cell for cell in cells if cell.element.text.strip()]
    if len({cell.column for cell in filled}) < 2:
        return True
    if any(_is_header(cell.element) for cell in filled):
        return False
    is_lone_row = len({cell.row for cell in filled}) == 1
    longest = max(len(" ".join(cell.element.text.split())) for cell in filled)
    if longest > (LONGEST_CELL_OF_A_LONE_ROW if is_lone_row else _LONGEST_CELL):
        return not (is_lone_row and len(filled) == 2 and len(filled[0].element.text.strip()) <= 6)
    return table.select_one("table, h1, h2, h3, pre" if is_lone_row else "table, h1, h2, h3") is not None
