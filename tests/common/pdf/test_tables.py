"""Tables in PDFs, ruled and not."""

import re
from collections import Counter
from contextlib import closing

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from evigraph_common.documents import read_document
from evigraph_common.documents.pdf.assembly import assemble
from evigraph_common.documents.pdf.page import Rule, Sheet, Style, Word
from support.pdf_pages import blocks, tables

BOLD = "Helvetica-Bold"
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
RISKS = [
    ["Risk", "Owner", "Remedy"],
    [
        "The kiln may be delivered late, or not at all, by Ferrow Cement",
        "Ines Varga",
        "We hold back a fifth of the price until it has run for a month. Tarnby Glass has a spare one.",
    ],
    ["Timber prices may rise", "Oskel Timber Purchasing Board", "We buy ahead"],
    [
        "The river may flood the yard in the spring, as it did twice before",
        "Tom Reed",
        "A wall is being built along the bank, and the stock is kept on higher ground",
    ],
]


def typeset(path, rows, style=(), widths=None, **options):
    if widths:
        rows = [[Paragraph(text, getSampleStyleSheet()["Normal"]) for text in row] for row in rows]
    SimpleDocTemplate(str(path)).build([Table(rows, widths, style=list(style), **options)])
    return read_document(path)


def test_a_statement_keeps_every_figure_in_its_row_and_column(page):
    page.put("Results of the mills", 0, font=BOLD)
    page.put("(In millions)", 1.5)
    page.put("Years ended", 3, centre=360, font=BOLD)
    page.row(4.2, "", "June 30,", "June 30,", "", font=BOLD)
    page.row(5.2, "", "2024", "2023", "Change", font=BOLD)
    page.row(6.6, "Sales:")
    page.row(8, "Timber", "8,410", "7,020", "20")
    page.put("$", 8, left=290)
    page.put("$", 8, left=360)
    page.put("%", 8, left=484)
    page.row(9.4, "Glass and other goods that are sold to")
    page.row(10.4, "Builders", "", "(230", "")
    page.put(")", 10.4, left=413)
    page.row(11.8, "Total", "8,410", "6,790", "24", font=BOLD)
    page.put("Sales rose in both of the years, and the board expects them to rise in the next one too.", 14)
    document = page.read()
    assert [kind for kind, _ in blocks(document)] == ["heading", "paragraph", "table", "paragraph"]
    assert tables(document)[0] == [
        ["", "Years ended", "", ""],
        ["", "June 30, 2024", "June 30, 2023", "Change"],
        ["Sales:", "", "", ""],
        ["Timber", "$8,410", "$7,020", "20%"],
        ["Glass and other goods that are sold to Builders", "", "(230)", ""],
        ["Total", "8,410", "6,790", "24"],
    ]
    table = document.blocks[2].table
    assert (table.caption, table.header_rows) == ("Results of the mills (In millions)", 2)
    assert table.cells[1].column_span == 2


def test_headers_span_the_columns_that_repeat_under_them(page):
    page.row(0, "", "", "2024", "", "2023")
    page.row(1, "", "Amount", "Rate", "Amount", "Rate")
    page.row(2, "Tax", "474", "21.0", "437", "19.5")
    header = [cell for cell in page.read().blocks[0].table.cells if cell.row == 0]
    assert [(cell.column, cell.column_span) for cell in header] == [(0, 1), (1, 2), (3, 2)]


def test_a_new_header_opens_a_new_table(page):
    for line, years in [(0, ("2024", "2023")), (4, ("2022", "2021"))]:
        page.row(line, "", *years)
        page.row(line + 1, "Timber", "41", "45")
        page.row(line + 2, "Glass", "12", "9")
    assert [table[0] for table in tables(page.read())] == [["", "2024", "2023"], ["", "2022", "2021"]]


def test_years_can_be_values(page):
    rows = [["Firm", "Founded", "Listed"], ["Velmar", "1950", "1999"], ["Oskel", "1971", "2004"]]
    for line, row in enumerate([*rows, rows[1]]):
        page.row(line, *row)
    assert tables(page.read()) == [[*rows, rows[1]]]


def test_a_typescript_has_tables_and_its_double_spaces_are_none(page):
    prose = [
        "The mill was sold in May.  The buyer is Velmar Freight,",
        "and it paid $12 million.  It closed on Friday.",
    ]
    page.lines([*prose, "", "Firm            2023    2024", "Velmar Freight   410     455"], font="Courier")
    assert tables(page.read()) == [[["Firm", "2023", "2024"], ["Velmar Freight", "410", "455"]]]


def test_the_stretched_spaces_of_justified_lines_make_no_table(page):
    full = "the mill cut more timber this year than in any year before it, and"
    page.lines([full, "", full, "", full])
    for line in (1, 3):
        page.put(
            "the kiln ran all of the time.", line, left=page.put("so did the yard, as we said.", line) + 22
        )
    assert [kind for kind, _ in blocks(page.read())] == ["paragraph"]


def test_dots_that_lead_to_a_figure_are_a_gap(page):
    page.row(0, "Timber" + "." * 70, "410")
    page.row(1, "Glass" + " ." * 36, "98")
    assert tables(page.read()) == [[["Timber", "410"], ["Glass", "98"]]]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("rules", [GRID, []], ids=["ruled", "borderless"])
@pytest.mark.parametrize("columns", [(0, 1, 2), (0, 2)], ids=["three", "two"])
def test_wrapped_cells_of_prose_stay_in_their_rows(tmp_path, align, rules, columns):
    rows = [[row[column] for column in columns] for row in RISKS]
    widths = [(150, 90, 170)[column] for column in columns]
    document = typeset(tmp_path / "a.pdf", rows, [*rules, ("VALIGN", (0, 0), (-1, -1), align)], widths)
    assert tables(document) == [rows]


