"""Short answers that the models are sure of, and that are wrong."""

import pytest

from chunk_kg import Answerer, open_graph
from support.graph_stores import add_texts

FIRMS = {
    "Skarn Ferries": "the United States",
    "Brask Cables": "the United Kingdom",
    "Oskel Timber": "Austria",
    "Ferrow Cement": "Australia",
    "Quillon Marine": "Australia",
}
VELMAR = """# Velmar Freight

In 2024, sales in Europe and Asia were $9 million and $7 million, respectively, both up from 2023.

The IT budget is reviewed by the board each spring.

Dogs may travel on the night ferry. Horses may not travel on the day ferry.

Results (in millions)

| Item | 2024 | 2023 |
|--|--|--|
| Revenue | 1,116 | 980 |
| Gross margin | 45% | 41% |
"""


@pytest.fixture(scope="module")
def answerer():
    texts = {name: f"# {name}\n\n{name} is a company based in {country}." for name, country in FIRMS.items()}
    with open_graph(":memory:") as graph:
        add_texts(graph, texts | {"velmar": VELMAR}, encoder=None)
        yield Answerer(graph)


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("Skarn Ferries and Brask Cables", None),
        ("Oskel Timber and Ferrow Cement", None),
        ("Ferrow Cement and Quillon Marine", "yes"),
    ],
)
def test_values_that_only_begin_alike_are_not_the_same(answerer, pair, expected):
    answer = answerer.ask(f"Are {pair} based in the same country?")
    assert (answer.answer, len(answer.evidence)) == (expected, 2)


def test_a_year_picks_nothing_from_a_series_of_regions(answerer):
    answer = answerer.ask("What were Velmar Freight's sales in Asia in 2024?")
    assert answer.answer is None and "respectively" in answer.evidence[0].quote


def test_a_negated_question_needs_a_negated_sentence(answerer):
    assert answerer.ask("Which animals may not travel on the day ferry?").answer == "Horses"
    assert answerer.ask("Which firm is not based in Austria?").answer is None


def test_a_percentage_is_not_in_millions(answerer):
    answer = answerer.ask("What was Velmar Freight's gross margin in 2024?")
    assert (answer.answer, answer.unit) == ("45%", None)


def test_a_name_that_looks_like_a_stop_word_is_not_called_unknown(answerer):
    assert answerer.ask("What is the salary of the head of IT?").note is None
