"""What holds for the reading of every question, however odd."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigraph_common.errors import InputError
from kgqa_gnn import Question
from kgqa_gnn.data.linking import link
from kgqa_gnn.programs.model import ProgramModel
from kgqa_gnn.programs.ranker import shipped_ranker
from kgqa_gnn.programs.reading.quantities import find_quantities
from kgqa_gnn.programs.reading.words import split_words

WORDS = (
    "Which what who how many is are does the of in on than and or not n't no more most least at between each "
    "same as before after by 's ' largest second top total average only both ferries towns island population "
    "Veld [Veld] [Ostmark] Little Carrow carrow Brayhlom 0 3 2.5 1,200 2011 2020-02-30 1990s 9:30 pm May "
    "century million km $ - % > one two [ ] ? İ ſ ß ² ٣ ½ \u0301 ﷺ 📈 _ 1e999"
)
TEXTS = st.lists(st.tuples(st.sampled_from(WORDS.split()), st.sampled_from([" "] * 7 + ["", "\xa0"]))).map(
    lambda parts: "".join(word + space for word, space in parts)
)
OPENINGS = st.sampled_from(["", "Which towns ", "How many ferries have more than ", "Is [Veld] "])


@pytest.fixture(scope="module")
def model():
    return ProgramModel(shipped_ranker())


@given(OPENINGS, TEXTS)
def test_a_question_is_read_whole_or_refused(model, ferries, opening, text):
    try:
        found = model.interpret(ferries, Question(text=opening + text))
    except InputError as error:
        assert "no entity" in error.cause or "empty" in error.cause
        return
    read = found.question
    assert all(before.end <= word.start for before, word in pairwise(read.words))
    covered = "".join(read.text[word.start : word.end] for word in read.words)
    assert list(filter(str.isalnum, covered)) == list(filter(str.isalnum, opening + text))
    assert all(0 < part.words < 1 << len(read.words) for part in (*read.mentions, *read.cues))
    assert all(phrase in read.text for phrase in found.unknown)
    assert math.isfinite(found.p)


@given(TEXTS)
def test_a_topics_span_spells_its_name(ferries, text):
    try:
        linkings = link(ferries, Question(text=f"{text} Veld"), most_topics=2)
    except InputError as error:
        assert "no entity" in error.cause
        return
    for query, _ in linkings:
        assert all(first[1] <= second[0] for first, second in pairwise(sorted(query.spans)))
        for topic, (start, end) in zip(query.topics, query.spans, strict=True):
            assert topic in ferries.vocabulary.name_index.named(query.text[start:end])


@given(
    st.integers(0, 10**7),
    st.sampled_from(["", ".5", ".125"]),
    st.sampled_from(["{}", "{:,}"]),
    st.sampled_from(["", "$", "-", "−", "-$", "$-"]),
    st.sampled_from(["", " km", "km", "kg", "%", "?", ", then"]),
)
def test_a_figure_is_read_whole(whole, fraction, form, before, after):
    digits = form.format(whole) if whole or not fraction else ""
    text = f"Which have more than {before}{digits}{fraction}{after}"
    sign = -1 if before.strip("$") else 1
    numbers = [quantity.low for quantity in find_quantities(split_words(text), text)]
    assert numbers == [sign * float(f"{whole}{fraction}")]


def test_a_range_of_years_is_two_years():
    text = "Which were launched in 2011-2019?"
    assert [quantity.low for quantity in find_quantities(split_words(text), text)] == [2011, 2019]
