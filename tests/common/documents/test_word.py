import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from evigraph_common import read_document
from evigraph_common.documents.numerals import format_number
from support.read_blocks import kinds, tables


@pytest.fixture
def word():
    return docx.Document()


@pytest.fixture
def read(word, tmp_path):
    def save_and_read():
        word.save(tmp_path / "a.docx")
        return read_document(tmp_path / "a.docx")

    return save_and_read


def append_xml(parent, xml):
    parent.extend(parse_xml(f"<w:body {nsdecls('w', 'm')}>{xml}</w:body>"))


def test_text_hidden_by_a_style_or_struck_out_is_left_out(word, read):
    word.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    word.styles.add_style("Draft", WD_STYLE_TYPE.CHARACTER).base_style = word.styles["Secret"]
    paragraph = word.add_paragraph("It paid $410")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" or less", "Draft")
    paragraph.add_run(" billion").font.strike = True
    paragraph.add_run(" million.", "Draft").font.hidden = False
    assert read().text == "It paid $410 million."


def test_numbers_follow_their_levels_and_restart(word, read):
    levels = [
        ("upperRoman", "Article %1", ""),
        ("decimalZero", "%1.%2", "<w:isLgl/>"),
        ("lowerLetter", "(%3)", ""),
    ]
    definition = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{legal}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text, legal) in enumerate(levels)
    )
    append_xml(
        word.part.numbering_part.element,
        f'<w:abstractNum w:abstractNumId="90">{definition}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
        '<w:num w:numId="91"><w:abstractNumId w:val="90"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>',
    )
    for list_id, depth in [(90, 0), (90, 1), (90, 2), (90, 2), (90, 0), (90, 1), (90, 2), (91, 0), (91, 0)]:
        numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
        append_xml(word.add_paragraph("x")._p.get_or_add_pPr(), numbering)
    labels = ["Article I", "1.01", "(a)", "(b)", "Article II", "2.01", "(a)", "Article IX", "Article X"]
    assert kinds(read()) == [("list_item", f"{label} x") for label in labels]


def test_fields_symbols_and_equations_show_their_results(word, read):
    def mark(stage):
        return f'<w:r><w:fldChar w:fldCharType="{stage}"/></w:r>'

    inner = f"{mark('begin')}{mark('separate')}<w:r><w:t>inner</w:t></w:r>{mark('end')}"
    append_xml(
        word.add_paragraph("Fee ")._p,
        f"{mark('begin')}<w:r><w:instrText>IF</w:instrText></w:r>{inner}{mark('separate')}"
        f'<w:r><w:t>A</w:t><w:sym w:font="Symbol" w:char="F0B3"/></w:r>{mark("end")}'
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2+n</m:t></m:r></m:den></m:f>"
        "</m:oMath>",
    )
    assert read().text == "Fee A≥1/(2+n)"


def test_a_table_loses_its_title_row_and_deleted_rows(word, read):
    table = word.add_table(4, 3)
    for row, texts in zip(table.rows[1:], ["Firm Paid Owed", "Oskel  5", "Tarnby 1 2"], strict=True):
        for cell, text in zip(row.cells, texts.split(" "), strict=True):
            cell.text = text
    table.cell(0, 0).merge(table.cell(0, 2)).text = "Dues"
    append_xml(table.rows[3]._tr.get_or_add_trPr(), '<w:del w:id="1" w:author="a"/>')
    assert tables(read()) == [("Dues", 1, [["Firm", "Paid", "Owed"], ["Oskel", "", "5"]])]


def test_only_headers_in_use_are_read_and_bold_lines_head_an_unstyled_text(word, read):
    section = word.sections[0]
    section.header.paragraphs[0].text = "Velmar Freight"
    section.first_page_header.paragraphs[0].text = "Switched off"
    section.footer.paragraphs[0].text = "Page 1 of 2"
    word.add_paragraph().add_run("Prices").bold = True
    assert kinds(read()) == [("running_line", "Velmar Freight"), ("heading", "Prices")]


def test_letters_in_the_symbol_font_are_read_as_they_show(word, read):
    paragraph = word.add_paragraph("Give ")
    paragraph.add_run("\uf0a35 m").font.name = "Symbol"
    paragraph.add_run("g.")
    assert read().text == "Give ≤5 μg."


def test_a_table_inside_a_frame_keeps_its_columns(word, read):
    frame = word.add_table(1, 2)
    frame.cell(0, 0).text = "Dues"
    rows = [["Firm", "Paid", "Owed"], ["Oskel", "", "5"]]
    for row, texts in zip(frame.cell(0, 1).add_table(2, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    assert tables(read()) == [("Dues", 1, rows)]


def test_numbers_may_be_words_or_ordinals():
    assert [format_number(number, "ordinal") for number in (1, 12, 23)] == ["1st", "12th", "23rd"]
    assert [format_number(number, "cardinalText") for number in (2, 21)] == ["Two", "21"]
    assert format_number(3, "ordinalText") == "Third"
