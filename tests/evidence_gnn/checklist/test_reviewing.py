"""A reviewer's job through the commands, with the real encoders."""

import shutil
from pathlib import Path

import openpyxl
import pytest

import evidence_gnn
from evidence_gnn import EvidenceModel, load_dataset
from evidence_gnn.cli import main
from evidence_gnn.data.dataset import CONTRADICTS, SUPPORTS, Dataset, Posts
from evigraph_common import InputError
from evigraph_common.encoders import ENTAILMENT_MODEL
from support.evidence_data import quick_config, read_lines, write_tables
from support.office_files import write_docx, write_pdf

RETURN = "Upon termination the Recipient shall return or destroy all Confidential Information."
SOLICIT = "The Recipient shall not solicit any employee of the Company."
FILLER = "This Agreement is governed by the law of Norway."


def quotes(predictions, post, criterion):
    (found,) = (p for p in predictions if Path(p.post_id).stem == post and p.criterion_id == criterion)
    return [evidence.text for evidence in found.evidence]


def test_documents_to_a_workbook_and_back_to_labels(examples, contracts_model, tmp_path, run_cli):
    folder, checklist, book = (
        tmp_path / "new",
        examples / "evidence" / "checklist.csv",
        tmp_path / "review.xlsx",
    )
    folder.mkdir()
    write_pdf(folder / "a.pdf", ["# Agreement", FILLER, "\f", RETURN])
    write_docx(folder / "b.docx", ["# Agreement", f"={SOLICIT}", FILLER])
    run_cli(main, "import", "files", folder, "--criteria", checklist, "--out", tmp_path / "data")
    run_cli(main, "predict", contracts_model, tmp_path / "data", "--out", book)

    workbook = openpyxl.load_workbook(book)
    overview = [
        [cell.value if cell.data_type == "s" else cell.number_format.split('"')[1].strip() for cell in row]
        for row in workbook["Overview"]
    ]
    assert overview == [
        ["document", "return", "advisers", "no-solicit", "survival"],
        ["new/a.pdf", "found", "none", "none", "none"],
        ["new/b.docx", "none", "none", "supports", "none"],
    ]
    sheet = workbook["Quotes"]
    header, *rows = sheet.values
    found = [dict(zip(header, row, strict=True)) for row in rows if row[3]]
    assert [(row["quote"], row["page"]) for row in found] == [(RETURN, 2), (f"={SOLICIT}", None)]
    assert all(cell.data_type != "f" for row in sheet for cell in row)

    sheet["D2"] = None
    sheet["D3"], sheet["G3"] = "governed by the law of norway", "Contradicts"
    sheet.append(["b", "survival", None, "A quote from somewhere else"])
    workbook.save(book)
    options = "--criteria", checklist, "--labels", book, "--out", tmp_path / "data", "--json"
    result = run_cli(main, "import", "files", folder, *options)
    assert [(miss["line"], miss["post_id"]) for miss in result.value["unmatched_quotes"]] == [
        (10, "new/b.docx")
    ]
    corrected = load_dataset(tmp_path / "data")
    assert corrected.gold_sids() == [[], [1], [], [], [], [], [1], []]
    assert corrected.stance[[1, 6]].tolist() == [CONTRADICTS, SUPPORTS]
    assert corrected.reviewed.tolist() == [True] * 7 + [False]


