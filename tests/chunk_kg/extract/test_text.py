import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunk_kg import Passage
from chunk_kg.extract.phrases import PhraseIndex
from chunk_kg.extract.text import read_sentences
from chunk_kg.extract.typed.amounts import main_amount

PIECES = ["Apple", "Intel Inc.", "sued", "because", "led to", "fell", "it", "and", "the Company", "$5", "📈"]
PIECES += [
    ",",
    ".",
    "(",
    ")",
    ";",
    "—",
    "'s",
    "\n\n",
    "\n",
    "*",
    "\u200b",
    "Wages",
    "as a result",
    "kept",
    "from",
]


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("acquir*|bought", "It ACQUIRES them", True),
        ("acquir*", "reacquired", False),
        ("took ... to court", "took its old rival to court", True),
        ("took ... to court", "took a loan but went to court", False),
        ("St. Louis Fed", "the St. Louis Fed said", True),
        ("C++ (new)", "c++ (new)", True),
    ],
)
def test_phrases(phrase, text, found):
    assert PhraseIndex([("key", [phrase])]).keys_in(text) == ["key"] * found


@pytest.mark.parametrize(
    "amount",
    [
        "€40 million",
        "US$1,200.50",
        "£3.6bn",
        "25 basis points",
        "1/4 percentage point",
        "a quarter point",
        "7%",
    ],
)
def test_amounts_are_kept_as_stated(amount):
    (sentence,) = read_sentences(Passage(content=f"In 2024 it moved by {amount} at once."))
    assert main_amount(sentence) == amount


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_every_quote_is_a_slice_within_one_paragraph(extract, text):
    found = extract(text, "National Summary")
    for fact in found.facts:
        assert fact.quote.strip() and fact.quote == text[fact.start : fact.end]
        assert "\n\n" not in fact.quote
    assert all(
        link.cause != link.effect and max(link.cause, link.effect) < len(found.facts) for link in found.links
    )
