from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunk_kg.intake import chunking
from chunk_kg.intake.chunking import chunk_document
from evigraph_common.documents import Document, parse_markdown
from evigraph_common.documents.document import CellPiece, Piece, TablePiece, lay_out
from evigraph_common.errors import InputError


def cut(text, **options):
    document = parse_markdown(text)
    return [(c.header_path, document.text[c.start : c.end]) for c in chunk_document(document, **options)]


def parts(document, **options):
    """Each chunk's kind, lead and content."""
    document = parse_markdown(document) if isinstance(document, str) else document
    return [(c.kind, c.lead, document.text[c.start : c.end]) for c in chunk_document(document, **options)]


def document_of(*pieces):
    return Document(*lay_out(pieces), "pdf")


def table_of(rows, header_rows=1, caption=""):
    cells = [CellPiece(text, r, c) for r, row in enumerate(rows) for c, text in enumerate(row)]
    return TablePiece(cells, header_rows, caption)


def figures(name, count):
    return [[f"{name} of the kind numbered {n}", f"{n},100", ""] for n in range(1, count + 1)]


def test_each_paragraph_has_the_path_of_its_headings():
    assert cut("Intro.\n\n# Boston\n\n## Prices\n\nUp.\n\nDown.\n\n# Dallas\n\n### Oil\n\nFlat.") == [
        ("", "Intro."),
        ("Boston > Prices", "Up."),
        ("Boston > Prices", "Down."),
        ("Dallas > Oil", "Flat."),
    ]


def test_a_heading_with_nothing_under_it_is_not_lost():
    assert cut("# Apple sued Intel\n\n# Other\n\nText.")[0] == ("Apple sued Intel", "# Apple sued Intel")


def test_a_long_paragraph_is_cut_between_sentences():
    assert cut("Prices rose. " * 4, most=30) == [("", "Prices rose. Prices rose.")] * 2


def test_a_document_of_too_many_chunks_is_refused(monkeypatch):
    monkeypatch.setattr(chunking, "DOCUMENT_CHUNKS", 3)
    with pytest.raises(InputError, match="limit of 3 chunks"):
        cut("Up.\n\n" * 4)


def test_a_table_is_a_chunk_of_its_own_that_opens_with_its_title():
    table = "| | 2024 | 2023 |\n|--|--|--|\n| Ships | | 4 |\n| Ports | 7 | |"
    assert parts(f"Sales rose.\n\nFleet\n\n(in thousands)\n\n{table}\n\nCosts fell.") == [
        ("text", "", "Sales rose."),
        ("table", "", "Fleet\n\n(in thousands)\n\n | 2024 | 2023\nShips |  | 4\nPorts | 7 | "),
        ("text", "", "Costs fell."),
    ]


def test_a_long_table_is_cut_at_a_section_and_each_part_has_caption_header_and_section():
    rows = [["", "2024", "2023"], ["Assets"], *figures("Asset", 20), ["Debts"], *figures("Debt", 40)]
    found = parts(document_of(table_of(rows, caption="Balance (in millions)")))
    assert [(lead, content.split("\n")[0]) for _, lead, content in found] == [
        ("Balance (in millions)", " | 2024 | 2023"),
        ("Balance (in millions)\n | 2024 | 2023", "Debts |  | "),
        ("Balance (in millions)\n | 2024 | 2023\nDebts |  | ", "Debt of the kind numbered 21 | 21,100 | "),
    ]
    assert all(kind == "table" and len(lead + content) <= 1200 for kind, lead, content in found)
    assert [len(line.split(" | ")) for *_, content in found for line in content.split("\n")] == [3] * 63


def test_a_table_is_cut_where_its_page_ends():
    document = document_of(table_of([["Port", "Calls"], ["Oslo", "4"], ["Riga", "7"]]))
    chunks = chunk_document(replace(document, page_starts=(0, document.text.index("Riga"))))
    assert [(chunk.page, chunk.lead) for chunk in chunks] == [(1, ""), (2, "Port | Calls")]


def test_the_pieces_of_an_overlong_row_are_not_set_under_the_header():
    found = parts(document_of(table_of([["Term", "Text"], ["Notice", "It is given in writing. " * 200]])))
    assert {(kind, lead) for kind, lead, _ in found[1:]} == {("text", "Notice")}


def test_a_list_opens_with_a_short_lead_in():
    assert parts("It grew.\n\nIt bought:\n\n- Beats.\n- Shazam.\n\nIt sold none.") == [
        ("text", "", "It grew."),
        ("list", "", "It bought:\n\n- Beats.\n- Shazam."),
        ("text", "", "It sold none."),
    ]


