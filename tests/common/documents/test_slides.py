from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from evigraph_common import read_document
from support.read_blocks import kinds, tables


def box(left, top):
    return Inches(left), Inches(top), Inches(3), Inches(1)


def add_slide(deck, title, layout=5):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text = title
    return slide


def test_slides_are_pages_read_in_the_order_that_they_show(tmp_path, caplog):
    deck = Presentation()
    first = add_slide(deck, "Deals", layout=1)
    first.placeholders[1].text = "Bought Oskel\nSold Tarnby"
    first.notes_slide.notes_text_frame.text = "Say it slowly."
    add_slide(deck, "Hidden").element.set("show", "0")
    third = add_slide(deck, "Staff")
    for text, left, top in [("55", 5, 3), ("Oskel", 5, 2.1), ("40", 1, 3), ("Velmar", 1, 2)]:
        third.shapes.add_textbox(*box(left, top)).text = text
    deck.save(tmp_path / "a.pptx")
    document = read_document(tmp_path / "a.pptx")
    assert kinds(document)[:4] == [
        ("heading", "Deals"),
        ("list_item", "Bought Oskel"),
        ("list_item", "Sold Tarnby"),
        ("paragraph", "Say it slowly."),
    ]
    assert document.text.endswith("slowly.\n\nStaff\n\nVelmar\n\n40\n\nOskel\n\n55")
    assert [document.page_at(block.start) for block in document.blocks] == [1] * 4 + [3] * 5
    assert "slide 2 is hidden" in caplog.text


def test_tables_and_charts_keep_their_rows_and_columns(tmp_path):
    deck = Presentation()
    table = add_slide(deck, "Dues").shapes.add_table(3, 3, *box(1, 2)).table
    for index, text in enumerate(["Firm", "Paid", "Owed", "Velmar", "40", "", "", "", "55"]):
        table.cell(*divmod(index, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    data = CategoryChartData(number_format="0.0%")
    data.categories = ["North", "South"]
    data.add_series("2024", [None, 0.125])
    add_slide(deck, "Share").shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box(1, 2), data)
    deck.save(tmp_path / "a.pptx")
    assert tables(read_document(tmp_path / "a.pptx")) == [
        ("Dues", 1, [["Firm", "Paid", "Owed"], ["Velmar", "40", ""], ["Velmar", "", "55"]]),
        ("Share", 1, [["", "2024"], ["North", ""], ["South", "12.5%"]]),
    ]
