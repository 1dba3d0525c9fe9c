import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigraph_common import InputError
from evigraph_common.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They met Ms. Lowe. She left.", ["They met Ms. Lowe.", "She left."]),
        ("📈 Acme Inc. paid $1.5 million. It won.", ["📈 Acme Inc. paid $1.5 million.", "It won."]),
        ("A line that\nwraps. No end\n\nNext", ["A line that\nwraps.", "No end", "Next"]),
        (
            "1. It covers:\n(a) plans;\n(b) prices. All of it.",
            ["1. It covers:", "(a) plans;", "(b) prices.", "All of it."],
        ),
        ("Rates rose by\n3.5 percent.", ["Rates rose by\n3.5 percent."]),
        (" \n ", []),
    ],
)
def test_boundaries(text, expected):
    assert [text[start:end] for start, end in split_sentences(text)] == expected


ITEM = "any use of the plans by a firm that the owner has not approved in writing " * 2 + "before"
CLAUSES = "(a) Death. It ends on death. (b) Cause."


@pytest.mark.parametrize(
    "expected",
    [
        ["(a) Death.", "It ends on death.", "(b) Cause."],
        ["It ends.", "(a) Death.", "It ends on death.", "(b) Cause.", "It ends for cause."],
        ["It ends.", "12. Term.", "It is a year.", "Section 4.2. Law.", "It is ours.", "IV. Fees."],
        ["It was signed on page 12.", "Nobody read it."],
        ["It is (a) Norvik or (b) Halden.", "Both agree."],
        ["It shall not: (a) sell; or (b) lend."],
        ["It bars:", f"(a) {ITEM}; and", f"(b) {ITEM}."],
        [f"It bars {ITEM},", f"(ii) {ITEM},", f"(iii) {ITEM}, or", f"(iv) {ITEM}."],
        [f"{ITEM};"] * 7,
        ['Use a 5" disk.', "It is cheap.", 'A 3" disk is not.'],
        ['It is the "Warrant."', '3. "Term" means a year.'],
        ['She said "Stop. Go home." and left.'],
        [f"“It bars {ITEM}.", f"It bars {ITEM}.", f"It bars {ITEM}.", f"It bars {ITEM}.”"],
        ["It covers", "• all plans", "• all prices"],
    ],
    ids=range(14),
)
def test_clauses_that_run_on_in_one_line(expected):
    text = " ".join(expected)
    assert [text[start:end] for start, end in split_sentences(text)] == expected


def test_a_line_in_capitals_is_a_heading_unless_the_capitals_go_on():
    text = "1. PURPOSE\nThe parties meet.\nNO WARRANTY IS\nGIVEN."
    pieces = [text[start:end] for start, end in split_sentences(text)]
    assert pieces == ["1. PURPOSE", "The parties meet.", "NO WARRANTY IS\nGIVEN."]


def test_the_first_rule_keeps_its_cuts():
    text = f"It ends. 2. Ending. {CLAUSES}"
    pieces = [text[start:end] for start, end in split_sentences(text, rule=1)]
    assert pieces == ["It ends.", "2.", "Ending.", "(a) Death. It ends on death.", "(b) Cause."]
    with pytest.raises(InputError, match="no sentence rule 3"):
        split_sentences(text, rule=3)


@given(st.text() | st.text('aB. \n"(1)-!é;•“'), st.sampled_from([1, 40]), st.sampled_from([1, 2]))
def test_sentences_are_ordered_slices_that_lose_nothing(text, repeats, rule):
    text *= repeats
    pieces = [text[start:end] for start, end in split_sentences(text, rule)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece == piece.strip() and "\n\n" not in piece for piece in pieces)
