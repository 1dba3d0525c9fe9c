"""From the words of all pages to paragraphs and tables in reading order."""

from collections.abc import Sequence

from evigraph_common.documents.pdf.columns import split_columns
from evigraph_common.documents.pdf.flow import Part, join_columns
from evigraph_common.documents.pdf.headings import mark_headings
from evigraph_common.documents.pdf.line_numbers import without_line_numbers
from evigraph_common.documents.pdf.lines import Line, find_rows, lift_initials, straighten, tie_scripts
from evigraph_common.documents.pdf.marks import find_notes, mend_words
from evigraph_common.documents.pdf.page import Sheet
from evigraph_common.documents.pdf.paragraphs import Paragraph, ParagraphFinder, Typography
from evigraph_common.documents.pdf.running import find_running_lines
from evigraph_common.documents.pdf.tables import PrintedTable, find_tables

_LONGEST_LINE_END = 3
"""The characters that PDFium counts between two lines: a space, CR and LF."""


def find_parts(sheets: Sequence[Sheet]) -> list[Part]:
    """The document's headings, paragraphs and tables, without page numbers and repeats of running lines."""
    for sheet in sheets:
        straighten(sheet.words)
        lift_initials(sheet.words)
        tie_scripts(sheet.words)
    all_rows = without_line_numbers([find_rows(sheet.words, sheet.page) for sheet in sheets])
    pages = list(zip(sheets, all_rows, strict=True))
    typography = Typography(all_rows)
    running = find_running_lines(
        [(sheet, rows) for sheet, rows in pages if sheet.is_main], typography.body.size
    )

    columns: list[list[Part]] = []
    last_table = None
    for sheet, rows in pages:
        body = [row for row in rows if id(row) not in running.lines]
        found = _read_sheet(sheet, body, typography, last_table)
        if found and found[-1] and sheet.is_main:
            last = found[-1][-1]
            last_table = last if isinstance(last, PrintedTable) else None
        heads: list[Part] = []
        feet: list[Part] = []
        for row in rows:
            if id(row) in running.first_copies:
                is_head = body and row.baseline < body[0].baseline
                (heads if is_head else feet).append(Paragraph([mend_words(row)], "running_line"))
        columns += [heads, *found, feet]
    return mark_headings(join_columns(columns, typography.body), typography.body)


def _read_sheet(
    sheet: Sheet, rows: list[Line], typography: Typography, last_table: PrintedTable | None
) -> list[list[Part]]:
    """The parts of each column. Rows at the top that go on from `last_table` are added to it."""
    regions = split_columns(rows)
    notes = find_notes([row for region in regions for row in region], typography.body.size)
    columns: list[list[Part]] = []
    for index, region in enumerate(regions):
        lines = [mend_words(row, notes) for row in region]
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        finder = ParagraphFinder(typography, left, right, notes)
        column: list[Part] = []
        found = find_tables(lines, sheet, typography, last_table if sheet.is_main and not columns else None)
        for item in found:
            column += [item] if isinstance(item, PrintedTable) else finder.find(item)
        is_aside = not sheet.is_main or _is_flowed_around(regions, index, typography)
        for part in column:
            if isinstance(part, Paragraph):
                part.is_aside = is_aside
        columns.append(column)
    return columns


def _is_flowed_around(regions: list[list[Line]], index: int, typography: Typography) -> bool:
    """Whether the line after a region is the very next, in place and in drawing, to the line before it."""
    if not 0 < index < len(regions) - 1:
        return False
    above, below = regions[index - 1][-1], regions[index + 1][0]
    is_next_line = below.baseline > above.baseline and not typography.is_parted(above, below)
    last, first = above.words[-1], below.words[0]
    is_drawn_next = 0 < first.order - last.order <= len(last.text) + _LONGEST_LINE_END
    return is_next_line and is_drawn_next
