import pytest

from evigraph_common import InputError, read_document
from support.read_blocks import kinds, tables


@pytest.fixture
def read(tmp_path):
    def read_page(html):
        (tmp_path / "a.html").write_bytes(html if isinstance(html, bytes) else html.encode())
        return read_document(tmp_path / "a.html")

    return read_page


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("$410<sup>2</sup> million", "$410 million"),
        ("$5<sup>1,</sup><sup>2</sup> billion", "$5 billion"),
        ('1,204<span style="vertical-align:super">(a)</span> staff', "1,204 staff"),
        ('340<span style="position:relative;top:-3.5pt">1</span> staff', "340 staff"),
        ('grew by 12<sup><a href="#n">3</a></sup> points', "grew by 12 points"),
        ('Oskel<a href="#n">[3]</a> grew', "Oskel grew"),
        ('see clause <a href="#c">3</a> below', "see clause 3 below"),
        ("30 km<sup>2</sup> and 10<sup>-6</sup> of <sup>14</sup>C", "30 km² and 10⁻⁶ of ¹⁴C"),
        ("the 21<sup>st</sup> CO<sub>2</sub> of 101<sub>2</sub>", "the 21st CO2 of 101₂"),
        ("at 5<sup>1</sup>/<sub>2</sub>%", "at 5 1/2%"),
    ],
)
def test_raised_text_never_changes_a_figure(read, html, text):
    assert read(f"<p>{html}").text == text


@pytest.mark.parametrize(
    "hidden",
    [
        "<span hidden>no</span>",
        '<span style="VISIBILITY: Hidden">no</span>',
        '<span style="font-size:0px">no</span>',
        "<style><!-- .a {display:none} --></style><span class=a>no</span>",
        "<del>no</del>",
    ],
)
def test_hidden_text_is_left_out(read, hidden):
    shown = '<style media=print>p {display:none}</style><p style="font-size:0"><i style="font-size:9pt">Yes'
    assert read(f"{shown}{hidden}.").text == "Yes."


def test_a_filing_table_has_one_column_for_each_period(read):
    document = read(
        "<p>The following table shows sales.<table>"
        "<tr><td colspan=3><td colspan=9><b>Years ended</b>"
        "<tr><td colspan=3><td colspan=3>2024<td colspan=3><td colspan=3>2023"
        "<tr><td colspan=3>Sales<td>$<td>8,410<td><td colspan=3><td>$<td>(20<td>)"
        "<tr><td colspan=12>&nbsp;"
        "<tr><td colspan=3>Margin<td colspan=2><td><td colspan=3><td colspan=2>4.5<td>%</table>"
    )
    rows = [
        ["", "Years ended", ""],
        ["", "2024", "2023"],
        ["Sales", "$8,410", "$(20)"],
        ["Margin", "", "4.5%"],
    ]
    assert tables(document) == [("The following table shows sales.", 2, rows)]


def test_a_column_of_signs_with_a_heading_stays(read):
    document = read("<table><caption>Fees</caption><tr><th>Currency<th>Sum<tr><td>$<td>40</table>")
    assert tables(document) == [("Fees", 1, [["Currency", "Sum"], ["$", "40"]])]


def test_layout_tables_are_read_as_text(read):
    document = read(
        '<table><tr><td><a href="/">Home</a><td><h1>News</h1><p>It rose.'
        "<table><tr><td>•<td>Oskel grew.</table><table><tr><td>(1)<td>Before tax.</table></table>"
    )
    assert kinds(document) == [
        ("heading", "News"),
        ("paragraph", "It rose."),
        ("list_item", "• Oskel grew."),
        ("footnote", "(1) Before tax."),
    ]


def test_lists_keep_their_numbers_and_their_linked_items(read):
    document = read(
        '<p>It owns:<ol type=a start=2><li><a href="/o">Oskel</a><li><p>Tarnby</ol><pre>a = {\n 1}'
    )
    assert kinds(document)[1:] == [
        ("list_item", "b. Oskel"),
        ("list_item", "c. Tarnby"),
        ("code", "a = {\n 1}"),
    ]


