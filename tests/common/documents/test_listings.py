import pytest

from evigraph_common.documents import parse_markdown

CITATIONS = [
    "Aldermark, K., & Oduya, T. (2019). Velmar acquires Oskel. Freight Review, 3(2), 1-9.",
    "[2] T. Oduya and K. Aldermark. Ports that merge. In Proceedings of Freight, 2020.",
    "3. Oduya T, Aldermark K. Timber by sea. Freight Rev. 2021;4:10-19.",
]


def kinds_of(*paragraphs):
    return [block.kind for block in parse_markdown("\n\n".join(paragraphs)).blocks]


def test_citations_need_a_title_or_each_other():
    assert kinds_of("It rose.", *CITATIONS, "It fell.") == ["paragraph", *["reference"] * 3, "paragraph"]
    assert kinds_of("## 7 References", CITATIONS[0], "## Annex") == ["heading", "reference", "heading"]
    assert kinds_of("It rose.", CITATIONS[0]) == ["paragraph"] * 2


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["References", "References to a party include its successors.", "The singular includes the plural."],
        [
            "Sources",
            "Sales rose in March, 2020, the firm told the press.",
            "It said so at a press event in 2021.",
        ],
        ["J. Smith, who joined in 2019, spoke to the press."] * 3,
        ["Contents", "Bolts 40", "Nuts 12", "Washers 8"],
        [
            "Contents",
            *(f"The buyer shall pay for all of the goods. It does so in May. {page}" for page in "123"),
        ],
        ["Staff", "Oslo 4", "Bergen 12", "Tromsø 80"],
        ["Rent ........ 400", "Fuel ........ 90", "Tolls ........ 12"],
    ],
)
def test_statements_and_figures_are_no_listing(paragraphs):
    assert set(kinds_of(*paragraphs)) <= {"paragraph", "list_item"}


@pytest.mark.parametrize(
    "lines",
    [
        ["Contents", "Deals 1", "Part II", "Dues 4", "Notes 9"],
        ["Part I Page", "Deals 1", "Dues 4", "Fees 4", "Notes 9"],
        ["Velmar", "Deals . . . . . 1", "Dues . . . . . 4", "Notes . . . . . 4", "Index . . . . . 9"],
        ["Velmar", "- [Deals](#deals)", "- [Dues](#dues)", "- [Notes](#notes)", "- [Index](#index)"],
    ],
)
def test_contents_pages_are_marked(lines):
    assert kinds_of(*lines, "It rose.") == ["paragraph", *["contents"] * 4, "paragraph"]


def test_a_contents_title_heads_no_later_section():
    assert kinds_of("# Contents", "Deals 1\nDues 4\nNotes 9", "## Deals") == [
        "contents",
        "contents",
        "heading",
    ]


def test_news_is_cited_by_its_source_and_date():
    for date in ("3 May 2004.", "May 3, 2004"):
        assert kinds_of("## References", f'1. "Arle steps down". Harbour Times, {date}')[1] == "reference"
    assert kinds_of("## Sources", "1. Velmar bought Oskel on 3 May 2004.")[1] == "list_item"
