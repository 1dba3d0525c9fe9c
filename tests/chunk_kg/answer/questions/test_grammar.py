import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunk_kg.answer.questions.comparisons import find_comparison
from chunk_kg.answer.questions.descriptions import find_description
from chunk_kg.answer.questions.kinds import asks_for_explanation, may_ask_for_several
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.questions.statements import as_statement, with_answer
from chunk_kg.answer.questions.values import find_years, read_amount, read_date


def parse(text):
    return Question.parse(text, [name.span() for name in re.finditer("Velmar|Oskel", text)])


@pytest.mark.parametrize(
    ("text", "inner", "outer"),
    [
        (
            "Where did the founder of Velmar study?",
            "Who or what is the founder of Velmar?",
            "Where did N study?",
        ),
        (
            "When was Velmar's chief executive born?",
            "Who or what is Velmar's chief executive?",
            "When was N born?",
        ),
        ("Where does Velmar's founder work?", "Who or what is Velmar's founder?", "Where does N work?"),
        ("Who runs the firm that sued Velmar?", "Which firm sued Velmar?", "Who runs N?"),
        ("Who runs the firm that Velmar invested in?", "Which firm Velmar invested in?", "Who runs N?"),
        ("Who runs the mill owned by Velmar?", "Which mill was owned by Velmar?", "Who runs N?"),
        ("How big is the town where Velmar is based?", "In which town Velmar is based?", "How big is N?"),
    ],
)
def test_a_description_becomes_two_questions(text, inner, outer):
    description = find_description(parse(text))
    assert (description.question.text, description.resolved("N").text) == (inner, outer)


@pytest.mark.parametrize(
    "text", ["Who is the founder of Velmar?", "What is the name of Velmar's founder?", "Who sued Velmar?"]
)
def test_a_question_for_the_thing_described_takes_one_step(text):
    assert find_description(parse(text)) is None


@pytest.mark.parametrize(
    ("text", "scale", "wants_less", "second"),
    [
        ("Which firm was founded first, Velmar or Oskel?", "time", True, "When was Oskel founded?"),
        ("Did Velmar or Oskel open more recently?", "time", False, "When did Oskel open?"),
        ("Was Velmar founded before Oskel?", "time", True, "When was Oskel founded?"),
        ("Which has fewer ships, Velmar or Oskel?", "amount", True, "How many Oskel has ships?"),
        ("Were sales higher in 2023 or in 2024?", "amount", False, "How many were sales in 2024?"),
        ("Are Velmar and Oskel in the same town?", "same", False, "What town is Oskel in?"),
        ("Are both Velmar and Oskel carriers?", "both", False, "Are Oskel carriers?"),
        (
            "Which firm has the older founder, Velmar or Oskel?",
            "time",
            True,
            "When the founder of Oskel born or founded?",
        ),
    ],
)
def test_a_comparison_asks_the_same_of_each_side(text, scale, wants_less, second):
    comparison = find_comparison(parse(text))
    assert (comparison.scale, comparison.wants_less, comparison.questions[1].text) == (
        scale,
        wants_less,
        second,
    )


@pytest.mark.parametrize(
    "text",
    [
        "What do Velmar and Oskel make?",
        "Who owns more than half of Velmar?",
        "What share of staff are 50 or older?",
        "How many days' notice must Velmar give before it ends or renews the lease?",
    ],
)
def test_other_questions_compare_nothing(text):
    assert find_comparison(parse(text)) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Why did rates rise?", True),
        ("What drove the rise in rates?", True),
        ("How do I install it?", True),
        ("Summarize the risks.", True),
        ("How many ships does it have?", False),
        ("When is the rent due to be paid?", False),
        ("Who is the driver?", False),
    ],
)
def test_explanations(text, expected):
    assert asks_for_explanation(parse(text)) is expected


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("Is Velmar a carrier?", "Velmar is a carrier."),
        ("Did the board of Velmar approve the sale?", "The board of Velmar did approve the sale."),
        ("Is there a fee?", "There is a fee."),
    ],
)
def test_a_yes_or_no_question_becomes_a_statement(text, statement):
    assert as_statement(parse(text)) == statement


@pytest.mark.parametrize(
    ("text", "answer", "statement"),
    [
        ("Who audits Velmar?", "Brask", "Brask audits Velmar."),
        ("Who is the auditor of Velmar?", "Brask", "The auditor of Velmar is Brask."),
        ("When was Velmar founded?", "1961", "Velmar was founded in 1961."),
        ("How many ships does Velmar own?", "44", "Velmar does own 44 ships."),
    ],
)
def test_a_question_and_its_answer_become_a_statement(text, answer, statement):
    assert with_answer(parse(text), answer) == statement


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Which ports does Velmar serve?", True),
        ("Who may claim a refund?", True),
        ("Which port does Velmar serve?", False),
        ("What is the fee?", False),
        ("How long is the crossing?", False),
    ],
)
def test_questions_that_may_ask_for_a_whole_list(text, expected):
    assert may_ask_for_several(parse(text)) is expected


def test_dates_compare_only_as_far_as_they_are_stated():
    year, day, later = map(read_date, ["1961", "4 June 1961", "June 5, 1961"])
    assert year.low < day.low == day.high < later.low < year.high
    assert read_date("44 ships") is None


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [("$1.5 million", 1_500_000, "$"), ("(1,204)", -1204, ""), ("7.2 percent", 7.2, "%"), ("five", 5, "")],
)
def test_amounts(text, value, unit):
    assert read_amount(text) == (value, value, unit)


def test_years_are_not_amounts():
    assert find_years("In FY19 and 2020 it paid $2021 for 1,998 items") == {2019, 2020}


WORDS = (
    "Velmar Oskel 's the of or and than same which who is did has more older first that by , ? 2020 firm sued"
)


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12))
def test_any_order_of_words_is_read_without_failing(words):
    question = parse(" ".join(words))
    if description := find_description(question):
        assert "N" in description.resolved("N").names
    if comparison := find_comparison(question):
        assert all(comparison.sides)
    if question.asks_yes_or_no:
        assert as_statement(question).endswith(".")
    assert "N" in with_answer(question, "N")
