"""What holds for every question, however odd."""

import math
import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from chunk_kg.answer.facts.question_words import asks_what_happened
from chunk_kg.answer.periods import split_period
from chunk_kg.answer.questions import kinds
from chunk_kg.answer.questions.comparisons import find_comparison
from chunk_kg.answer.questions.descriptions import find_description
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.questions.statements import as_statement, with_answer
from chunk_kg.answer.questions.values import find_years, read_amount, read_date
from chunk_kg.search.parsing import ParsedChunk
from chunk_kg.search.terms import WORD, phrase_of

GRAMMAR = (
    "is was did has do Who which What when How many whose that the a of by in or and than as before after "
    "same both more most first older longer live founder firm sued owned between out 's ' , - ? Velmar "
    "Velmar Oskel Oskel 12 3.5"
)
DATES = (
    "in on of since between and to - the year first quarter Q2 May Sept. 3rd 31 0 99 2024 1999 2024-02 , $"
)
ODD = "İ ı ſ ß ﬁ ٢٠٢٤ 20٢٤ ² ½ ﷺ ͺ \u0301 ´ ’ “ 📈 ( ) [ ] . firſt Aprİl ſix mıllion ſeptember"


def phrases(words):
    return st.lists(st.sampled_from(words.split()), min_size=1, max_size=10).map(" ".join)


@st.composite
def edited(draw, *texts, words):
    """One of `texts` with a few words cut or put in, which reaches deeper than words at random."""
    parts = draw(st.sampled_from(texts)).split()
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(parts)))
        parts[at : at + draw(st.integers(0, 3))] = draw(st.lists(st.sampled_from(words.split()), max_size=2))
    return " ".join(parts)


QUESTIONS = phrases(f"{GRAMMAR} {ODD}") | edited(
    "Which firm has the older founder , Velmar or Oskel ?",
    "Who lived longer , Velmar or Oskel ?",
    "Is Velmar older than Oskel ?",
    "Do Velmar and Oskel have founders from the same country ?",
    "Which is more , 12 or 3.5 ?",
    "Where did the founder of the firm that Velmar sued in 1999 study ?",
    "How many ships did Velmar 's owner buy ?",
    words=GRAMMAR,
)
DATED = phrases(f"{DATES} {ODD}") | edited(
    "Who sued between 3rd May 1999 and the first quarter of 2024 ?",
    "Who sued on Sept. 31 , 2024 for $ 3.5 million ?",
    "Who sued in the firſt quarter of 2024 for ſix mıllion ?",
    "Who sued since Aprİl 2024 ?",
    words=f"{DATES} {ODD}",
)


def figures(text):
    return Counter(re.findall(r"\d+(?:\.\d+)?", text))


def names_and_figures(text):
    return figures(text) + Counter(re.findall("Velmar|Oskel", text))


@given(QUESTIONS)
def test_a_rewritten_question_keeps_its_names_and_invents_no_figure(text):
    question = Question.parse(text, [name.span() for name in re.finditer("Velmar|Oskel", text)])
    letters = "".join(filter(str.isalnum, "".join(word.text for word in question.words)))
    assert letters == "".join(filter(str.isalnum, text))
    for asks in (kinds.asks_for_explanation, kinds.may_ask_for_several, kinds.asks_two_things):
        assert asks(question) in (True, False)
    assert asks_what_happened(text) in (True, False)

    answered = with_answer(question, "Brask")
    assert answered.count("Brask") == 1
    assert names_and_figures(answered) <= names_and_figures(text)
    if not re.search("(?i)what|which|how", text):  # The answer takes the place of "which Velmar firm".
        assert names_and_figures(answered) == names_and_figures(text)
    if question.asks_yes_or_no:
        assert names_and_figures(as_statement(question)) == names_and_figures(text)
    if found := find_description(question):
        assert 0 <= found.start < found.end <= len(question.words)
        assert Counter(found.question.names + found.resolved("N").names) == Counter([*question.names, "N"])
    if comparison := find_comparison(question):
        assert all(comparison.sides)
        assert not any(figures(each.text) - figures(text) for each in comparison.questions)


@given(DATED)
@example("Who sued in the firſt quarter of 2024 for ſix mıllion?")
@example("Who sued in ſeptember 2024?")
def test_a_period_or_an_amount_comes_from_the_texts_own_figures(text):
    rest, period = split_period(text)
    assert not period.is_empty
    assert not figures(rest) - figures(text)
    assert bool(period) == (rest != text)
    taken = {int(figure) for figure in re.findall(r"\d+", text)}
    assert all(taken & {day.year - 1, day.year, day.year + 1} for day in (period.since, period.until) if day)
    assert find_years(text) <= taken
    for measure in filter(None, (read_date(text), read_amount(text))):
        assert math.isfinite(measure.low)
        assert measure.low <= measure.high


def test_a_word_or_a_figure_that_only_begins_like_a_date_is_none():
    assert read_date("the market of 1999") == read_date("1999")
    assert read_date("Sept. 1999") == read_date("September 1999") != read_date("1999")
    assert read_date("20245 ships") is None


@given(phrases(f"{ODD} Velmar U.S. R&D 1,452.4 | sued"), st.data())
def test_a_phrase_of_a_chunk_is_found_at_its_own_words(content, data):
    index = SimpleNamespace(
        vectors=SimpleNamespace(rows={"id": 0}), columns=lambda words: np.arange(len(words))
    )
    chunk = SimpleNamespace(uuid="id", content=content, header_path="", lead="")
    parsed = ParsedChunk(chunk, SimpleNamespace(mentions=[], subject_texts=[]), index)
    if words := WORD.findall(content):
        phrase = phrase_of(data.draw(st.sampled_from(words)))
        if not phrase.isspace():
            first, end = parsed.find(phrase)
            assert phrase in phrase_of(content[parsed.spans[first, 0] : parsed.spans[end - 1, 1]])
