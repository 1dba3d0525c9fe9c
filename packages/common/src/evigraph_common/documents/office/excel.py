"""Excel workbooks as documents: the cells that are shown, with numbers in their formats."""

import logging
import re

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from evigraph_common.documents.archive import Archive, Xml, attribute, flag, number
from evigraph_common.documents.document import AnyPiece, CellPiece, Document, Piece
from evigraph_common.documents.office.number_formats import show_number
from evigraph_common.documents.office.package import Part, main_part, office_document
from evigraph_common.documents.raised import raised, resolve_raised
from evigraph_common.documents.sheets import sheet_pieces
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath

logger = logging.getLogger(__name__)

_DEFAULT_NAME = re.compile(r"Sheet ?\d*")
_ESCAPED = re.compile(r"_x00([01][0-9A-F])_")
_COLUMNS = 16_384
# Formats that differ by country, and so have no code in the file. These stand for dates.
_LOCAL_DATES = dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd")


def read_excel(path: StrPath) -> Document:
    """Read a workbook, with each sheet's name as a heading."""
    archive = Archive(path)
    book = main_part(archive, "workbook")
    values = _Values(book)
    pieces: list[AnyPiece] = []
    with_hidden_cells = []
    for entry in book.root.iter("sheet"):
        name = attribute(entry, "name")
        if attribute(entry, "state", "visible") != "visible":
            with_hidden_cells.append(name)
            continue
        sheet = book.follow(attribute(entry, "id"))
        if sheet is None:
            raise InputError(f"is damaged: it lacks the sheet {name!r}")
        try:
            cells = _shown_cells(sheet.root, values)
        except (ValueError, IndexError, KeyError) as error:
            raise InputError(f"is damaged: the sheet {name!r} has a cell that cannot be read") from error
        if any(flag(line, "hidden") for line in sheet.root.iter("row", "col")):
            with_hidden_cells.append(name)
        if cells and (pieces or not _DEFAULT_NAME.fullmatch(name)):
            pieces.append(Piece(name, "heading", 1))
        pieces += sheet_pieces(cells)
    if with_hidden_cells:
        logger.warning("%s: what is hidden of sheet %s is not read", path, preview(with_hidden_cells))
    if values.not_computed:
        cause = "holds a formula that was never computed, and is read as empty; open and save the workbook"
        logger.warning("%s: cell %s %s", path, preview(values.not_computed), cause)
    return office_document(archive, pieces, "xlsx")


class _Values:
    """Turns a workbook's cells into the text that they show."""

    def __init__(self, book: Part) -> None:
        self.not_computed: list[str] = []
        self._from_1904 = flag(book.root.find("workbookPr"), "date1904")
        strings = book.related("sharedStrings")
        self._strings = [_rich_text(item) for item in strings.root] if strings else []
        self._codes: dict[int, str] = {}
        if styles := book.related("styles"):
            codes = BUILTIN_FORMATS | _LOCAL_DATES | {44: '"$"#,##0.00;"$"(#,##0.00)'}
            for code in styles.root.iterfind("numFmts/numFmt"):
                codes[number(code, "numFmtId")] = attribute(code, "formatCode")
            for index, style in enumerate(styles.root.iterfind("cellXfs/xf")):
                self._codes[index] = codes.get(number(style, "numFmtId"), "General")

    def text(self, cell: Xml, row: int, column: int) -> str:
        kind, stored = cell.get("t", "n"), cell.findtext("v")
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell))
        if not stored:
            if kind != "str" and cell.find("f") is not None:
                self.not_computed.append(f"{get_column_letter(column)}{row}")
            return ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored in ("1", "true") else "FALSE"
        if kind == "n":
            code = self._codes.get(int(cell.get("s", 0)), "General")
            return show_number(stored, code, from_1904=self._from_1904)
        return str(stored)


def _rich_text(item: Xml) -> str:
    texts = [item.findtext("t", "")]
    for run in item.iterfind("r"):
        is_raised = attribute(run.find("rPr/vertAlign"), "val") == "superscript"
        texts.append(raised(run.findtext("t", "")) if is_raised else run.findtext("t", ""))
    return _ESCAPED.sub(" ", resolve_raised("".join(texts)))


def _shown_cells(sheet: Xml, values: _Values) -> list[CellPiece]:
    hidden_columns: set[int] = set()
    for columns in sheet.findall("cols/col")[:_COLUMNS]:
        if flag(columns, "hidden"):
            hidden_columns.update(range(number(columns, "min"), min(number(columns, "max"), _COLUMNS) + 1))
    spans = {}
    for merged in sheet.iterfind("mergeCells/mergeCell"):
        corners = attribute(merged, "ref").split(":")
        (top, left), (bottom, right) = coordinate_to_tuple(corners[0]), coordinate_to_tuple(corners[-1])
        spans[top, left] = max(1, bottom - top + 1), max(1, right - left + 1)
    cells = []
    row = 0
    for line in sheet.iterfind("sheetData/row"):
        row, column = number(line, "r", row + 1), 0
        if flag(line, "hidden"):
            continue
        for cell in line.iterfind("c"):
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            if column not in hidden_columns and (text := values.text(cell, row, column)).strip():
                cells.append(CellPiece(text, row, column, *spans.get((row, column), (1, 1))))
    return cells
