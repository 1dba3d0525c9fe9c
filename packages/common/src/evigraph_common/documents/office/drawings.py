"""The words and figures of charts and diagrams, which Office keeps in parts of their own."""

from evigraph_common.documents.archive import Xml, attribute, number
from evigraph_common.documents.document import AnyPiece, CellPiece, Piece
from evigraph_common.documents.grids import make_table
from evigraph_common.documents.office.number_formats import show_number
from evigraph_common.documents.office.package import Part


def graphic_pieces(graphic: Xml, part: Part) -> list[AnyPiece]:
    """What a `chart` or a diagram's `relIds` element in `part` stands for."""
    if chart := part.follow(attribute(graphic, "id")):
        return _chart(chart.root)
    diagram = part.follow(attribute(graphic, "dm"))
    paragraphs = diagram.root.iter("p") if diagram else ()
    return [Piece(_words(paragraph), "list_item") for paragraph in paragraphs]


def _words(element: Xml | None) -> str:
    return "" if element is None else "".join(text.text or "" for text in element.iter("t", "v"))


def _chart(root: Xml) -> list[AnyPiece]:
    """A chart as its title and a table, with a row for each category and a column for each series."""
    title = " ".join(_words(title) for title in root.iter("title"))
    rows: dict[tuple[int, str], int] = {}
    cells = []
    for column, series in enumerate(root.iter("ser"), 1):
        cells.append(CellPiece(_words(series.find("tx")), 0, column))
        categories = _points(series.xpath("cat | xVal"))
        values = _points(series.xpath("val | yVal"))
        for index in sorted(categories | values):
            row = rows.setdefault((index, categories.get(index, "")), len(rows) + 1)
            cells.append(CellPiece(values.get(index, ""), row, column))
    cells += [CellPiece(category, row, 0) for (_, category), row in rows.items()]
    cells.sort(key=lambda cell: (cell.row, cell.column))
    return [Piece(title), make_table(cells, marked_header_rows=1)._replace(caption=title)]


def _points(sources: list[Xml]) -> dict[int, str]:
    points: dict[int, str] = {}
    for source in sources:
        code = source.findtext(".//formatCode")
        for point in source.iter("pt"):
            value = point.findtext("v", "")
            # Of nested categories, the innermost come first.
            points.setdefault(number(point, "idx"), show_number(value, code) if code else value)
    return points
