"""Criteria with examples, with a label or two, or with nothing but their wording."""

from dataclasses import replace

import numpy as np
import pytest

import evidence_gnn
from evidence_gnn import Checklist, EvidenceModel, read_criteria
from evidence_gnn.checklist.folder import model as folder_model
from evidence_gnn.checklist.folder.model import FolderRanker
from evidence_gnn.checklist.folder.signals import Folder, PostVectors
from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.checklist.folder.training import Lessons, train_folder_ranker
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.cli import main
from evidence_gnn.config import NetworkConfig
from evidence_gnn.data.dataset import Dataset, Posts
from evigraph_common import InputError
from evigraph_common.encoders import SentenceEncoder
from support.evidence_data import quick_config, write_tables

SOLICIT = [
    "The Buyer shall not solicit or hire any employee of the Seller.",
    "Neither party may poach staff.",
]


@pytest.fixture(scope="module")
def labelled(contracts):
    return evidence_gnn.load_dataset(contracts).only_reviewed()


def test_examples_are_lines_of_a_cell_or_a_list(tmp_path):
    write_tables(
        tmp_path,
        flat='text,Examples\nA.,"One.\r\n\r\n Two. "\nB.,',
        nested=[{"text": "A.", "examples": ["One.", "Two."]}],
    )
    assert read_criteria(tmp_path / "flat.csv") == {"A.": "A.", "B.": "B."}
    for name in ("flat.csv", "nested.jsonl"):
        assert read_criteria(tmp_path / name).examples == {"A.": ["One.", "Two."]}
    with pytest.raises(InputError, match="examples for the unknown criterion 'b'"):
        Checklist({"a": "A."}, {"b": ["One."]})


def test_examples_find_what_the_wording_does_not_say(examples, tmp_path, run_cli):
    write_tables(tmp_path, checklist=[{"criterion_id": "a", "text": "Rule seven.", "examples": SOLICIT}])
    options = "--criteria", tmp_path / "checklist.jsonl", "--json"
    found = run_cli(main, "find", examples / "evidence" / "contracts", *options).value
    (brindle,) = (prediction for prediction in found if "brindle" in prediction["post_id"])
    assert "shall not solicit" in brindle["evidence"][0]["text"]
    assert brindle["basis"] == "examples"


def test_a_criterion_with_two_labels_uses_them_and_is_flagged(labelled, tmp_path, caplog):
    column = labelled.criterion_ids.index("no-solicit")
    dataset = replace(
        labelled, criteria=[*labelled.criteria[:column], "Rule seven.", *labelled.criteria[column + 1 :]]
    )
    held_back = np.flatnonzero((dataset.criterion == column) & dataset.has_evidence)[2:]
    summary = evidence_gnn.train(
        dataset.select(~np.isin(range(len(dataset)), held_back)), quick_config(), out=tmp_path
    ).summary
    assert summary["criteria_with_few_labels"] == ["no-solicit"]
    predictions = EvidenceModel.load(tmp_path).predict(dataset)
    assert {p.criterion_id for p in predictions if p.basis == "few labels"} == {"no-solicit"}
    assert "had few labels, so check their quotes with care: 'no-solicit'" in caplog.text
    assert len(held_back)
    assert all(predictions[query].ranking[0] in dataset.gold_sids()[query] for query in held_back)


def test_no_sentence_is_its_own_pseudo_label(labelled):
    def pseudo_signal(dataset):
        encoder = SentenceEncoder()
        folder = Folder.of(dataset.posts, PostVectors.of(dataset.posts, encoder))
        criteria, examples = (
            TextVectors.of(dataset.criteria, encoder),
            Examples.of_checklist(dataset, encoder),
        )
        return folder.read(criteria, examples)[1]["pseudo_phrases"]

    assert not pseudo_signal(labelled.select(labelled.post == 0)).any()
    assert 0 < pseudo_signal(labelled.select(labelled.post < 2)).max() < 0.99


def test_a_large_folder_is_read_in_parts_and_every_query_keeps_its_place(labelled, monkeypatch):
    monkeypatch.setattr(folder_model, "_MOST_POSTS", 3)
    monkeypatch.setattr(folder_model, "_MOST_CRITERIA", 3)
    shuffled = labelled.select(np.random.default_rng(0).permutation(len(labelled)))
    assert Outcomes.of_verdicts(shuffled, FolderRanker.load().judge(shuffled)).measure()["ndcg_at_10"] > 0.85


def test_a_retrained_ranker_finds_a_criterion_that_it_never_saw(labelled, tmp_path):
    lessons = Lessons.draw([labelled]).without(labelled.criteria[:1])
    assert set(lessons.criteria) == set(labelled.criteria[1:])
    train_folder_ranker(lessons, NetworkConfig(epochs=4, members=2)).save(tmp_path)
    outcomes = Outcomes.of_verdicts(labelled, FolderRanker.load(folder=tmp_path).judge(labelled))
    assert outcomes.select(labelled.criterion == 0).measure()["ndcg_at_10"] > 0.8


def test_a_statement_that_opens_with_a_condition_is_no_question():
    texts = ["When the term ends, all copies go back.", "When does the term end", "Is there a term?"]
    dataset = Dataset.unlabelled(Posts.from_sentences("a", [["It ends."]]), {text: text for text in texts})
    assert dataset.is_question.tolist() == [False, True, True]
