import pytest
from hypothesis import given
from hypothesis import strategies as st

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


@given(st.text() | st.text('aB. \n"(1)-!é'))
def test_sentences_are_ordered_slices_that_lose_nothing(text):
    pieces = [text[start:end] for start, end in split_sentences(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece == piece.strip() and "\n\n" not in piece for piece in pieces)
