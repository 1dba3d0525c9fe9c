"""Questions over four short documents, read by the real extractor."""

import json
from pathlib import Path

import pytest

from chunk_kg import Answerer, ask, ingest, open_graph

CASES = Path(__file__).parent / "cases"
QUESTIONS = [json.loads(line) for line in (CASES / "questions.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def velmar():
    with open_graph(":memory:") as graph:
        ingest(graph, CASES / "documents")
        yield Answerer(graph)


@pytest.mark.parametrize("case", QUESTIONS, ids=lambda case: case["question"])
def test_case(velmar, case):
    answer = velmar.ask(case["question"])
    if "quote" in case:
        assert any(case["quote"] in quote.quote for quote in answer.evidence[:3])
        assert answer.answer in (None, "no")
    elif case["answer"] is None:
        assert (answer.has_evidence, answer.answer, answer.evidence) == (False, None, [])
    else:
        assert case["answer"] in answer.answer
    for quote in answer.evidence:
        (chunk,) = velmar.graph.chunks([quote.chunk])
        assert chunk.content[quote.start : quote.end] == quote.quote
        assert "Harbour Times" not in quote.quote


def test_each_hop_has_one_quote_and_the_name_that_leads_to_it(velmar):
    answer = velmar.ask("Where did the founder of Velmar Freight study?")
    assert [(quote.hop, quote.link, quote.document) for quote in answer.evidence] == [
        (1, None, "documents/velmar.md"),
        (2, "Ines Korhal", "documents/korhal.md"),
    ]
    assert '→ Ines Korhal\n[2] "She studied at Brayholm Polytechnic."' in str(answer)


def test_a_cell_comes_with_its_row_headers_and_unit(velmar):
    answer = velmar.ask("What were Velmar Freight's total assets in 2024?")
    assert str(answer).startswith("Answer: 1,116 (In millions)")
    assert "Total assets" in answer.evidence[0].quote and "2024" in answer.evidence[0].lead


def test_a_list_comes_whole_with_its_lead_in(velmar):
    quote = velmar.ask("Who are the largest shareholders of Velmar Freight?").evidence[0].quote
    assert quote.startswith("The largest shareholders are:") and quote.endswith("(3.4%)")


def test_a_calculation_gets_its_figures_and_a_note(velmar):
    answer = velmar.ask("What was the change in total assets from 2023 to 2024?")
    assert answer.answer is None and "calculation" in answer.note
    assert "1,116" in answer.evidence[0].quote


def test_a_why_gets_quotes_alone(velmar):
    answer = velmar.ask("Why did Velmar Freight end its agreement to buy Ferrow Cement?")
    assert answer.answer is None and "regulators objected" in answer.evidence[0].quote


def test_a_short_name_in_another_file_is_the_same_firm(tmp_path):
    (tmp_path / "1.md").write_text("Velmar Freight Lines acquired Oskel Timber.")
    (tmp_path / "2.md").write_text("Velmar invested in Brask Cables.")
    assert ask("Who did Velmar Freight Lines invest in?", docs=tmp_path).answer == "Brask Cables"


def test_a_period_holds_for_the_event_and_not_for_the_document():
    with open_graph(":memory:") as graph:
        ingest(graph, CASES / "documents" / "velmar.md", date="2024-12-31")
        answerer = Answerer(graph)
        assert answerer.ask("Who did Velmar Freight sue in 2017?").answer == "Quillon Marine"
        assert not answerer.ask("Who did Velmar Freight sue in 2024?").has_evidence


@pytest.fixture(scope="module")
def handbook(examples):
    with open_graph(":memory:") as graph:
        ingest(graph, examples / "handbook")
        yield Answerer(graph)


def test_an_answer_that_one_chunk_gives_away_still_shows_its_hops(handbook):
    answer = handbook.ask("Where did the founder of Skarn Ferries train?")
    assert answer.answer == "Velde Maritime School"
    assert [(quote.hop, quote.link) for quote in answer.evidence] == [(1, None), (2, "Maren Ostby")]


def test_a_title_needs_no_name_beside_it(handbook):
    assert handbook.ask("Who is the CEO?").answer == "Jonas Weddel"


def test_a_list_is_not_answered_with_the_words_before_it(handbook):
    answer = handbook.ask("Who travels free?")
    assert answer.answer is None and "children under six" in answer.evidence[0].quote


def test_a_guess_at_yes_or_no_does_not_choose_the_quote(handbook):
    answer = handbook.ask("Does it carry lorries?")
    assert answer.answer != "no" and "lorries" in answer.evidence[0].quote