def test_a_list_after_a_long_paragraph_has_its_last_sentence_as_lead():
    paragraph = "The year was good. " * 30 + "It bought\nthese firms:"
    assert parts(f"{paragraph}\n\n- Beats\n- Shazam") == [
        ("text", "", paragraph),
        ("list", "It bought these firms:", "- Beats\n- Shazam"),
    ]


def test_a_long_list_is_cut_between_items():
    assert parts("It calls at:\n\n- Port Oslo\n- Port Riga\n- Port Kiel\n- Port Hull", most=40) == [
        ("list", "", "It calls at:\n\n- Port Oslo\n- Port Riga"),
        ("list", "It calls at:", "- Port Kiel\n- Port Hull"),
    ]


def test_long_items_are_paragraphs_under_the_nearest_lead_in():
    words = "The party gives notice in writing. " * 12
    items = [f"1. {words}", "2. Termination.", f"(a) {words}", f"(b) {words}", f"3. {words}"]
    found = parts(document_of(Piece("They agree:"), *(Piece(item, "list_item") for item in items)))
    assert [(kind, lead, content[:6]) for kind, lead, content in found] == [
        ("text", "", "They a"),
        ("text", "They agree:", "2. Ter"),
        ("text", "2. Termination.", "(b) Th"),
        ("text", "They agree:", "3. The"),
    ]


@pytest.mark.parametrize("before", ["", "It runs on most systems. " * 20])
def test_code_stays_with_the_sentence_that_introduces_it(before):
    code = "With Homebrew, run:\n\n```sh\n# Update first\nbrew install jq\n```"
    assert cut(f"# Install\n\n{before}{code}\n\nDone.")[-2:] == [("Install", code), ("Install", "Done.")]
    assert [kind for kind, *_ in parts(before + code)] == ["text"] * bool(before) + ["code"]


def test_long_code_is_cut_between_lines():
    assert parts(
        document_of(Piece("Run:"), Piece("make all\n  make check\nmake clean", "code")), most=25
    ) == [
        ("code", "", "Run:\n\nmake all"),
        ("code", "Run:", "  make check\nmake clean"),
    ]


@pytest.mark.parametrize("kind", ["footnote", "reference", "contents"])
def test_notes_and_listings_do_not_mix_with_prose(kind):
    document = document_of(Piece("See"), Piece("Sales 4", kind), Piece("It grew."))
    assert parts(document) == [("text", "", "See"), (kind, "", "Sales 4"), ("text", "", "It grew.")]


def test_running_lines_are_in_no_chunk_and_a_letterhead_leads_the_first():
    head, foot = (
        Piece("Velmar Freight | 12 March 2024", "running_line"),
        Piece("Confidential", "running_line"),
    )
    assert parts(document_of(head, Piece("Costs grew."), foot, Piece("Prices rose."))) == [
        ("text", "Velmar Freight 12 March 2024", "Costs grew."),
        ("text", "", "Prices rose."),
    ]


def test_a_sentence_that_a_page_number_interrupts_has_its_start_as_lead():
    document = document_of(
        Piece("It ends. Notice is due within"), Piece("3", "running_line"), Piece("ten days.")
    )
    assert parts(document)[1] == ("text", "Notice is due within", "ten days.")


def test_a_paragraph_stays_whole_over_a_page_break():
    document = replace(document_of(Piece("Prices rose. Wages fell.")), page_starts=(0, 13))
    assert parts(document) == [("text", "", "Prices rose. Wages fell.")]


_PIECES = ["# Head\n", "word ", "End. ", "so:", "\n", "\n\n", "x" * 50, "é🚀", "- ", "\n1. ", "\n```\n"]
_TABLE_PIECES = ["\n\n| a | b |\n|-|-|\n", "| c | 1 |\n", "| d | |\n", "| | 2 |\n"]


@given(st.lists(st.sampled_from(_PIECES + _TABLE_PIECES), max_size=40), st.sampled_from([8, 40, 2400]))
def test_chunks_are_ordered_bounded_and_hold_all_the_body(pieces, most):
    document = parse_markdown("".join(pieces))
    chunks = chunk_document(document, most)
    assert all(first.end <= second.start for first, second in pairwise(chunks))
    assert all(0 < chunk.end - chunk.start <= most for chunk in chunks)
    covered = {at for chunk in chunks for at in range(chunk.start, chunk.end)}
    for block in document.blocks:
        if block.kind not in ("heading", "running_line"):
            assert all(at in covered or document.text[at].isspace() for at in range(block.start, block.end))
