"""What holds for every page, however its words and rules are placed."""

import random
import re
from collections import Counter
from itertools import pairwise

from hypothesis import example, given, settings
from hypothesis import strategies as st

from evigraph_common.documents.pdf.assembly import assemble
from evigraph_common.documents.pdf.lines import find_rows
from evigraph_common.documents.pdf.page import Rule, Sheet, Style, Word
from evigraph_common.documents.pdf.paragraphs import Typography
from evigraph_common.documents.pdf.tables import PrintedTable, find_tables
from support.pdf_pages import Drawing, tables

TEXTS = (
    "Sales Total net of and Years ended June 30, 2023 2024 (in millions) Amount Rate Item 1. (a) Note: "
    "$ € ( ) % )% — - * ** N/A 0 7 1,204 (38) 4.5% 0.25 [1] • | é 売上 ...... Cost....... . _____"
)
LEADER = re.compile(r"[.\s]|[_=]{4,}")
# Seeds make a page far faster than strategies do, and a smaller page explains no more.
SEEDS = st.integers(0, 2**32)


def wild_line(chance, baseline, edges):
    size = chance.choice([10] * 6 + [7, 14])
    style = Style(size, bold=chance.random() < 0.2, fixed_pitch=chance.random() < 0.05)
    right = 0
    for edge in sorted(chance.sample(edges, chance.randint(1, len(edges)))):
        left = max(right + chance.choice([-4, 1, 3, 8]), edge + chance.choice([0, 0, 0, -25, 9, 30]))
        for text in chance.choices(TEXTS.split(), k=chance.choice([1, 1, 1, 2, 3, 7])):
            right = left + len(text) * size * chance.choice([0.5] * 20 + [0, 2])
            yield Word(text, left, right, baseline, style, 0)
            left = right + chance.choice([3, 3, 3, 6])


def wild_sheets(seed):
    """Pages that are nearly tables: shifted and overlapping cells, mixed type and stray rules."""
    chance = random.Random(seed)
    edges = chance.sample(range(50, 600, 45), chance.randint(2, 6))
    sheets = []
    for page in range(chance.randint(1, 3)):
        words, across, baseline = [], [], 150
        for _ in range(chance.randint(1, 12)):
            baseline += chance.choice([6, 11, 12, 12, 12, 18, 30])
            words += wild_line(chance, baseline, edges)
            if chance.random() < 0.3:
                start = chance.choice(edges)
                across.append(Rule(baseline + 2, start, start + chance.choice([20, 90, 600])))
        for order, word in enumerate(words):
            word.order = 20 * order
        down = [Rule(edge - 2, 100, chance.choice([200, 600])) for edge in edges if chance.random() < 0.2]
        sheets.append(Sheet(page, words, 0, 800, across, down))
    return sheets


def characters(words):
    return Counter("".join(LEADER.sub("", word.text) for word in words))


@given(SEEDS)
def test_every_word_is_in_one_cell_or_outside_all_tables(seed):
    sheets = wild_sheets(seed)
    rows = [find_rows(sheet.words, sheet.page) for sheet in sheets]
    parts, last = [], None
    for sheet, lines in zip(sheets, rows, strict=True):
        parts += [part for part in find_tables(lines, sheet, Typography(rows), last) if part]
        last = parts[-1] if isinstance(parts[-1], PrintedTable) else None
    lines = [line for part in parts for line in (part.lines if isinstance(part, PrintedTable) else part)]
    kept = characters(word for line in lines for word in line.words)
    assert kept == characters(word for sheet in sheets for word in sheet.words)
    for table in (part for part in parts if isinstance(part, PrintedTable)):
        cells = table.grid.cells
        places = [(cell.row, cell.column + at) for cell in cells for at in range(cell.column_span)]
        assert len(places) == len(set(places))
        assert all(cell.column_span > 0 for cell in cells)


@given(SEEDS)
def test_the_offsets_of_cells_and_pages_hold(seed):
    text, blocks, page_starts = assemble(wild_sheets(seed))
    assert all(above.end < below.start for above, below in pairwise(blocks))
    assert list(page_starts) == sorted(page_starts)
    assert all(start <= len(text) for start in page_starts)
    for block in (block for block in blocks if block.table):
        rows = [line.split(" | ") for line in text[block.start : block.end].split("\n")]
        for cell in block.table.cells:
            assert text[cell.start : cell.end] == rows[cell.row][cell.column]


@settings(max_examples=settings.default.max_examples // 5)
@given(SEEDS)
@example(seed=38)  # Typewritten figures that stand as close as the words of a justified line.
def test_a_drawn_statement_keeps_each_figure_under_its_year(tmp_path_factory, seed):
    chance = random.Random(seed)
    years = [str(2024 - at) for at in range(chance.randint(2, 4))]
    labels = ["Sales", "Cost of goods sold", "Tax", "Other income, net", "Wages", "Rent and rates", "Total"]
    forms = ["{:,}", "({:,})", "${:,}", "{}.5%", "-{}", "—"]
    body = []
    for label in chance.sample(labels, chance.randint(2, 7)):
        row = [
            chance.choice(forms).format(chance.randrange(1, 10 ** chance.choice([1, 3, 6]))) for _ in years
        ]
        if chance.random() < 0.2:
            row[chance.randrange(len(row))] = ""
        body.append([label, *row])
    page = Drawing(tmp_path_factory.mktemp("pdf") / "drawn.pdf")
    spacing, font = chance.choice([1, 1.3, 2]), chance.choice(["Helvetica", "Times-Roman", "Courier"])
    for line, row in enumerate([["", *years], *body]):
        page.row(line * spacing, *row, font=font)
    assert tables(page.read()) == [[["", *years], *body]]


def test_a_long_run_of_asterisks_is_no_figure(page):
    """A pattern that can split the run in many ways would never end."""
    rows = [
        ["Account", "Owner", "Sum"],
        ["Main", "*" * 40 + "7", "12"],
        ["Old", "2020" + "*" * 40 + "x", "9"],
    ]
    for line, row in enumerate(rows):
        for text, left in zip(row, (72, 150, 400), strict=True):
            page.put(text, line, left)
    assert tables(page.read()) == [rows]
