"""Two hops of which the documents hold only the first."""

import pytest

from chunk_kg import Answerer, open_graph
from support.graph_stores import add_texts

TEXTS = {
    "film": "# Salt Harbour\n\nSalt Harbour is a 1961 Danish drama film directed by Ines Varrow.",
    "other film": "# Night Tide\n\nNight Tide is a 1974 film directed by Paul Esker, who was born in Aarhus.",
    "firm": "# Brask Cables\n\nBrask Cables lays power lines between Tolvik and the Ruden Islands. "
    "Edda Moravec founded Brask Cables in 1987 with one barge.",
}


@pytest.fixture(scope="module")
def answerer():
    with open_graph(":memory:") as graph:
        add_texts(graph, TEXTS, encoder=None, extractor=None)
        yield Answerer(graph)


@pytest.mark.parametrize(
    "question",
    [
        "When was the director of Salt Harbour born?",
        "When did the director of Salt Harbour die?",
        "Where did the founder of Brask Cables train?",
        "Where does the founder of Brask Cables live?",
    ],
)
def test_what_stands_near_a_name_is_no_answer_about_it(answerer, question):
    assert answerer.ask(question).answer is None


def test_a_name_in_passing_is_enough_where_its_sentence_answers(answerer):
    assert answerer.ask("Where was the director of Night Tide born?").answer == "Aarhus"


def test_no_note_denies_a_founder_whom_the_graph_knows(answerer):
    assert answerer.ask("Who sued the founder of Brask Cables?").note is None
    assert "No fact says" in answerer.ask("Who sued Brask Cables?").note
