import json
from dataclasses import replace

import numpy as np
import pytest

import evidence_gnn
from evidence_gnn.checklist.predictions import to_predictions
from evidence_gnn.cli import main
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, SUPPORTS, Dataset, Posts
from evidence_gnn.evaluation.report import render_report
from evidence_gnn.evaluation.rivals import RIVALS
from evidence_gnn.evaluation.study import Study
from evidence_gnn.evaluation.summary import summarise
from evidence_gnn.nn.verdicts import Verdicts
from support.evidence_data import quick_config, read_lines

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def run(planted, tmp_path_factory):
    """Markup stands in every text."""
    dataset, folder = evidence_gnn.load_dataset(planted), tmp_path_factory.mktemp("run")
    posts = replace(dataset.posts, sentences=[f"{text} {MARKUP}" for text in dataset.posts.sentences])
    dataset = replace(dataset, posts=posts, criteria=[f"{text} {MARKUP}" for text in dataset.criteria])
    network = {"epochs": 8, "members": 2, "tuning_share": 0.5, "learning_rate": 0.01}
    return evidence_gnn.crossval(dataset, folder, quick_config(network=network)), folder


def test_every_rival_is_measured_on_the_same_folds(run, planted):
    result, folder = run
    assert list(json.loads((folder / "metrics.json").read_text())["models"]) == list(RIVALS)
    model = result.models["gnn"]
    assert (
        model.mean["auroc"]
        > result.models["top_score"].mean["auroc"]
        > result.models["criterion_prior"].mean["auroc"]
    )
    for name, (low, high) in model.interval.items():
        assert low < model.mean[name] < high
    assert result.models["criterion_prior"].lead["auroc"][0] > 0

    dataset, lines = evidence_gnn.load_dataset(planted), read_lines(folder / "predictions.jsonl")
    assert len({(line["post_id"], line["fold"]) for line in lines}) == len(dataset.posts)
    for fold, expected in enumerate(model.folds):
        tested = np.array([line["fold"] == fold for line in lines])
        predictions = [evidence_gnn.Prediction(**line) for line in lines if line["fold"] == fold]
        measures = evidence_gnn.evaluate(predictions, dataset.select(tested))
        assert {name: measures[name] for name in expected} == pytest.approx(expected)


def test_a_target_recall_is_met_with_fewer_sentences_than_a_fixed_k(run):
    row = next(row for row in run[0].target_recall if row.target == 0.8)
    assert row.recall_per_post > 0.75
    assert row.sentences_per_query < 0.75 * row.fixed_k


def test_the_report_in_a_browser(run, open_page):
    result, folder = run
    page = open_page(folder / "report.html")
    assert page.locator("#models tbody tr").count() == len(RIVALS)
    assert f"{result.models['gnn'].mean['f1']:.3f}" in page.inner_text("#models tr.model")
    assert (
        page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth > 0)")
        == [True] * 3
    )
    assert MARKUP in page.inner_text("#criteria")
    closed = page.locator("details").nth(1)
    assert not closed.locator("li").first.is_visible()
    closed.locator("summary").click()
    assert MARKUP in closed.locator("li.gold, li.shown").first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_report_leads_with_a_verdict_and_the_weakest_criterion(run, open_page):
    result, folder = run
    page, model = open_page(folder / "report.html"), result.models["gnn"]
    assert f"({model.pooled['precision']:.0%}) quotes" in page.inner_text("h1 + #verdict")
    assert "Small sample" not in page.inner_text("#verdict")
    f1 = [float(text) for text in page.locator("#criteria td:nth-child(3)").all_inner_texts()]
    assert f1 == sorted(f1)
    assert page.locator("#criteria td:nth-child(4)").all_inner_texts() == [
        f"{row.baseline['f1']:.3f}" for row in result.by_criterion
    ]
    assert "AUROC" in page.inner_text("#terms")


def test_a_small_sample_is_named_and_its_wrong_extras_and_stances_are_listed(open_page, tmp_path):
    """With one post a fold, resampling within folds would give every interval a width of 0."""
    posts = Posts.from_sentences("abcd", [[f"Right {name}.", f"Extra {name}."] for name in "abcd"])
    dataset = Dataset.unlabelled(posts, {"c": "C."}).with_labels([[0]] * 4, [SUPPORTS] * 4)
    verdicts = Verdicts(np.array([[0, 1]] * 4), np.full((4, 2), 0.6), np.full(4, 0.6), np.array([1, 1, 2, 0]))
    stances = np.array([SUPPORTS, CONTRADICTS, SUPPORTS, NO_STANCE])
    predictions = dict(enumerate(to_predictions(dataset, verdicts, stances, ["labels"] * 4)))
    study = Study(dataset, np.arange(4), {"gnn": verdicts}, {}, 0.5, predictions, stances, stances)
    result = summarise(study, dataset.counts(), seed=0)
    low, high = result.models["gnn"].interval["f1"]
    assert low < 0.6 < 0.9 < high
    (tmp_path / "report.html").write_text(render_report(study, result), encoding="utf-8")
    page = open_page(tmp_path / "report.html")
    assert "Small sample: 4 reviewed documents" in page.inner_text("#verdict")
    assert "Extra c. (wrongly shown)" in page.inner_text("h3:has-text('beside right ones') + details")
    assert "contradicts (0.60); the labels: supports" in page.inner_text(
        "h3:has-text('Wrong stance') + details"
    )


def test_a_baseline_that_wins_is_named_plainly(planted, tmp_path, run_cli, open_page):
    hobbled = "[graph]\ntop_k = 4\n[network]\nepochs = 1\nmembers = 1\nlearning_rate = 1e-9"
    (tmp_path / "c.toml").write_text(f"folds = 2\nentailment_model = ''\n{hobbled}")
    result = run_cli(main, "crossval", planted, "--out", tmp_path / "run", "--config", tmp_path / "c.toml")
    assert "TF-IDF regression beats the model on F1" in result.stdout
    assert "TF-IDF regression beats the model on F1" in open_page(
        tmp_path / "run" / "report.html"
    ).inner_text("#verdict")


def test_a_cache_gives_its_data_sets_predictions(contracts, tmp_path, run_cli):
    (tmp_path / "c.toml").write_text("folds = 2\nentailment_model = ''\n[network]\nepochs = 2\nmembers = 1")
    options = "--config", tmp_path / "c.toml", "--json"
    metadata = run_cli(main, "build", contracts, "--out", tmp_path / "cache", *options).value
    assert (metadata["total_queries"], len(metadata["feature_names"])) == (32, 392)
    cached = run_cli(main, "crossval", tmp_path / "cache", "--out", tmp_path / "a", *options).value
    direct = run_cli(main, "crossval", contracts, "--out", tmp_path / "b", "--no-baselines", *options).value
    assert read_lines(tmp_path / "a" / "predictions.jsonl") == read_lines(
        tmp_path / "b" / "predictions.jsonl"
    )
    assert (len(cached["models"]), list(direct["models"])) == (len(RIVALS), ["gnn"])
    assert cached["counts"] == direct["counts"]
