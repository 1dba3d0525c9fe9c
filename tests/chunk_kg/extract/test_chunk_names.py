import pytest

from chunk_kg.extract.chunk_names import find_chunk_names, find_mentions, sentences_and_rows
from chunk_kg.intake.chunking import chunk_document
from chunk_kg.records.documents import DocumentRecord
from evigraph_common.documents import parse_markdown


def names_of(markdown):
    document = parse_markdown(markdown)
    return find_chunk_names(DocumentRecord(name="a", text=document.text, chunks=chunk_document(document)))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("She joined the Bank of Tarnby in 1998.", ["Bank of Tarnby", "Bank", "Tarnby"]),
        ("The crew of Apollo 11 met Oda van Brask.", ["Apollo 11", "Oda van Brask"]),
        ("It sued Velmar Inc. over Korhal's pay.", ["Velmar Inc.", "Korhal"]),
        ("However, nothing happened.", []),
    ],
)
def test_mentions_are_exact_slices(text, names):
    mentions = find_mentions(text)
    assert [mention.text for mention in mentions] == names
    assert [text[mention.start : mention.end] for mention in mentions] == names


def test_a_word_that_only_opens_a_sentence_is_no_name():
    (names,) = names_of("Prices rose in Tarnby. Most prices fell in Lindmoor.")
    assert [mention.text for mention in names.mentions] == ["Tarnby", "Lindmoor"]


def test_each_row_of_a_table_is_a_sentence():
    text = "Sales rose. See below.\nTarnby | 4\nLindmoor | 5"
    parts = [text[start:end] for start, end in sentences_and_rows(text)]
    assert parts == ["Sales rose.", "See below.", "Tarnby | 4", "Lindmoor | 5"]


@pytest.mark.parametrize(
    ("markdown", "subject"),
    [
        ("# Salt (1973 film)\n\nIt is a drama.", "Salt"),
        ("# Tarnby, Ohio\n\nIt is a village.", "Tarnby"),
        ("Salt with the Wind is a drama.", "Salt with the Wind"),
        ('"Get Home" is a song.', "Get Home"),
        ("Oda Marie Brask (born 1930) is a painter.", "Oda Brask"),
        ('William "Bill" Selvik (1930–1999) was a painter.', "Bill Selvik"),
    ],
)
def test_subjects_come_from_headings_and_openings(markdown, subject):
    assert subject in names_of(markdown)[0].subjects


@pytest.mark.parametrize(
    "text", ["It is a drama.", "In Tarnby, it rained.", "Most of the firms we asked (12) grew."]
)
def test_a_plain_opening_is_no_subject(text):
    assert names_of(text)[0].subjects == ()


def test_we_is_the_author_of_a_filing():
    _, staff, weather = names_of(
        'Velmar Freight Inc. (the "Company") is a carrier.\n\nWe hired staff.\n\nIt rained.'
    )
    assert (staff.speaker, weather.speaker) == ("Velmar Freight Inc.", None)
    assert "Velmar Freight Inc." in weather.subjects


def test_a_heading_is_a_title_only_if_the_text_uses_it_as_a_name():
    first, second = names_of(
        "# Velmar Freight\n\nVelmar Freight is a carrier.\n\n## Deals\n\nWe made two deals."
    )
    assert first.titles == second.titles == ("Velmar Freight",)
    assert (second.subjects, second.speaker) == (("Velmar Freight", "Deals"), "Velmar Freight")
