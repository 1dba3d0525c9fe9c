from hypothesis import given
from hypothesis import strategies as st

from chunk_kg import Chunk
from chunk_kg.answer.text.cells import figure_cells
from chunk_kg.answer.text.excerpts import read_sentences
from chunk_kg.answer.text.grid import read_grid


def chunk(content, lead="", kind="table"):
    place = {"order": 0, "start": 0, "end": len(content), "page": None, "valid_at": None}
    return Chunk(uuid="c", document="d", header_path="", content=content, lead=lead, kind=kind, **place)


def test_a_later_part_of_a_table_takes_its_headers_and_section_from_the_lead():
    lead = "Balance sheet (in millions)\n | Year ended | \n | 2024 | 2023\nLiabilities: |  | "
    part = chunk("Debt |  | 125\nLeases | 40 | 38", lead)
    grid = read_grid(part)
    assert grid.unit == "in millions"
    assert [(cell.name, cell.text) for cell in figure_cells(grid)][:2] == [
        ("Liabilities, Debt, Year ended 2024", ""),
        ("Liabilities, Debt, Year ended 2023", "125"),
    ]
    assert [part.content[row.start : row.end] for row in grid.rows] == ["Debt |  | 125", "Leases | 40 | 38"]


def test_the_markdown_of_a_released_store_is_a_table_too():
    grid = read_grid(chunk("| Item | 2024 |\n| --- | --- |\n| Ships | 12 |", kind="text"))
    assert [(cell.name, cell.text) for cell in figure_cells(grid)] == [("Ships, 2024", "12")]


def test_a_pipe_in_code_or_in_a_sentence_makes_no_table():
    assert read_grid(chunk("cat a | sort\ncat b | sort", kind="code")) is None
    assert read_grid(chunk("Write a | b for either.", kind="text")) is None


def test_rows_of_words_are_read_as_sentences():
    (row,) = read_sentences(chunk("Name | Age | Post\nInes Korhal | 63 | Chief Executive"))
    assert row.text == "Name: Ines Korhal; Age: 63; Post: Chief Executive."


@given(st.lists(st.lists(st.sampled_from(["", "Debt", "2024", "1,116", "(4)"]), min_size=2), max_size=8))
def test_ragged_rows_keep_their_places(rows):
    table = chunk("\n".join(" | ".join(cells) for cells in rows))
    grid = read_grid(table)
    for cell in figure_cells(grid) if grid else ():
        assert cell.text in table.content[cell.row.start : cell.row.end]


def test_a_term_on_its_own_line_names_what_follows():
    glossary = chunk("Berth\n\nA place where a ship ties up.", kind="text")
    assert [sentence.text for sentence in read_sentences(glossary)] == [
        "Berth:",
        "A place where a ship ties up.",
    ]
