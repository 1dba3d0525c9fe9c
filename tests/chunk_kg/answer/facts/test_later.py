from pathlib import Path

import pytest

from chunk_kg import Answer, Answerer, Quote, ingest, open_graph
from chunk_kg.answer.facts.later import with_later_facts
from chunk_kg.records.period import ALWAYS
from support.graph_stores import add_texts

TEXTS = {
    "2020-03-01": "Jon Arle, who founded Brask Cables, is its chief executive.",
    "2022-06-01": "Ines Korhal became the chief executive of Brask Cables last month.",
    "2024-01-15": "Last March, Quillon Marine sued Brask Cables.",
}


@pytest.fixture(scope="module")
def answerer():
    with open_graph(":memory:") as graph:
        ingest(graph, Path(__file__).parents[1] / "cases" / "later-denial")
        add_texts(graph, TEXTS, {date: date for date in TEXTS}, extractor=None, encoder=None)
        yield Answerer(graph)


def test_a_deal_that_was_called_off_is_shown_after_the_later_sentence(answerer):
    answer = answerer.ask("Who acquired Oskel Timber?")
    assert ["called off" in quote.quote for quote in answer.evidence] == [True, False]
    assert answer.answer == "Velmar Freight (superseded)"
    assert str(answer).index("called off its") < str(answer).index("agreed to acquire")


def test_what_came_after_the_period_is_not_yet_known(answerer):
    answer = answerer.ask("Who acquired Oskel Timber?", until="2023")
    assert (answer.answer, len(answer.evidence)) == ("Velmar Freight", 1)


def test_the_latest_holder_of_a_role_comes_first(answerer):
    answer = answerer.ask("Who is the chief executive of Brask Cables?")
    assert answer.evidence[0].quote == TEXTS["2022-06-01"]
    assert answer.answer.startswith("Ines Korhal")


def test_a_lost_role_does_not_mark_another_answer(answerer):
    answer = answerer.ask("Who founded Brask Cables?")
    assert (answer.answer, answer.note) == ("Jon Arle", None)


def test_a_short_answer_is_not_taken_for_a_name_that_has_its_letters(answerer):
    (role,) = answerer.graph.facts(type="HOLDS_ROLE", entity="Jon Arle")
    question = "On which side of the hall does Jon Arle sit as chief executive?"
    answer = Answer(question=question, answer="A", has_evidence=True, evidence=[Quote.of_fact(role, 1)])
    assert with_later_facts(answerer.graph, answer, ALWAYS).answer == "A"


def test_a_period_in_a_question_is_the_events(answerer):
    assert answerer.ask("Who sued Brask Cables in 2023?").answer == "Quillon Marine"
    assert not answerer.ask("Who sued Brask Cables in 2024?").answers
