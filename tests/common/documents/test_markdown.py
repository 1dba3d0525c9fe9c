import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigraph_common import InputError, limits, read_document
from evigraph_common.documents import parse_markdown, parse_text
from support.read_blocks import kinds, tables


def test_blocks_have_kinds_and_stay_as_written():
    source = "# Fleet\n\nIt owns:\n\n- a *ship*\n- a\n  crane\n\n```\n<b>x</b>\n```\n\n[^1]: Leased.\n"
    document = parse_markdown(source)
    assert document.text == source
    assert kinds(document) == [
        ("heading", "# Fleet"),
        ("paragraph", "It owns:"),
        ("list_item", "- a *ship*"),
        ("list_item", "- a\n  crane"),
        ("code", "```\n<b>x</b>\n```"),
        ("footnote", "[^1]: Leased."),
    ]


def test_a_pipe_table_keeps_empty_and_extra_cells_and_later_offsets():
    source = (
        "Prices rose. Dues were as follows:\n\n(in millions)\n\n"
        "| Firm | Paid | Owed |\n|---|--:|--:|\n| **Velmar** || 55 |\n| a \\| b | 1 | 2 | 3 |\n\nThe end."
    )
    document = parse_markdown(source)
    rows = [["Firm", "Paid", "Owed", ""], ["Velmar", "", "55", ""], ["a ¦ b", "1", "2", "3"]]
    assert tables(document) == [("Dues were as follows: (in millions)", 1, rows)]
    assert source[document.blocks[-1].start : document.blocks[-1].end] == "The end."


def test_html_is_read_as_html_but_code_and_placeholders_are_not():
    document = parse_markdown(
        "It paid $410<sup>2</sup> million<!-- or less --> for `<b>` &amp; <name>.\n\n"
        "<table><tr><th>Firm<th>Paid<th>Owed</tr>\n\n<tr><td>Oskel<td><td>7</table>\n\n<h2>Notes</h2>"
    )
    assert kinds(document) == [
        ("paragraph", "It paid $410 million for `<b>` & <name>."),
        ("table", "Firm | Paid | Owed\nOskel |  | 7"),
        ("heading", "Notes"),
    ]


@pytest.mark.parametrize(
    "picture", ["![chart]({})", '<img src="{}">', "![][a]\n\n[a]: <{}>"], ids=["inline", "tag", "reference"]
)
def test_an_embedded_picture_is_no_text(picture):
    data = "data:image/png;base64," + "QUJD" * 500
    document = parse_markdown(f"Before.\n\n{picture.format(data)}\n\nAfter.")
    assert kinds(document) == [("paragraph", "Before."), ("paragraph", "After.")]


@pytest.mark.parametrize("front", ["---\na: 1\n\n# note\nb:\n  - c\n...\n", '+++\n# note\na = "b"\n+++\n'])
def test_front_matter_holds_no_heading(front):
    assert [block.heading for block in parse_markdown(f"{front}# Title").blocks if block.heading] == ["Title"]


PARTS = [
    "a",
    "1",
    " ",
    "\n",
    "\n\n",
    "|",
    "|-|-|\n",
    "- ",
    "# ",
    "> ",
    "<b>",
    "<table>",
    "</table>",
    "<td>",
    "`",
]


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join))
def test_blocks_are_in_order_and_table_rows_are_even(source):
    document = parse_markdown(source)
    edges = [edge for block in document.blocks for edge in (block.start, block.end)]
    assert edges == sorted(edges)
    assert all(text.strip() for _, text in kinds(document))
    assert all(len(set(map(len, rows))) == 1 for _, _, rows in tables(document))


def test_plain_text_has_headings_lists_and_tables():
    source = "Terms\n=====\nIt ends:\n(a) on notice of\n3.5 days\n(b) on death\n\nFirm | Fee\nOskel | 4"
    document = parse_text(source)
    assert document.text == source
    assert kinds(document) == [
        ("heading", "Terms\n====="),
        ("paragraph", "It ends:"),
        ("list_item", "(a) on notice of\n3.5 days"),
        ("list_item", "(b) on death"),
        ("table", "Firm | Fee\nOskel | 4"),
    ]


def test_a_wrapped_figure_in_brackets_opens_no_item():
    assert kinds(parse_text("(1) on notice of thirty\n(30) days, or\n(2) on death")) == [
        ("list_item", "(1) on notice of thirty\n(30) days, or"),
        ("list_item", "(2) on death"),
    ]


def test_a_file_past_the_limit_is_not_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 10)
    monkeypatch.setattr("markdown_it.MarkdownIt.parse", lambda *_: pytest.fail("It was parsed"))
    (tmp_path / "a.md").write_text("word " * 3)
    with pytest.raises(InputError, match=r"a\.md: has more than the limit of 10 characters"):
        read_document(tmp_path / "a.md")


def test_a_typescript_has_its_articles_and_its_page_furniture():
    page = ["Prices", "It holds. " * 60 + "It shall be", "Source: Velmar, 1999", "paid in May."]
    lines = [
        "ARTICLE IV  Payment of Fees",
        *page,
        "2",
        *page,
        "- 3 -",
        *page,
        "Article 5 does not apply.",
        "40",
    ]
    assert [pair for pair in kinds(parse_text("\n\n".join(lines))) if pair[0] != "paragraph"] == [
        ("heading", lines[0]),
        *(("running_line", line) for line in (page[2], "2", page[2], "- 3 -", page[2])),
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_its_mark_is_refused_in_any_script(tmp_path, name, encoding):
    (tmp_path / name).write_bytes("Компания купила завод".encode(encoding))
    with pytest.raises(InputError, match="is not UTF-8 text"):
        read_document(tmp_path / name)


def test_a_hidden_element_stays_hidden_past_a_blank_line():
    assert parse_markdown("Yes\n\n<div hidden>\n\nNo\n\n</div>\n\nEnd").text.split() == ["Yes", "End"]