def test_training_generalises_to_the_unlabelled_contracts(contracts, contracts_model, tmp_path, run_cli):
    run_cli(main, "predict", contracts_model, contracts, "--out", tmp_path / "p.jsonl")
    predictions = [evidence_gnn.Prediction(**line) for line in read_lines(tmp_path / "p.jsonl")]
    assert "shall return or destroy" in quotes(predictions, "ivel-robotics", "return")[0]
    assert (
        quotes(predictions, "ivel-robotics", "no-solicit")
        == quotes(predictions, "juniper-media", "return")
        == []
    )

    measures = run_cli(main, "evaluate", tmp_path / "p.jsonl", contracts, "--json").value
    assert (measures["reviewed_queries"], measures["unreviewed_queries"]) == (32, 8)
    assert measures["f1"] > 0.8
    assert "ndcg_at_10" in run_cli(main, "evaluate", tmp_path / "p.jsonl", contracts).stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "no prediction for the reviewed query"),
        (lambda lines: lines + lines[:1], "line 41: repeats the query"),
        (lambda lines: [lines[0] | {"post_id": "x"}], "line 1: names the post 'x'"),
        (lambda lines: [lines[0] | {"ranking": [0, 0]}], "line 1: repeats a sid"),
        (lambda lines: [lines[0] | {"p_evidence": 2}], "line 1: p_evidence"),
    ],
)
def test_evaluate_refuses_predictions_that_do_not_fit(contracts, contracts_model, tmp_path, change, message):
    lines = [prediction.model_dump() for prediction in EvidenceModel.load(contracts_model).predict(contracts)]
    with pytest.raises(InputError, match=message):
        evidence_gnn.evaluate(write_tables(tmp_path, p=change(lines)) / "p.jsonl", contracts)


def test_find_needs_no_training_and_places_its_quotes(examples, run_cli):
    path = examples / "evidence" / "contracts" / "brindle-foods.md"
    criteria = (
        "The Recipient may disclose Confidential Information to its advisers.",
        "Who won the boat race?",
    )
    found, absent = run_cli(main, "find", path, *(f"--criterion={text}" for text in criteria), "--json").value
    best = found["evidence"][0]
    assert (found["post_id"], found["stance"], best["page"]) == (str(path), "contradicts", None)
    assert path.read_text()[best["start"] : best["end"]] == best["text"]
    assert "not even to its professional advisers" in best["text"]
    assert (absent["has_evidence"], absent["evidence"], absent["stance"]) == (False, [], None)


def test_the_shipped_nda_model(examples, run_cli):
    folder = Path(evidence_gnn.__file__).parent / "weights" / "nda"
    assert sum(file.stat().st_size for file in folder.iterdir()) < 5e6
    predictions = evidence_gnn.find(examples / "evidence" / "contracts", model="nda")
    assert "reverse engineer" in quotes(predictions, "garrow-marine", "nda-11")[0]
    assert quotes(predictions, "alder-freight", "nda-11") == []
    printed = run_cli(
        main, "find", examples / "evidence" / "contracts" / "garrow-marine.md", "--model", "nda"
    ).stdout
    assert "-> supports" in printed
    assert "-> none" in printed


def test_a_new_or_exampleless_criterion_goes_to_the_general_model(contracts, tmp_path, run_cli):
    data = shutil.copytree(contracts, tmp_path / "data")
    write_tables(
        data,
        criteria=[
            *read_lines(data / "criteria.jsonl"),
            {"criterion_id": "law", "text": "Which law governs this Agreement?"},
        ],
    )
    summary = run_cli(main, "train", data, "--out", tmp_path / "model", "--json").value
    assert (summary["criteria_with_own_scorer"], summary["criteria_for_general_model"]) == (4, ["law"])
    assert summary["counts"]["unreviewed_posts"] == 2
    predictions = EvidenceModel.load(tmp_path / "model").predict(data)
    assert quotes(predictions, "ivel-robotics", "law")[0] == "Dutch law governs this Agreement."