def test_xhtml_with_a_self_closed_title_is_not_emptied(read):
    assert read('<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><p>Yes</p>').text == "Yes"


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16", "euc-jp"])
def test_a_declared_encoding_is_followed(read, encoding):
    assert read(f"<meta charset={encoding}><p>東京の会社".encode(encoding)).text == "東京の会社"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<p>Привет мир, как дела у вас".encode("cp1251"), "declares no encoding"),
        ("<p>Hello".encode("utf-16-le"), "NUL bytes"),
        (b"<table>" + b"<tr><td colspan=1000>a<td colspan=1000>b" * 1001, "limit of 2,000,000 cells"),
    ],
    ids=["undeclared", "utf-16", "spans"],
)
def test_a_page_that_cannot_be_read_is_refused(read, content, cause):
    with pytest.raises(InputError, match=rf"a\.html: .*{cause}"):
        read(content)


def test_a_page_that_waits_for_its_script_is_not_emptied(read):
    assert read("<style>html {visibility: hidden} #app {display: none}</style><p id=app>Yes").text == "Yes"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<div>It was $<div style="display: inline">1.2</div> million.</div>', "It was $1.2 million."),
        ('<span style="display:inline-block;width:36pt">1.1</span>30 days', "1.1 30 days"),
        ('12<span style="padding-left:2em">34</span><span style="float:right">56</span>', "12 34 56"),
        ('<p style="display:flex"><span>12</span><span>34</span>', "12 34"),
        ('<span style="float:left">T</span>he <code style="padding:.2em .4em">int</code>s', "The ints"),
        ("<style>a::after, .o {color:red} .o {text-decoration:line-through}</style>$<i class=o>4</i>5", "$5"),
        ('<p style="text-indent:-9999px">No<p>Yes', "Yes"),
        (
            '<ol style="list-style-type:lower-roman"><li>Rent<li value=4>Tax<li>Fee',
            "i. Rent\n\niv. Tax\n\nv. Fee",
        ),
    ],
)
def test_styles_decide_what_joins_and_what_shows(read, html, text):
    assert read(html).text == text


def test_a_cell_that_is_struck_out_keeps_its_column(read):
    document = read(
        "<table><tr><th><button>Firm</button><th>Paid<th>Owed"
        '<tr><td>Oskel<td hidden>1<td style="text-decoration:line-through">6<td>7</table>'
    )
    assert tables(document) == [("", 1, [["Firm", "Paid", "Owed"], ["Oskel", "", "7"]])]


def test_a_sign_joins_a_range_or_a_sum_with_a_unit(read):
    document = read("<table><tr><td>Notes<td>4.1% - 5.2<td>%<td>$<td>1.2 million</table>")
    assert document.text == "Notes | 4.1% - 5.2% | $1.2 million"


def test_a_table_may_be_made_of_roles(read):
    document = read(
        "<div role=table><div role=row><b role=columnheader>Firm</b><b role=columnheader>Town</b></div>"
        "<div role=row><a role=cell href=o>Oskel</a><a role=cell href=b>Bergen</a></div></div>"
    )
    assert tables(document) == [("", 1, [["Firm", "Town"], ["Oskel", "Bergen"]])]


def test_content_is_kept_where_a_site_might_have_its_furniture(read):
    assert (
        read("<header><h1>Deals</h1></header><main><h2><button>Who?</button></h2>Us<button>Go").text
        == "Deals\n\nWho?\n\nUs"
    )
    document = read(
        "<div class=menu><a href=/>Home</a> Search</div><div class=menu>Soup is served every day.</div>"
        "<aside>Oskel was founded in 1911 by <a href=o>Ole</a> himself.</aside>"
    )
    assert document.text == "Soup is served every day.\n\nOskel was founded in 1911 by Ole himself."


def test_xhtml_may_name_its_encoding_in_the_xml_declaration(read):
    assert read('<?xml version="1.0" encoding="ISO-8859-2"?><p>Łódź'.encode("iso8859-2")).text == "Łódź"
