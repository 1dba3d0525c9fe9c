"""Programs beside a trained path model, and the training of the shipped ranker."""

import json
import shutil
from pathlib import Path

import pytest

import train_ranker
from evigraph_common.encoders import SENTENCE_MODEL
from kb_worlds.worlds import read_worlds
from kgqa_gnn import Reasoner, Settings, evaluate_model, prepare_dataset, train_model
from kgqa_gnn.programs.features.coverage import UNKNOWN_RELATION
from kgqa_gnn.programs.path_words import PathWords, wording_of
from kgqa_gnn.programs.ranker import Ranker
from kgqa_gnn.programs.reading.vectors import phrase_encoder

SAMPLES = Path(__file__).parent.parent / "samples"
QUICK = Settings(epochs=1, dim=8, retriever="pagerank", generated_questions=20)
# "Gaffer" is no word for a captain, until these answers make it one.
TRAIN = """Who is the gaffer of the Morning Tern?\tBram Brisling
Who is the gaffer of the Grey Petrel?\tInes Dunmere
Who is the gaffer of the Sea Thrift?\tInes Dunmere
Who is the gaffer of the longest ferry?\tBram Brisling
Who is the gaffer of the shortest ferry?\tInes Dunmere
Who is the gaffer of the oldest ferry?\tBram Brisling
How many ferries call at Brayholm?\t3
Does the Kittiwake call at Dovenport?\tno
"""


def test_a_users_answers_teach_a_word(shipped, ferries, ferries_file, tmp_path):
    (train := tmp_path / "train.txt").write_text(TRAIN)
    (test := tmp_path / "test.txt").write_text("How many towns are on Veld?\t2\nIs Greyhaven on Veld?\tyes\n")
    prepare_dataset(ferries_file, tmp_path / "data", hops=1, train=train, test=test, settings=QUICK)
    train_model(tmp_path / "data", tmp_path / "model", QUICK)
    question = "Who is the gaffer of the ferry that Selkie Marine operates?"
    assert "'gaffer' was not understood" in shipped.ask(ferries, question).note
    assert [a.name for a in Reasoner.load(tmp_path / "model").ask(ferries, question).answers] == [
        "Oona Eskeland"
    ]
    assert evaluate_model(tmp_path / "model", tmp_path / "data").hit == 1


def test_brackets_in_a_name_and_any_spelling_of_a_computed_answer_are_scored(tmp_path):
    files = {
        "kb": "[REC] 2|director|Paco Plaza\nTarn|director|Ada Vey\n",
        "train": "Who is the director of [[REC] 2]?\tPaco Plaza\nWho is the director of [Tarn]?\tAda Vey\n",
        "test": "Is Paco Plaza the director of [[REC] 2]?\tYes\nHow many directors does [Tarn] have?\t1.0\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    prepare_dataset(
        **{name: tmp_path / name for name in files}, out=tmp_path / "data", hops=1, settings=QUICK
    )
    train_model(tmp_path / "data", tmp_path / "model", QUICK)
    assert evaluate_model(tmp_path / "model", tmp_path / "data").hit == 1


def test_a_model_from_a_bare_kb_answers_as_the_shipped_ranker_does(shipped, ferries):
    bare = Reasoner.train(ferries, hops=1, settings=QUICK)
    for question in ("Which ferry is the longest?", "Who is the mayor of Brayholm?", "Where is Greyhaven?"):
        assert bare.ask(ferries, question) == shipped.ask(ferries, question)


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Did Norvik Shipping acquire Halden Freight?", ["yes"]),
        ("How many companies did Norvik Shipping acquire?", ["1"]),
        ("When was Norvik Shipping founded?", []),
        ("Who audits Norvik Shipping?", []),
    ],
)
def test_a_path_model_hands_over_what_it_was_not_trained_on(reasoner, firms, question, names):
    assert [answer.name for answer in reasoner.ask(firms, question).answers] == names


@pytest.mark.parametrize(
    ("question", "new"),
    [
        ("Who directs X", set()),
        ("Who wrote the films of X", {"wrote"}),
        ("Is X the director of X", {"yes or no"}),
    ],
)
def test_the_path_model_knows_other_forms_of_its_words(question, new):
    known = PathWords(wording_of("Who is the director of the film X"), phrase_encoder(SENTENCE_MODEL))
    assert known.new_in(question) == new


def test_a_stored_ranker_opens_and_a_newer_one_is_refused(kgqa, ferries_file, tmp_path):
    model = shutil.copytree(SAMPLES / "dataset-v1" / "retriever", tmp_path / "model")
    ranker = Path(shutil.copy(SAMPLES / "ranker-v1" / "ranker.json", model))
    ask = ("ask", model, "--kb", ferries_file, "How many towns are there?", "--json")
    assert kgqa(*ask).value["answers"][0]["name"] == "5"
    ranker.write_text(json.dumps(json.loads(ranker.read_text()) | {"format_version": 2}))
    assert "kgqa-ranker version 2" in kgqa(*ask, status=2).stderr


def test_the_shipped_ranker_can_be_trained_again(tmp_path):
    worlds = read_worlds()
    assert Reasoner.shipped().model.ranker.synonyms == train_ranker.untrained(worlds).synonyms
    found = [each for at in range(2) for each in train_ranker.search_world(at, worlds, 15, seed=0)]
    ranker, scores = train_ranker.train(worlds, found)
    ranker.save(tmp_path / "ranker.json")
    assert Ranker.load(tmp_path / "ranker.json") == ranker
    assert scores["with a right program"] > 0.7
    # The shipped weights must be those of today's features. A few may have been too small to store.
    shipped = Reasoner.shipped().model.ranker
    assert len(ranker.weights.keys() - shipped.weights.keys()) < 0.05 * len(ranker.weights)
    assert shipped.gate[UNKNOWN_RELATION] < 0
