from pathlib import Path

import polars as pl
import pytest

from evigraph_common.errors import InputError
from evigraph_common.tables import write_table
from kgqa_gnn import KnowledgeBase, Question, read_questions
from kgqa_gnn.data.linking import link

QUESTIONS = [Question(text="Who made [007]?", answers=("NA", "1e5")), Question(text="Who owns [Café]?")]
LINES = "Who made [007]?\tNA|1e5\nWho owns [Café]?\t\n"
KB = KnowledgeBase.from_triples(
    [
        ("q1", "owns", "Norvik Shipping"),
        ("q2", "owns", "Norvik"),
        ("[REC]", "genre", "Café Noir"),
        ("who", "is", "x"),
    ],
    names={"q1": "Ada", "q2": "Ada"},
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", LINES),
        ("q.tsv", LINES),
        ("q.txt", "\ufeffQuestion\tAnswers\r\n\r\n" + LINES.replace("|", " | ").replace("\n", "\r\n")),
        ("q.tsv", "Our questions\nQuestion\tAnswer\n" + LINES),
        ("q.csv", "question;answers\n" + LINES.replace("\t", ";")),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_questions(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert list(read_questions(tmp_path / name, need_answers=True).values()) == QUESTIONS


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_table_may_hold_lists_ids_and_topics(tmp_path, suffix):
    row = {"id": "007", "question": "Who?", "topics": ["a|b"], "answers": ["x", "y"]}
    write_table(path := tmp_path / f"q.{suffix}", pl.DataFrame([row]))
    assert list(read_questions(path).values()) == [
        Question(id="007", text="Who?", topics=("a|b",), answers=("x", "y"))
    ]


@pytest.mark.parametrize(
    ("line", "message"), [("Who made [007]? NA", "has no tab"), ("Who?\ta\tb", "has more than one tab")]
)
def test_a_broken_line_is_refused(tmp_path, line, message):
    (tmp_path / "q.txt").write_text(LINES + line, "utf-8")
    with pytest.raises(InputError, match=f"line 3: {message}"):
        read_questions(tmp_path / "q.txt", need_answers=True)


@pytest.mark.parametrize(
    ("text", "topic", "masked"),
    [
        ("Who owns [Norvik]?", "Norvik", "Who owns X"),
        ("who\xa0owns [Norvik\xa0Shipping]?", "Norvik Shipping", "who owns X"),
        ("who owns Norvik Shipping?", "Norvik Shipping", "who owns X"),
        ("Which films are CAFE-NOIR?", "Café Noir", "Which films are X"),
        ("What genre is [[REC]]?", "[REC]", "What genre is X"),
    ],
)
def test_the_topic_is_found_and_masked(text, topic, masked):
    query = link(KB, Question(text=text))[0].query
    assert (KB.vocabulary.entities.to_external(query.topics), query.masked()) == ([topic], masked)


def test_a_shared_name_gives_a_linking_for_each_entity():
    assert [linking.query.topics for linking in link(KB, Question(text="What does [Ada] own?"))] == [
        (0,),
        (1,),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Who owns [Norvick]?", "no entity 'Norvick'; close names: 'Norvik'"),
        ("What is the time?", "names no entity"),
        (" ", "is empty"),
        ("Norvik " * 300, "limit of 2,000 characters"),
        ("[Norvik] " * 17, "limit of 16 topics"),
    ],
)
def test_a_question_that_cannot_be_linked_says_why(text, message):
    with pytest.raises(InputError, match=message):
        link(KB, Question(text=text))


def test_excels_quotes_around_a_cell_are_not_part_of_it(tmp_path):
    (path := tmp_path / "q.txt").write_bytes(
        b'Who founded [Norvik]?\t"Aldermark, Kaia"\r\nWho sang?\t"Tides"\r\n'
    )
    assert [question.answers for question in read_questions(path).values()] == [
        ("Aldermark, Kaia",),
        ('"Tides"',),
    ]
    (question,) = read_questions(Path(__file__).parents[2] / "table_cases/excel_tab_questions.txt").values()
    assert question.answers == ("Aldermark, Kaia",)


@pytest.mark.parametrize(
    "text",
    [
        '"Who owns [Veld]?"\t"question"\n',
        "Who owns [Veld]?\tquestion\n",
        "Answers\tQuestion\nquestion\tWho owns [Veld]?\n",
        "question,answer\nWho owns [Veld]?,question\n",
    ],
)
@pytest.mark.parametrize("name", ["q.txt", "q.tsv"])
def test_a_text_file_may_be_a_table_or_quoted_throughout(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (question,) = read_questions(tmp_path / name).values()
    assert (question.text, question.answers) == ("Who owns [Veld]?", ("question",))
