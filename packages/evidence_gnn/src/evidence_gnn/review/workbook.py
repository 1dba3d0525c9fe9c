"""The review workbook: an overview whose cells link to a sheet of quotes, and a short guide."""

import io
import logging
from collections.abc import Sequence
from typing import Any

import polars as pl
import xlsxwriter

from evidence_gnn.checklist.predictions import Prediction
from evidence_gnn.data.review_marks import WORKBOOK_FORMAT
from evigraph_common.files import StrPath
from evigraph_common.outputs import write_blocks
from evigraph_common.tables import check_fits_excel

logger = logging.getLogger(__name__)

_COLOURS = {"supports": "#C6E9CE", "found": "#CFE2F7", "contradicts": "#F8C9C4", "none": "#F3F4F6"}
_UNSURE_COLOUR = "#FFEDB3"
_UNSURE_FROM, _UNSURE_TO = 0.3, 0.7
_WIDTHS = {"post_id": 26, "criterion_id": 18, "criterion": 32, "quote": 70, "section": 20, "context": 70}
_NARROW, _OVERVIEW_WIDTH, _DOCUMENT_WIDTH = 13, 17, 45
_EXCEL_LINKS = 65_530
_HEADING = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#E8EEF4"}
# The text format keeps what a user types into these columns as text, too.
_TEXT = {"text_wrap": True, "valign": "top", "num_format": "@"}

_GUIDE = {
    "Overview": "Each cell is the probability that the document has evidence, so a column sorts by it. A "
    "click leads to the quotes. Filter that sheet and do not sort it, or the links will lead to other rows.",
    "Colours": "Green supports the criterion, and red contradicts it. Blue was found, with no stance. Grey "
    f"has none. Yellow is unsure, from {_UNSURE_FROM} to {_UNSURE_TO}: check those first.",
    "To correct": "In Quotes, clear a wrong quote, paste a better one, or add a row for one that was missed.",
    "reviewed": "Write yes in every row that you checked, also where nothing was found. Only those rows "
    "become labels when you give this file to: evidence-gnn import files --labels",
    "p": "The probability that this quote is evidence.",
    "p_evidence": "The probability that the document has any evidence for the criterion.",
    "context": "The text around the quote, which stands at […].",
    "basis": "What the criterion was known by. The most reliable first: labels, few labels or examples, and "
    "its wording alone.",
}


def write_review_workbook(path: StrPath, predictions: Sequence[Prediction], quotes: pl.DataFrame) -> None:
    """`quotes` has a row for each quote of `predictions`, in order, and one for each that has none."""
    documents = list(dict.fromkeys(prediction.post_id for prediction in predictions))
    criteria = list(dict.fromkeys(prediction.criterion_id for prediction in predictions))
    check_fits_excel(quotes, path)
    check_fits_excel(pl.DataFrame(schema=dict.fromkeys(map(str, range(len(criteria) + 1)), pl.String)), path)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        for name, value in WORKBOOK_FORMAT.stamp.items():
            workbook.set_custom_property(name, str(value))
        _write_overview(workbook, predictions, documents, criteria)
        _write_quotes(workbook, quotes)
        _write_guide(workbook)
    write_blocks(path, [content.getvalue()])


def _write_overview(
    workbook: Any, predictions: Sequence[Prediction], documents: list[str], criteria: list[str]
) -> None:
    sheet, text = workbook.add_worksheet("Overview"), workbook.add_format(_TEXT)
    corner = "document"
    while corner in criteria:
        corner += " name"
    _write_header(workbook, sheet, [corner, *criteria], len(documents))
    sheet.set_column(0, 0, _DOCUMENT_WIDTH)
    sheet.set_column(1, len(criteria), _OVERVIEW_WIDTH)
    row_of = {name: row for row, name in enumerate(documents, 1)}
    column_of = {name: column for column, name in enumerate(criteria, 1)}
    for name, row in row_of.items():
        sheet.write_string(row, 0, name, text)

    # The cell holds the number, and its format shows the word.
    styles = {
        (word, is_unsure): workbook.add_format(
            {
                "num_format": f'"{word} "0.00',
                "valign": "top",
                "bg_color": _UNSURE_COLOUR if is_unsure else colour,
            }
        )
        for word, colour in _COLOURS.items()
        for is_unsure in (False, True)
    }
    if not (linked := len(predictions) <= _EXCEL_LINKS):
        logger.warning("Excel allows %s links a sheet, so the overview has none", f"{_EXCEL_LINKS:,}")
    quote_row = 2
    for prediction in predictions:
        cell = row_of[prediction.post_id], column_of[prediction.criterion_id]
        if linked:
            sheet.write_url(*cell, f"internal:Quotes!D{quote_row}")
        style = styles[prediction.finding, _UNSURE_FROM <= prediction.p_evidence <= _UNSURE_TO]
        sheet.write_number(*cell, round(prediction.p_evidence, 3), style)
        quote_row += max(len(prediction.evidence), 1)


def _write_quotes(workbook: Any, quotes: pl.DataFrame) -> None:
    sheet, text = workbook.add_worksheet("Quotes"), workbook.add_format(_TEXT)
    styles = {
        pl.String: text,
        pl.Float64: workbook.add_format({"valign": "top", "num_format": "0.00"}),
        pl.Int64: workbook.add_format({"valign": "top"}),
    }
    _write_header(workbook, sheet, quotes.columns, quotes.height)
    for x, column in enumerate(quotes.iter_columns()):
        style = styles[type(column.dtype)]
        sheet.set_column(x, x, _WIDTHS.get(column.name, _NARROW), style)
        write = sheet.write_string if style is text else sheet.write_number
        for y, value in enumerate(column, 1):
            if value is not None:
                write(y, x, value, style)

    def cells(name: str) -> tuple[int, int, int, int]:
        return 1, quotes.columns.index(name), quotes.height, quotes.columns.index(name)

    scale = {"type": "2_color_scale", "min_color": "#FFFFFF", "max_color": "#8DB9E8"}
    bounds = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
    for name in ("p", "p_evidence"):
        sheet.conditional_format(*cells(name), scale | bounds)
    for name, words in {"stance": ("supports", "contradicts"), "reviewed": ("yes", "no")}.items():
        sheet.data_validation(*cells(name), {"validate": "list", "source": list(words)})
        for word, colour in zip(words, (_COLOURS["supports"], _COLOURS["contradicts"]), strict=True):
            rule = {"type": "cell", "criteria": "==", "value": f'"{word}"'}
            sheet.conditional_format(
                *cells(name), rule | {"format": workbook.add_format({"bg_color": colour})}
            )


def _write_guide(workbook: Any) -> None:
    sheet = workbook.add_worksheet("Guide")
    heading, text = workbook.add_format(_HEADING), workbook.add_format(_TEXT)
    sheet.set_column(0, 0, _NARROW)
    sheet.set_column(1, 1, 100)
    for row, (term, meaning) in enumerate(_GUIDE.items()):
        sheet.write_string(row, 0, term, heading)
        sheet.write_string(row, 1, meaning, text)


def _write_header(workbook: Any, sheet: Any, names: Sequence[str], rows: int) -> None:
    heading = workbook.add_format(_HEADING)
    for column, name in enumerate(names):
        sheet.write_string(0, column, name, heading)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, rows, len(names) - 1)
