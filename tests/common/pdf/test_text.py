"""Reading order, line ends, marks, running lines and headings in PDFs."""

import pytest
from lemminflect import getAllLemmas
from reportlab.pdfgen.canvas import Canvas

from evigraph_common import InputError
from evigraph_common.documents import read_document
from evigraph_common.documents.pdf.line_ends import LineJoiner, _lexicon
from support.pdf_pages import blocks

BOLD = "Helvetica-Bold"
SENTENCE = "The mill cut more timber this year than in any year before it."
COLUMNS = [
    ["Velmar Freight bought a mill in", "the north, and it plans to keep", "all of the staff who work at"],
    ["the site until the new kiln has", "been built beside the river by", "Ferrow Cement, which won the"],
    ["contract in May after a contest", "that lasted for more than two", "years and cost a small fortune."],
]


@pytest.mark.parametrize("by_row", [True, False])
def test_three_columns_are_read_in_turn_however_they_are_drawn(page, by_row):
    places = [(line, column) for column in range(3) for line in range(3)]
    page.put("Deals", -3, font=BOLD, size=18)
    for line, column in sorted(places) if by_row else places:
        page.put(COLUMNS[column][line], line, left=72 + 165 * column)
    page.put(f"{SENTENCE} {SENTENCE[:30]}", 5)
    text = " ".join(line for column in COLUMNS for line in column)
    assert blocks(page.read())[:2] == [("heading", "Deals"), ("paragraph", text)]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_that_is_drawn_sideways_reads_as_an_upright_one(page, angle):
    page.canvas.translate(306, 396)
    page.canvas.rotate(angle)
    page.canvas.translate(-306, -600)
    page.lines(COLUMNS[0])
    page.row(5, "Firm", "2023", "2024")
    page.row(6, "Velmar", "", "455")
    expected = [("paragraph", " ".join(COLUMNS[0])), ("table", "Firm | 2023 | 2024\nVelmar |  | 455")]
    assert blocks(page.read()) == expected


def test_the_text_layer_of_a_scan_that_lay_askew_keeps_its_lines(page):
    page.canvas.rotate(2)
    for line in range(3):
        left = 72
        for word in f"{SENTENCE} {COLUMNS[line][0]}".split():
            left = page.put(word, line, left) + 3
    assert page.read().text.split() == " ".join(f"{SENTENCE} {column[0]}" for column in COLUMNS).split()


def test_a_slanting_stamp_stays_out_of_the_sentences(page):
    page.lines(COLUMNS[0] + COLUMNS[1] + COLUMNS[2])
    page.canvas.translate(80, 600)
    page.canvas.rotate(45)
    page.canvas.setFontSize(40)
    page.canvas.drawString(0, 0, "DRAFT")
    text = " ".join(line for column in COLUMNS for line in column)
    assert blocks(page.read()) == [("paragraph", text), ("paragraph", "DRAFT")]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["the employ-", "ment of staff"], "the employment of staff"),
        (["a long-", "term loan"], "a long-term loan"),
        (["a non-", "binding offer"], "a non-binding offer"),
        (["with-", "out delay"], "without delay"),
        (["the Anglo-", "Dutch firm"], "the Anglo-Dutch firm"),
        (["pages 10-", "12"], "pages 10-12"),
        (["short-", "and long-term"], "short- and long-term"),
        (["to co-operate and co-", "operate"], "to co-operate and co-operate"),
        (["die Geschäfts-", "führung"], "die Geschäftsführung"),
        (["agree\u00ad", "ment"], "agreement"),
        (["see https://example.org/a/", "b.html now"], "see https://example.org/a/b.html now"),
        (["see https://example.org/", "for more"], "see https://example.org/ for more"),
    ],
)
def test_line_ends(lines, joined):
    assert LineJoiner(lines).join(lines) == joined


