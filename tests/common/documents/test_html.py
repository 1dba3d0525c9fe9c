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
