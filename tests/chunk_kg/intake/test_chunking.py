from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunk_kg.intake import chunking
from chunk_kg.intake.chunking import chunk_document
from evigraph_common.documents import parse_markdown
from evigraph_common.errors import InputError


def cut(text, **options):
    document = parse_markdown(text)
    return [(c.header_path, document.text[c.start : c.end]) for c in chunk_document(document, **options)]


def test_each_paragraph_has_the_path_of_its_headings():
    assert cut("Intro.\n\n# Boston\n\n## Prices\n\nUp.\n\nDown.\n\n# Dallas\n\n### Oil\n\nFlat.") == [
        ("", "Intro."),
        ("Boston > Prices", "Up."),
        ("Boston > Prices", "Down."),
        ("Dallas > Oil", "Flat."),
    ]


def test_a_heading_with_nothing_under_it_is_not_lost():
    assert cut("# Apple sued Intel\n\n# Other\n\nText.")[0] == ("Apple sued Intel", "# Apple sued Intel")


def test_a_lead_in_stays_with_its_list():
    assert cut("It bought:\n\n- Beats\n- Shazam") == [("", "It bought:\n\n- Beats\n- Shazam")]


def test_a_long_paragraph_is_cut_between_sentences():
    assert cut("Prices rose. " * 4, most=30) == [("", "Prices rose. Prices rose.")] * 2


def test_a_document_of_too_many_chunks_is_refused(monkeypatch):
    monkeypatch.setattr(chunking, "DOCUMENT_CHUNKS", 3)
    with pytest.raises(InputError, match="limit of 3 chunks"):
        cut("Up.\n\n" * 4)


@given(st.lists(st.sampled_from(["# Head\n", "word ", "End. ", "\n", "\n\n", "x" * 50, "é🚀", "- "])))
def test_chunks_are_ordered_bounded_and_hold_all_the_body(pieces):
    document = parse_markdown("".join(pieces))
    chunks = chunk_document(document, 40)
    assert all(first.end <= second.start for first, second in pairwise(chunks))
    assert all(0 < chunk.end - chunk.start <= 40 for chunk in chunks)
    covered = {at for chunk in chunks for at in range(chunk.start, chunk.end)}
    body = (
        at for block in document.blocks if not block.heading_level for at in range(block.start, block.end)
    )
    assert all(at in covered or document.text[at].isspace() for at in body)