def test_rules_part_cells_that_almost_touch(tmp_path):
    rows = [["Firm", "Town", "Goods"], ["Velmar", "Oskel", "Timber"], ["Tarnby", "Ferro", "Glass"]]
    padding = [(side, (0, 0), (-1, -1), 1.5) for side in ("LEFTPADDING", "RIGHTPADDING")]
    assert tables(typeset(tmp_path / "a.pdf", rows, GRID + padding)) == [rows]


@pytest.mark.parametrize("repeated", [0, 1])
def test_rows_on_later_pages_keep_their_header_and_their_page(tmp_path, repeated):
    rows = [[f"Mill {number}", str(number * 7), "" if number % 3 else "1,200"] for number in range(100)]
    header = ["Site", "Staff", "Output"]
    document = typeset(tmp_path / "a.pdf", [header, *rows], repeatRows=repeated)
    assert all(block.table.header_rows == 1 for block in document.blocks)
    assert [table[0] for table in tables(document)] == [header] * (3 if repeated else 1)
    assert [row for table in tables(document) for row in table[1:]] == rows
    assert [document.page_at(document.text.index(f"Mill {number} ")) for number in (0, 50, 99)] == [1, 2, 3]


TEXTS = [
    "Total",
    "and",
    "net:",
    "2024",
    "1,234",
    "(56",
    "7.5",
    ")",
    "$",
    "%",
    "—",
    "(a)",
    "•",
    "Sales.",
    "1.",
]
SPOTS = st.tuples(st.sampled_from(TEXTS), st.sampled_from([3, 3, 6, 12, 40, 90]), st.booleans())
LINES = st.tuples(
    st.sampled_from([5, 12, 12, 18, 30]), st.lists(SPOTS, min_size=1, max_size=7), st.booleans()
)


@given(st.lists(LINES, min_size=1, max_size=14))
def test_no_layout_loses_or_alters_a_word(lines):
    words, rules, baseline = [], [], 200
    for drop, spots, is_ruled in lines:
        baseline, right = baseline + drop, 50
        for text, gap, bold in spots:
            left, right = right + gap, right + gap + 5 * len(text)
            words.append(Word(text, left, right, baseline, Style(10, bold), len(words)))
        if is_ruled:
            rules.append(Rule(baseline + 2, left, right + 40))
    printed = " ".join(word.text for word in words)
    text, found, _ = assemble([Sheet(0, words, 0, 1000, rules)])
    token = re.compile(r"[A-Za-z]+|\d+(?:[.,]\d+)*|[^\s|]")
    assert Counter(token.findall(text)) == Counter(token.findall(printed))
    for table in (block.table for block in found if block.table):
        last = table.cells[-1]
        places = sum(cell.row_span * cell.column_span for cell in table.cells)
        assert places == (last.row + 1) * (last.column + last.column_span)


@pytest.mark.realdata
def test_a_real_filing_keeps_its_statements(data_dir):
    document = read_document(data_dir / "chunk_kg/sec_10k/APPLE_2021_10K.pdf")
    rows = [row for table in tables(document) for row in table]
    assert ["Net income", "$94,680", "$57,411", "$55,256"] in rows
    assert not [block.heading for block in document.blocks if re.search(r"\d,\d{3}", block.heading)]


@pytest.mark.parametrize("figure", ["{} 450", "({} 120,5)", "{}'200", "€{}.4m", "${}.2B"])
def test_a_subtotal_without_a_label_is_a_row_however_its_figures_are_written(page, figure):
    rows = [["In millions of €", "2023", "2022"]]
    for number, label in enumerate(["Revenue", "Costs", "", "Tax"], 1):
        rows.append([label, figure.format(number), figure.format(number + 10)])
    for line, row in enumerate(rows):
        page.row(line, *row)
    assert tables(page.read()) == [rows]


def test_a_centred_header_stands_over_the_short_labels_to_its_left(page):
    rows = [["Firm", "Paid", "Owed"], ["Oskel", "40", "5"], ["Tarnby", "7", "12"]]
    page.put("Firm", 0, centre=170)
    page.row(0, "", *rows[0][1:])
    for line, row in enumerate(rows[1:], 1):
        page.row(line, *row)
    assert tables(page.read()) == [rows]


def test_a_long_label_may_end_right_before_a_currency_sign(page):
    page.row(0, "", "2023", "2022")
    page.put("Money market funds", 1, right=250)
    page.put("$", 1, left=254)
    page.row(1, "", "1,204", "900")
    page.put("Bonds", 2, left=160)
    page.row(2, "", "310", "75")
    assert tables(page.read())[0][1:] == [["Money market funds", "$1,204", "900"], ["Bonds", "310", "75"]]


def test_a_sparse_page_that_is_drawn_letter_by_letter_keeps_its_words(page):
    rows = [["Firm", "Paid", "Owed"], *([f"Half-way {n}", f"{n},200", f"({n})"] for n in range(10, 50))]
    for line, row in enumerate(rows):
        for left, text in zip((72, 400, 520), row, strict=True):
            for letter in text:
                left = page.put(letter, line, left)
    assert tables(page.read()) == [rows]
    with closing(pypdfium2.PdfDocument(page.path)) as pdf:  # The fault that this page provokes.
        assert "2\r\n0\r\n0" in pdf[0].get_textpage().get_text_range()


def test_a_header_may_wrap_inside_its_brackets(page):
    page.row(0, "", "Quoted", "Inputs (Level")
    page.row(1, "", "", "2)")
    page.row(2, "Funds", "1,204", "5")
    page.row(3, "Bonds", "7", "310")
    assert tables(page.read())[0][:2] == [["", "Quoted", "Inputs (Level 2)"], ["Funds", "1,204", "5"]]
