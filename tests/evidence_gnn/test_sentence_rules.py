"""What counts sentences keeps its rule of splitting. The first release wrote `samples/counted-v1`."""

import shutil

import pytest

import evidence_gnn
from evidence_gnn import EvidenceModel, import_files, load_dataset
from evidence_gnn.cli import main
from evigraph_common import InputError
from support.evidence_data import SAMPLES, quick_config, read_lines, write_tables
from support.office_files import write_docx

COPY = "The firm shall never copy the charts."
RETURN = "The Recipient shall return or destroy all Confidential Information."


@pytest.fixture(autouse=True)
def counted(tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLES / "counted-v1", tmp_path / "counted")
    monkeypatch.chdir(folder)
    return folder


def gold_texts(dataset):
    sids = dataset.gold_sids()
    return [dataset.posts[post][sid] for post, own in zip(dataset.post, sids, strict=True) for sid in own]


def assert_same(predictions, path):
    for prediction, stored in zip(predictions, read_lines(path), strict=True):
        assert len(prediction.ranking) == len(stored["ranking"])
        # The encoders run in bfloat16 on some processors and in float32 on others.
        assert prediction.p_evidence == pytest.approx(stored["p_evidence"], abs=0.05)
        quotes = [
            evidence.model_dump(exclude={"section", "context"}) | {"p": 0} for evidence in prediction.evidence
        ]
        assert quotes[:1] == [evidence | {"p": 0} for evidence in stored["evidence"][:1]]


def test_a_text_column_keeps_its_sids_and_its_predictions(counted, caplog):
    dataset = load_dataset("text")
    assert gold_texts(dataset) == [f"(b) Cause. It ends for cause. {COPY}", "1", RETURN]
    assert_same(EvidenceModel.load(SAMPLES / "model-v1").predict(dataset), counted / "predicted.jsonl")
    assert evidence_gnn.evaluate("predicted.jsonl", dataset)["f1"] == 1
    assert "unreliable" not in caplog.text


def test_candidates_keep_their_sids(counted):
    write_tables(counted / "text", candidates="post_id,criterion_id,sid,reranker_score\nterms.txt,copy,12,3")
    dataset = load_dataset("text")
    assert dataset.posts.sentences[dataset.given_scores.argmax()] == RETURN


def test_a_text_column_can_name_the_newest_rule_and_stale_predictions_are_noticed(counted, caplog):
    (post,) = read_lines(counted / "text" / "posts.jsonl")
    write_tables(counted / "text", posts=[post | {"sentence_rule": 2}])
    assert COPY in load_dataset("text").posts[0]
    evidence_gnn.evaluate("predicted.jsonl", "text")
    assert "'terms.txt' are not the sentences that their sids name" in caplog.text
    write_tables(counted / "text", posts=[post | {"sentence_rule": 3}])
    with pytest.raises(InputError, match="line 1: sentence_rule '3' is none of 1, 2"):
        load_dataset("text")


def test_a_text_that_the_first_rule_splits_badly_gets_a_hint(counted, caplog):
    text = "It ends. (a) One. " + "It goes on. " * 100 + "(b) Two."
    write_tables(counted / "text", posts=[{"post_id": "terms.txt", "text": text}])
    load_dataset("text", labels=False)
    assert "A column sentence_rule of 2" in caplog.text


def test_stored_models_find_what_they_found(counted):
    EvidenceModel.load(SAMPLES / "model-v1").save("saved-again")
    assert_same(evidence_gnn.find("documents", model="saved-again"), counted / "found.jsonl")
    by_nda = [
        found for found in evidence_gnn.find("documents", model="nda") if found.criterion_id == "nda-16"
    ]
    assert_same(by_nda, counted / "found-by-nda.jsonl")


def test_find_splits_by_the_models_rule_unless_told_otherwise(run_cli):
    def best(model, *options):
        found = run_cli(main, "find", "documents/terms.txt", "--model", SAMPLES / model, *options, "--json")
        return found.value[0]["evidence"][0]["text"]

    assert best("model-v2") == best("model-v1", "--sentence-rule", "2") == COPY
    refused = run_cli(main, "find", "documents", "--criterion", "x", "--sentence-rule", "0", status=2)
    assert "there is no sentence rule 0" in refused.stderr


def test_a_model_takes_the_rule_of_its_data_set(contracts_model):
    assert (
        evidence_gnn.train(SAMPLES / "dataset-v1", quick_config(first_stage={"learn": False})).sentence_rule
        == 1
    )
    assert EvidenceModel.load(contracts_model).sentence_rule == 2


def test_the_first_rule_imports_what_the_first_release_did(counted, run_cli):
    options = "--criteria", "text/criteria.csv", "--labels", "found.csv", "--sentence-rule", "1"
    run_cli(main, "import", "files", "documents", *options, "--out", "again")
    for table in ("posts.jsonl", "labels.jsonl"):
        lines = read_lines(counted / "again" / table)
        released_fields = [
            {name: value for name, value in line.items() if name != "offsets"} for line in lines
        ]
        assert released_fields == read_lines(counted / "imported" / table)


@pytest.mark.parametrize("labels", ["found.csv", "imported/labels.jsonl", "loose.jsonl"])
def test_earlier_labels_mark_the_same_words_in_a_new_import(counted, labels):
    shutil.copy("imported/labels.jsonl", "loose.jsonl")
    import_files(["documents"], "text/criteria.csv", "new", labels)
    gold = gold_texts(load_dataset("new"))
    assert {"The firm shall never copy the keys.", "It ends for cause.", COPY, RETURN} <= set(gold)
    assert not any("belong" in sentence or "death" in sentence for sentence in gold)


def test_bare_sids_need_their_posts_table_where_the_reader_has_changed(counted):
    write_docx(counted / "a.docx", ["It is short.", COPY])
    label = [{"post_id": "a.docx", "criterion_id": "copy", "sid": 1}]
    write_tables(counted, loose=label)
    with pytest.raises(InputError, match=r"a\.docx: has labels with a sid and no quote"):
        import_files(["a.docx"], "text/criteria.csv", "new", "loose.jsonl")
    write_tables(counted / "old", labels=label, posts=[{"post_id": "a.docx", "sentences": ["Hm.", COPY]}])
    import_files(["a.docx"], "text/criteria.csv", "new", "old/labels.jsonl")
    assert gold_texts(load_dataset("new")) == [COPY]
    assert load_dataset("new").posts.sentence_rule == 2
