import json

import polars as pl
import pytest

from evigraph_common.errors import InputError
from evigraph_common.files import read_jsonl
from evigraph_common.tables import read_table
from kgqa_gnn import KnowledgeBase, Question, Reasoner, Settings

QUESTION = "Who founded the company that Norvik Shipping acquired?"
PATH = [["Norvik Shipping", "acquired", "Halden Freight"], ["Halden Freight", "founded_by", "Mira Lindqvar"]]


def test_ask_finds_the_topic_and_shows_the_path(kgqa, path_model, kb_file):
    found = kgqa("ask", path_model, "--kb", kb_file, QUESTION, "--json").value
    assert [topic["name"] for topic in found["topics"]] == ["Norvik Shipping"]
    assert [(answer["entity"], answer["paths"]) for answer in found["answers"]] == [("Mira Lindqvar", [PATH])]
    text = kgqa("ask", path_model, "--kb", kb_file, QUESTION).stdout
    assert "Topic: Norvik Shipping" in text
    assert "Halden Freight -> founded_by -> Mira Lindqvar" in text


@pytest.mark.parametrize(
    "question",
    [
        "Who founded Wick Instruments?",
        "Who acquired Norvik Shipping?",
        "Who founded the company that Halden Freight acquired?",
    ],
)
def test_ask_says_so_when_the_kb_has_no_answer(kgqa, path_model, kb_file, question):
    assert "The KB has no answer." in kgqa("ask", path_model, "--kb", kb_file, question).stdout


def test_an_unknown_topic_is_refused(kgqa, path_model, kb_file):
    result = kgqa("ask", path_model, "--kb", kb_file, "Who founded [Norvik Shiping]?", status=2)
    assert "close names: 'Norvik Shipping'" in result.stderr


def test_a_path_against_an_edge_stands_as_in_the_kb_with_its_rows(reasoner, firms):
    (answer,) = reasoner.ask(firms, "Who founded the company that acquired [Halden Freight]?").answers
    assert answer.paths == [[tuple(PATH[0]), ("Norvik Shipping", "founded_by", "Kaia Aldermark")]]
    assert firms.triples(answer.rows[0]) == answer.paths[0]


def test_a_namesake_is_chosen_by_what_the_question_asks(reasoner):
    kb = KnowledgeBase.from_triples(
        [("p", "born_in", "Dovenport"), ("c", "makes", "paint")], names={"p": "Umber", "c": "Umber"}
    )
    found = [
        reasoner.ask(kb, text).answers[0].entity
        for text in ("Where was Umber born?", "What does Umber make?")
    ]
    assert found == ["Dovenport", "paint"]


def test_predict_writes_a_line_for_every_question(kgqa, path_model, kb_file, tmp_path):
    (questions := tmp_path / "questions.txt").write_text(
        f"Who founded [Nobody]?\n{QUESTION}\tignored\n=Who founded Wick Instruments?\n"
    )
    arguments = ("predict", path_model, "--kb", kb_file, "--questions", questions, "--out")
    result = kgqa(*arguments, tmp_path / "out.jsonl", "--json")
    assert result.value == {"questions": 3, "answered": 1, "no_answer": 1, "no_topic_entity": 1}
    assert "on line 1" in result.stderr
    lines = [line for _, line in read_jsonl(tmp_path / "out.jsonl")]
    assert [(line["id"], [a["name"] for a in line["answers"]]) for line in lines] == [
        ("0", []),
        ("1", ["Mira Lindqvar"]),
        ("2", []),
    ]
    kgqa(*arguments, tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["answers"].to_list() == [None, "Mira Lindqvar", None]
    assert "'=Who" in (tmp_path / "out.csv").read_text()


def test_other_relations_are_read_by_their_names_with_a_warning(kgqa, path_model, tmp_path):
    (kb := tmp_path / "kb.txt").write_text("Tarn|founder|Ada\x1b[2J\nTarn|headquarters|Carrow\n")
    result = kgqa("ask", path_model, "--kb", kb, "Who founded Tarn?")
    assert "not trained on the relations 'founder', 'headquarters'" in result.stderr
    assert "Tarn -> founder -> Ada\\x1b[2J" in result.stdout


def test_evaluate_agrees_with_the_info_file_that_it_writes(kgqa, path_model, dataset, tmp_path):
    metrics = kgqa("evaluate", path_model, dataset, "--info", tmp_path / "test.info", "--json").value
    assert (metrics["questions"], metrics.pop("no_topic_entity")) == (42, 0)
    assert metrics["hit"] >= 0.95
    assert kgqa("score", tmp_path / "test.info", "--json").value == metrics | {"differing_lines": 0}
    first = json.loads((tmp_path / "test.info").read_text().splitlines()[0])
    assert list(first) == ["question", "0", "answers", "precison", "recall", "f1", "hit", "em", "cand", "id"]
    assert first["0"] == {"rel_action": "founded_by", "action": "0"}
    assert "has no dev questions" in kgqa("evaluate", path_model, dataset, "--split", "dev", status=2).stderr


def test_two_topics_intersect_their_ends():
    players = [(f"p{n}", f"club{n % 4}", f"land{n // 4 % 3}") for n in range(24)]
    kb = KnowledgeBase.from_triples(
        triple for p, club, land in players for triple in ((p, "plays for", club), (p, "comes from", land))
    )
    questions = [
        Question(
            text=f"who from [{land}] plays for [{club}]",
            answers=tuple(p for p, *rest in players if rest == [club, land]),
        )
        for _, club, land in players[1:12]
    ]
    found = Reasoner.train(kb, questions, hops=1, settings=Settings(epochs=3)).ask(
        kb, "who from land0 plays for club0"
    )
    assert sorted(answer.entity for answer in found.answers) == ["p0", "p12"]
    assert len(found.answers[0].paths) == 2


def test_training_needs_a_question_that_a_path_answers(firms):
    with pytest.raises(InputError, match="no training question has an answer within 1 hops"):
        Reasoner.train(firms, [Question(text="Who is [paint]?", answers=("Veldoria",))], hops=1)


def test_a_hubs_answers_are_cut_with_a_note(reasoner):
    staff = pl.select(
        pl.format("p{}", pl.int_range(300_000)), relation=pl.lit("works_for"), firm=pl.lit("Tarn")
    )
    found = reasoner.ask(KnowledgeBase.from_triples(staff), "Who works for [Tarn]?")
    assert len(found.answers) == 10_000
    assert "only the first 10,000 of 300,000 answers" in found.note