def test_marks_leave_figures_alone_and_exponents_stay_raised(page):
    page.runs(
        0, "The firm paid $410", "2", " million for 30 m", "2", " and 10", "6", " bolts on the 1", "st", "."
    )
    page.runs(2, "It hired 340", "7", " people.")
    page.runs(40, "", "2", "Before tax.")
    assert blocks(page.read()) == [
        ("paragraph", "The firm paid $410 million for 30 m² and 10⁶ bolts on the 1st."),
        ("paragraph", "It hired 340 [7] people."),
        ("footnote", "2 Before tax."),
    ]


def test_full_size_raised_digits_and_deep_subscripts_stay_on_their_line(page):
    left = page.put("2", -0.4, page.put("The firm paid $410", 0))
    left = page.put("2", 0.42, page.put(" million to store CO", 0, left), size=8)
    page.put(" in the rock.", 0, left)
    assert page.read().text == "The firm paid $410 [2] million to store CO2 in the rock."


def test_a_narrow_column_beside_a_wide_one_is_no_table(page):
    wide = [" ".join(COLUMNS[0][:2]), f"{COLUMNS[0][2]} {COLUMNS[1][0]}", "been built."]
    narrow = ["In brief: the port will close", "for two days in March for", "repairs to the old crane."]
    for line in range(3):
        page.put(wide[line], line)
        page.put(narrow[line], line, left=400)
    assert blocks(page.read()) == [("paragraph", " ".join(wide)), ("paragraph", " ".join(narrow))]


def test_a_sentence_runs_past_a_footnote_and_running_lines_and_keeps_its_pages(page):
    for number, lines in enumerate(COLUMNS, 1):
        page.put("Harbour review", -5)
        page.lines(lines)
        page.put(f"Page {number} of 3", 55, centre=306)
        if number == 1:
            page.runs(50, "", "1", "A sawmill.")
        page.turn_page()
    document = page.read()
    text = " ".join(line for column in COLUMNS for line in column)
    assert blocks(document) == [
        ("running_line", "Harbour review"),
        ("footnote", "1 A sawmill."),
        ("paragraph", text),
    ]
    words = ["sawmill", "work at", "the site", "contract"]
    assert [document.page_at(document.text.index(word)) for word in words] == [1, 1, 2, 3]


def test_numbered_titles_at_the_top_of_each_page_are_no_running_lines(page):
    for number in (1, 2, 3):
        page.put(f"Schedule {number}", -3, font=BOLD)
        page.put(SENTENCE.replace("mill", "mill " * number), 0)
        page.turn_page()
    assert [block.heading for block in page.read().blocks][::2] == ["Schedule 1", "Schedule 2", "Schedule 3"]


def test_the_line_numbers_of_a_court_paper_are_no_text(page):
    lines = [line for column in COLUMNS for line in column] * 2
    for index, line in enumerate(lines):
        page.put(str(index + 1), 2 * index, right=50)
        page.put(line, 2 * index)
    assert page.read().text.split() == " ".join(lines).split()


def test_headings_of_one_size_take_their_levels_from_numbers_and_type(page):
    outline = [
        (1, "PART I", BOLD),
        (2, "Item 1. Business", BOLD),
        (3, "Products", BOLD),
        (4, "eTimber", "Helvetica-Oblique"),
        (3, "Staff", BOLD),
        (2, "Item 2. Properties", BOLD),
    ]
    for index, (_, heading, font) in enumerate(outline):
        page.put(heading, 4 * index, font=font)
        page.put(SENTENCE, 4 * index + 2)
    found = [(block.heading_level, block.heading) for block in page.read().blocks if block.heading]
    assert found == [(level, heading) for level, heading, _ in outline]


def test_large_headings_share_a_level_and_an_exhibit_closes_all_levels(page):
    page.put("Boston", 0, size=18)
    page.put("Richmond", 6, centre=206, size=18)
    page.lines([SENTENCE, *[""] * 5, SENTENCE], 2)
    page.turn_page()
    page.put("Exhibit 4.1", 0, right=340, font=BOLD)
    page.lines(["TERMS OF THE", "NOTES THAT ARE DUE"], 2, centre=206, font=BOLD)
    page.put(SENTENCE, 5)
    found = [(block.heading_level, block.heading) for block in page.read().blocks if block.heading]
    assert found == [
        (1, "Boston"),
        (1, "Richmond"),
        (1, "Exhibit 4.1"),
        (2, "TERMS OF THE NOTES THAT ARE DUE"),
    ]


