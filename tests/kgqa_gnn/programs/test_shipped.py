"""The shipped ranker, on KBs that it was not trained on."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from evigraph_common.errors import InputError
from evigraph_common.files import read_jsonl
from kgqa_gnn import KnowledgeBase, Question, read_kb
from kgqa_gnn.programs import search

ANSWERS = {
    "Who is the captain of the Kittiwake?": "Oona Eskeland",
    "Who is Bram Brisling's boss?": "Kaia Aldermark",
    "Who reports to Bram Brisling?": "Ines Dunmere",
    "Who does Bram Brisling work for?": "Juniper Lines",
    "Who operates the Morning Tern?": "Juniper Lines",
    "Which ferries call at both Brayholm and Greyhaven?": "Kittiwake|Morning Tern",
    "Which ferries call at both Dovenport and Greyhaven?": "Morning Tern",
    "Which ferries do not call at Brayholm?": "Sea Thrift",
    "How many ferries does Juniper Lines operate?": "3",
    "Which ferry is the longest?": "Morning Tern",
    "Which is the second longest ferry?": "Kittiwake",
    "Who is the captain of the oldest ferry?": "Bram Brisling",
    "Which company operates the most ferries?": "Juniper Lines",
    "Which towns have more than 10,000 inhabitants?": "Brayholm|Dovenport",
    "Which ferries are longer than 0.06 km?": "Kittiwake|Morning Tern",
    "Which ferries are longer than the Grey Petrel?": "Kittiwake|Morning Tern",
    "Which ferries were launched between 2011 and 2019?": "Grey Petrel|Kittiwake",
    "Which ferry was launched in March 2021?": "Sea Thrift",
    "What is the total salary of the people who work for Juniper Lines?": "193000",
    "What is the average capacity of the ferries?": "310",
    "Which ferries are electric?": "Kittiwake|Sea Thrift",
    "Which ferries have the same captain as the Sea Thrift?": "Grey Petrel",
    "Does the Kittiwake call at Greyhaven?": "yes",
    "Does the Kittiwake call at Dovenport?": "no",
    "Does Kaia Aldermark report to Bram Brisling?": "no",
    "Is the Grey Petrel electric?": "no",
}


def names(prediction):
    return "|".join(sorted(answer.name for answer in prediction.answers))


@pytest.fixture(scope="module")
def untyped(ferries):
    named = ferries.vocabulary.spell_by_name(ferries.graph.triples)
    return KnowledgeBase.from_triples(triple for triple in named if triple[1] != "type")


@pytest.mark.parametrize("question", ANSWERS)
def test_each_operator_gives_its_answer(shipped, ferries, question):
    assert names(shipped.ask(ferries, question)) == ANSWERS[question]


def test_a_kb_without_classes_gives_most_of_the_same(shipped, untyped):
    found = shipped.predict(untyped, [Question(text=text) for text in ANSWERS])
    wrong = [each.question for each in found if each.answers and names(each) != ANSWERS[each.question]]
    assert len(wrong) <= 1
    assert sum(names(each) == ANSWERS[each.question] for each in found) >= 18


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("Who is the mayor of Brayholm?", "mayor"),
        ("When was the Kittiwake repainted?", "repainted"),
        ("When did Kaia Aldermark retire?", "retire"),
        ("Is Ines Dunmere vegetarian?", "vegetarian"),
        ("How many lifeboats does the Kittiwake have?", "lifeboats"),
        ("How long is the Morning pallida?", "Morning pallida"),
        ("Which ferries call at Narnia?", "Narnia"),
        ("What is the average rainfall on Ostmark?", "rainfall"),
        ("How many ferries does each company operate?", "each company"),
        ("Which ferries were launched last year?", "last year"),
    ],
)
def test_a_refusal_names_the_word(shipped, ferries, question, word):
    found = shipped.ask(ferries, question)
    assert (found.answers, found.program) == ([], None)
    assert f"{word!r} was not understood" in found.note


def test_an_empty_result_shows_its_program(shipped, ferries):
    found = shipped.ask(ferries, "Which towns are on Little Carrow?")
    assert (found.answers, found.note) == ([], "the KB has no answer")
    assert found.program == 'take Little Carrow (Island), follow "located in" backwards to each Town'


def test_namesakes_are_listed_or_told_apart(shipped, ferries):
    both = shipped.ask(ferries, "What is the population of Newquay?")
    assert names(both) == "2100|640"
    assert "Newquay (Town, located in Ostmark) or Newquay (Town, located in Veld)" in both.note
    one = shipped.ask(ferries, "What is the population of Newquay, Veld?")
    assert (names(one), one.note) == ("640", None)


@pytest.mark.parametrize("name", ["Kaia Aldremark", "Aldermark"])
def test_a_misspelt_or_partial_name_is_read_with_a_note(shipped, ferries, name):
    found = shipped.ask(ferries, f"What is the salary of {name}?")
    assert (names(found), found.note) == ("81000", f"{name!r} was read as 'Kaia Aldermark'")


def test_every_path_stands_in_the_kb(shipped, ferries):
    for found in shipped.predict(ferries, [Question(text=text) for text in ANSWERS]):
        for answer in found.answers:
            assert answer.paths, found.question
            assert [ferries.triples(rows) for rows in answer.rows] == answer.paths


def test_ask_shows_the_program_and_triples_by_label(kgqa, ferries_file):
    text = kgqa(
        "ask", "--kb", ferries_file, "Which is the longest ferry of Selkie Marine or Juniper Lines?"
    ).stdout
    assert 'keep those with the largest "length metres"' in text
    assert "Morning Tern -> operated by -> Juniper Lines; Morning Tern -> length metres -> 88" in text
    assert "http" not in text
    assert "Missing argument 'QUESTION'" in kgqa("ask", "--kb", ferries_file, status=2).stderr


def test_predict_needs_no_model(kgqa, ferries_file, tmp_path):
    (questions := tmp_path / "q.txt").write_text("How many towns are there?\nWho owns Narnia?\n")
    options = ("--kb", ferries_file, "--questions", questions, "--out", tmp_path / "a.jsonl", "--json")
    assert kgqa("predict", *options).value == {
        "questions": 2,
        "answered": 1,
        "no_answer": 0,
        "no_topic_entity": 1,
    }
    (_, first), _ = read_jsonl(tmp_path / "a.jsonl")
    assert (first["answers"][0]["name"], first["program"]) == ("5", "take every Town, and count them")


def test_an_llm_is_told_a_computed_answer(kgqa, ferries_file, scripted_llm):
    scripted_llm.respond = lambda request: request["messages"][0]["content"]
    found = kgqa("ask", "--kb", ferries_file, "How many towns are there?", "--llm", "reader", "--json").value
    assert "take every Town, and count them -> 5" in found["reply"]


def test_the_first_answer_loads_no_graph_network(ferries_file):
    ask = f"kgqa_gnn.ask_file(None, {str(ferries_file)!r}, 'How many towns are there?')"
    subprocess.run(
        [sys.executable, "-c", f"import sys, kgqa_gnn; {ask}; sys.exit('torch_geometric' in sys.modules)"],
        check=True,
    )


@pytest.mark.parametrize(
    "question",
    [
        "?",
        "5",
        "not",
        "the most",
        "more than",
        "[",
        "' 's n't",
        "2021-13-45 or 99:99",
        "½ ² ٣ 東京",
        "Veld " * 390,
    ],
)
def test_odd_questions_get_no_answer(shipped, ferries, question):
    assert not shipped.ask(ferries, question).answers


def test_bad_topics_are_refused(shipped, ferries):
    with pytest.raises(InputError, match="close names: 'Kittiwake'"):
        shipped.ask(ferries, "How long is [Kitiwake]?")
    assert "does not name its topic" in shipped.ask(ferries, "How long is it?", ["Kittiwake"]).note


def test_a_budget_that_is_reached_is_reported(shipped, monkeypatch):
    staff = pl.select(
        pl.format("p{}", pl.int_range(20_000)), relation=pl.lit("works_for"), firm=pl.lit("Tarn")
    )
    kb, question = KnowledgeBase.from_triples(staff), "How many people work for Tarn?"
    assert names(shipped.ask(kb, question)) == "20000"
    monkeypatch.setattr(search, "EDGE_BUDGET", 10_000)
    found = shipped.ask(kb, question)
    assert not found.answers
    assert "reached its budget" in found.note


def planes(relation, *values):
    triples = []
    for name, value in zip(("Alder", "Birch", "Cedar", "Dogwood", "Elm"), values, strict=False):
        triples += [(name, "type", "Plane"), *((name, relation, each) for each in value.split("|"))]
    return KnowledgeBase.from_triples(triples)


def test_a_superlative_that_cannot_be_applied_is_refused(shipped):
    found = shipped.ask(planes("weight", "5 t", "900 kg", "7 t"), "Which plane has the highest weight?")
    assert not found.answers
    assert "'highest' was not understood" in found.note


def test_a_relation_may_be_named_by_a_superlative(shipped):
    found = shipped.ask(planes("top speed", "600", "900"), "What is the mean top speed of the planes?")
    assert names(found) == "750"


def test_several_values_of_one_entity_take_one_place_in_a_ranking(shipped):
    kb = planes("length", "10|12", "9", "8")
    assert names(shipped.ask(kb, "Which is the second longest plane?")) == "Birch"
    assert names(shipped.ask(kb, "What are the 2 longest planes?")) == "Alder|Birch"


@pytest.mark.parametrize(
    ("question", "is_noted"),
    [
        ("Which plane is the longest?", True),
        ("What is the total length of the planes?", True),
        ("Is Alder longer than Cedar?", True),
        ("Is Alder longer than Birch?", False),
    ],
)
def test_a_value_that_is_left_out_is_named(shipped, question, is_noted):
    found = shipped.ask(planes("length", "50", "20", "about 90", "70", "11"), question)
    assert found.answers
    assert found.note == ("left out what is no plain number or date: 'about 90'" if is_noted else None)


def test_an_empty_kb_has_no_answer(shipped):
    assert "'towns' was not understood" in shipped.ask(planes("length"), "How many towns are there?").note


@pytest.mark.realdata
def test_the_cases_over_geoquery(shipped, data_dir):
    cases = [case for _, case in read_jsonl(Path(__file__).with_name("kb_questions.jsonl"))]
    kb = read_kb(data_dir / "kgqa" / "geoquery" / "kb.ttl")
    found = shipped.predict(kb, [Question(text=case["question"]) for case in cases])
    missed = [
        case["id"]
        for case, each in zip(cases, found, strict=True)
        if names(each) != "|".join(sorted(case["answers"]))
    ]
    assert len(cases) - len(missed) >= 42, missed