@pytest.mark.parametrize("preset", ["default", "source"])
def test_one_off_criteria_train_on_the_cross_encoder(tmp_path, preset):
    things = ["mill", "dam", "tower", "school", "bridge", "church", "harbour", "castle", "theatre", "prison"]
    posts = [
        [f"The {thing} is grey.", "Rain is common.", *([f"Ada built the {thing}."] if index % 2 else [])]
        for index, thing in enumerate(things)
    ]
    criteria = {thing: f"Who built the {thing}?" for thing in things}
    dataset = Dataset.unlabelled(Posts.from_sentences(things, posts), criteria)
    dataset = dataset.select(dataset.post == dataset.criterion).with_labels([[], [2]] * 5)
    network = {"epochs": 30, "members": 2, "tuning_share": 0.5, "learning_rate": 0.01}
    config = quick_config(
        preset=preset,
        entailment_model=ENTAILMENT_MODEL,
        first_stage={"min_other_queries": 3},
        network=network,
    )
    model = evidence_gnn.train(dataset.select(dataset.post < 8), config, out=tmp_path)
    assert (model.first_stage.probe is not None, model.criteria) == (preset == "default", {})
    assert (model.first_stage.adapter is not None) == (preset == "default")
    unanswered, answered = EvidenceModel.load(tmp_path).predict(dataset.select(dataset.post >= 8))
    assert [unanswered, answered] == model.predict(dataset.select(dataset.post >= 8))
    assert (answered.ranking[0], answered.stance) == (2, None)
    assert answered.p_evidence > unanswered.p_evidence


def test_posts_of_no_sentence_of_one_and_of_five_thousand(contracts_model, caplog):
    model = EvidenceModel.load(contracts_model)
    criteria = {"known": model.criteria["return"], "new": "The Recipient must return the information."}
    posts = [[], [RETURN], [FILLER] * 4000 + [RETURN] + [FILLER] * 999]
    predictions = model.predict(Dataset.unlabelled(Posts.from_sentences("abc", posts), criteria))
    assert [prediction.ranking[:1] for prediction in predictions] == [[], [], [0], [0], [4000], [4000]]
    assert [(p.has_evidence, p.p_evidence) for p in predictions[:2]] == [(False, 0)] * 2
    assert """no text to read, so their results are "none": 'a'""" in caplog.text
    only_empty = model.predict(Dataset.unlabelled(Posts.from_sentences("a", [[]]), criteria))
    assert only_empty == predictions[:2]


def test_a_long_context_without_spaces_is_cut_and_not_lost(contracts_model):
    model = EvidenceModel.load(contracts_model)
    posts = Posts.from_sentences("a", [["東" * 300, RETURN, "京" * 300]])
    (found,) = model.predict(Dataset.unlabelled(posts, {"return": model.criteria["return"]}))
    assert found.evidence[0].context == f"… {'東' * 200} […] {'京' * 200} …"


@pytest.mark.parametrize(
    ("command", "labels", "message"),
    [
        ("crossval", "a,c,0\nb,c,0", "5 folds need 5 reviewed posts with different texts, and there are 2"),
        ("train", "a,c,0", "training needs at least 2 reviewed posts"),
        ("train", "a,,\nb,,", "no query to train on has evidence"),
        ("train", "", "no query is reviewed"),
    ],
)
def test_too_few_labels_are_refused_with_the_cause(tmp_path, run_cli, command, labels, message):
    tables = {"posts": "post_id,text\na,One.\nb,Two.", "criteria": "criterion_id,text\nc,C"}
    data = write_tables(tmp_path / "data", **tables, labels=f"post_id,criterion_id,sid\n{labels}")
    assert message in run_cli(main, command, data, "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "nothing to look for"),
        (["--criterion", " "], "a criterion is empty"),
        (["--criterion", "x", "--model", "nowhere"], "nowhere: is no model"),
        (["--criterion", "x", "--out", "x.doc"], "is not a table"),
        (["--criterion", "x", "--target-recall", "0.8"], "needs a model that was calibrated"),
        (["--model", "nda", "--target-recall", "0.8", "--fixed-k", "2"], "not both"),
        (["--model", "nda", "--device", "abacus"], "unknown device"),
    ],
)
def test_find_refuses_bad_options(examples, run_cli, options, message):
    assert message in run_cli(main, "find", examples / "evidence" / "contracts", *options, status=2).stderr