def test_bold_words_that_open_paragraphs_are_headings_unless_the_sentence_needs_them(page):
    for index, lead in enumerate(["Mills", "Kilns", "Ports"]):
        page.put(SENTENCE, 2 * index, left=page.put(lead, 2 * index, font=BOLD) + 3)
    page.put("bought a mill in the north of the country.", 6, left=page.put("Velmar", 6, font=BOLD) + 3)
    assert [block.heading for block in page.read().blocks if block.heading] == ["Mills", "Kilns", "Ports"]


def test_lists_and_code(page):
    page.put("The buyer, who has read all of the terms that are set out above, must:", 0)
    for line, marker, text in [(1, "(a)", "pay the price; and"), (2, "(b)", "run this program:")]:
        page.put(marker, line)
        page.put(text, line, left=110)
    page.lines(["for mill in mills:", "    total  += mill.price"], 4, font="Courier")
    assert blocks(page.read())[1:] == [
        ("list_item", "(a) pay the price; and"),
        ("list_item", "(b) run this program:"),
        ("code", "for mill in mills:\n    total  += mill.price"),
    ]


def test_an_encrypted_file_is_refused_with_its_cause(tmp_path):
    canvas = Canvas(str(tmp_path / "locked.pdf"), encrypt="secret")
    canvas.drawString(72, 700, SENTENCE)
    canvas.save()
    with pytest.raises(InputError, match="password"):
        read_document(tmp_path / "locked.pdf")


def test_the_lexicon_agrees_with_the_public_look_up_of_its_library():
    assert len(_lexicon()) > 50_000
    for word in [*sorted(_lexicon())[::2000], "acquired", "agreements", "costsharing", "quired"]:
        assert (word in _lexicon()) == bool(getAllLemmas(word)), word


@pytest.mark.parametrize(("box_left", "beside_left"), [(250, 72), (72, 230)])
def test_a_box_that_text_flows_around_stays_out_of_its_sentence(page, box_left, beside_left):
    box = ["Tarnby Glass said that its", "sales rose in the spring and", "fell again in the autumn."]
    wide = "the mill cut more timber this year than in any year before it, and then"
    beside = ["it went to the board of the", "Ferrow works, which chose to", "sell all of the stock that"]
    page.lines(box, 2, left=box_left)
    page.lines([wide.capitalize(), wide])
    page.lines(beside, 2, left=beside_left)
    page.lines([wide, "it closed."], 5)
    sentence = " ".join([wide.capitalize(), wide, *beside, wide, "it closed."])
    assert sorted(text for _, text in blocks(page.read())) == [" ".join(box), sentence]


def test_text_that_the_page_does_not_show_is_left_out_with_a_warning(page, caplog):
    page.put(SENTENCE, 0)
    page.put("Off the page", 2, left=-300)
    page.canvas.rect(60, 590, 200, 30, fill=1)
    page.canvas.setFillGray(1)
    page.put("White on white", 4)
    page.put("White on black", 8)
    assert page.read().text == f"{SENTENCE}\n\nWhite on black"
    assert "page 1 holds white text" in caplog.text


@pytest.mark.parametrize("indent", [6, 16])
@pytest.mark.parametrize(
    "right", [["Tarnby sued"], ["Tarnby sued Ferrow", "Costs fell in May", "Two mills closed"]]
)
def test_lists_side_by_side_on_a_slide_are_read_in_turn(page, indent, right):
    left = ["Velmar bought Oskel", "Sales rose", "A mill opened in Oslo"]
    for margin, items in ((72, left), (320, right)):
        for line, item in enumerate(items):
            page.put("•", line, margin)
            page.put(item, line, margin + indent)
    assert blocks(page.read()) == [("list_item", f"• {item}") for item in left + right]


def test_a_hyphen_for_a_shared_ending_stays():
    lines = ["für den Ein-", "und Verkauf"]
    assert LineJoiner(lines).join(lines) == "für den Ein- und Verkauf"
