from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import ndcg_score, roc_auc_score

import evidence_gnn
from evidence_bench.synthetic import write_synthetic
from evidence_gnn import Config, EvidenceModel, Policy
from evidence_gnn.checklist.conformal import RecallCurve
from evidence_gnn.checklist.first_stage import scorers
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.checklist.stance import StanceModel, judge_stances
from evidence_gnn.config import FirstStageConfig
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, SUPPORTS, Dataset, Posts
from evidence_gnn.data.folds import held_out_sets
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common import InputError
from support.evidence_data import quick_config


def blank_dataset(gold):
    """One query for each row of `gold`, each in its own post."""
    texts = [[f"{post} {sid}" for sid in range(gold.shape[1])] for post in range(len(gold))]
    dataset = Dataset.unlabelled(Posts.from_sentences(map(str, range(len(gold))), texts), {"c": "c"})
    return dataset.with_labels([np.flatnonzero(row) for row in gold])


@pytest.fixture(scope="module")
def unseen(planted):
    dataset = evidence_gnn.load_dataset(planted)
    return dataset.select(dataset.post >= 50)


def test_with_every_sentence_a_landmark_the_scorers_are_kernel_ridge(unseen, monkeypatch):
    monkeypatch.setattr(scorers, "_JITTER", 1e-6)
    # The last criterion is reviewed in half of the posts only, and must learn nothing from the others.
    dataset = unseen.select((unseen.criterion < 2) | (unseen.post % 2 == 0))
    posts, folds = dataset.posts, np.arange(len(dataset.posts)) % 3
    fitted, cross_fitted = scorers.CriterionScorers.fit(
        dataset, dataset.criterion, posts.embeddings / 2, folds, FirstStageConfig(), seed=0
    )
    points = fitted.vocabulary.points(posts, posts.embeddings / 2)
    kernel, gold = points.kernel(points), unseen.gold.reshape(len(posts), 3, -1)[:, 2].ravel()
    for rows, scores in {(0, 1, 2): fitted.score(posts, posts.embeddings / 2), (1, 2): cross_fitted}.items():
        known, asked = np.isin(folds, rows)[posts.owner] & (posts.owner % 2 == 0), folds[posts.owner] == 0
        ridge = KernelRidge(alpha=FirstStageConfig().ridge, kernel="precomputed").fit(
            kernel[known][:, known], gold[known]
        )
        np.testing.assert_allclose(scores[asked, 2], ridge.predict(kernel[asked][:, known]), atol=2e-3)


@given(st.integers(0, 1000))
def test_the_measures_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    gold, scores, p = random.random((20, 14)) < 0.1, random.random((20, 14)), random.random(20).round(1)
    gold[0], gold[1] = True, False
    ranking, has = np.argsort(-scores, axis=1), gold.any(axis=1)
    outcomes = Outcomes.of(blank_dataset(gold), p, ranking, ranking[:, :2])
    measures = outcomes.measure()
    assert measures["auroc"] == pytest.approx(roc_auc_score(has, p))
    assert measures["ndcg_at_10"] == pytest.approx(ndcg_score(gold[has], scores[has], k=10))
    assert measures["f1"] == pytest.approx(
        2 * np.take_along_axis(gold, ranking[:, :2], 1).sum() / (40 + gold.sum())
    )
    weights = random.integers(1, 4, 20)
    assert outcomes.headline(weights[None])[0, 0] == pytest.approx(
        roc_auc_score(has, p, sample_weight=weights)
    )


@pytest.mark.parametrize("target", [0.5, 0.8])
def test_the_promised_recall_holds_on_average_and_not_by_far(target):
    random = np.random.default_rng(0)
    gold = random.random((400, 6)) < 0.3
    p = expit(2 * gold + random.normal(size=gold.shape))
    sids = np.argsort(-p, axis=1)[:, :5]  # The cut to candidates loses some evidence, too.

    def part(rows):
        verdicts = Verdicts(sids[rows], np.take_along_axis(p, sids, 1)[rows], p[rows, 0], 0 * rows)
        return blank_dataset(gold[rows]), verdicts

    everything, verdicts = part(np.arange(400))
    cutoffs = [RecallCurve.fit(*part(random.choice(400, 25))).cutoff(target) for _ in range(300)]
    recalls = [
        Outcomes.of_verdicts(everything, verdicts.with_cutoff(c)).measure()["recall_per_post"]
        for c in cutoffs
    ]
    assert target - 0.01 < np.mean(recalls) < target + 0.05


def test_an_impossible_target_names_the_best_possible(planted_model, unseen):
    model, _ = planted_model
    with pytest.raises(
        InputError, match=f"0.999 cannot be promised; the best that can is {model.recall.best}"
    ):
        model.predict(unseen, Policy(target_recall=0.999))
    assert len(model.predict(unseen, Policy(target_recall=model.recall.best))) == len(unseen)


def test_the_three_policies(planted_model, unseen):
    policies = Policy(), Policy(fixed_k=3), Policy(target_recall=0.5), Policy(target_recall=0.9)
    tuned, fixed, low, high = (planted_model[0].predict(unseen, policy) for policy in policies)
    assert [len(p.evidence) for p in fixed] == [3 * p.has_evidence for p in tuned]
    assert {len(p.evidence) for p in tuned} >= {0, 1, 2}
    for prediction in tuned + high:
        assert [e.sid for e in prediction.evidence] == prediction.ranking[: len(prediction.evidence)]
        assert prediction.has_evidence == bool(prediction.evidence)
    assert evidence_gnn.evaluate(low, unseen)["recall"] < 0.8 < evidence_gnn.evaluate(high, unseen)["recall"]


def test_a_target_recall_says_what_it_costs(planted_model, unseen, caplog):
    with caplog.at_level("INFO"):
        predictions = planted_model[0].predict(unseen, Policy(target_recall=0.9))
    p = [evidence.p for prediction in predictions for evidence in prediction.evidence]
    assert f"0.9 gives {len(p)} quotes to read" in caplog.text
    assert f"expected precision of {np.mean(p):.2f}. Without it" in caplog.text
    assert np.mean(p) == pytest.approx(evidence_gnn.evaluate(predictions, unseen)["precision"], abs=0.15)


def test_a_post_longer_than_any_in_training_counts_as_the_longest(contracts_model):
    ranker = EvidenceModel.load(contracts_model).ranker
    longest, seen = ranker.post_lengths[1], []
    recorder = SimpleNamespace(logits=lambda graphs: seen.append(graphs) or ranker.ensemble.logits(graphs))
    model = replace(EvidenceModel.load(contracts_model), ranker=replace(ranker, ensemble=recorder))
    model.judge(Dataset.unlabelled(Posts.from_sentences("a", [["It is short."] * 900]), model.criteria))
    assert np.isclose(seen[0].features, np.log(longest)).any()
    assert not np.isclose(seen[0].features, np.log(900)).any()


def test_a_loaded_model_and_a_retrained_one_predict_the_same(planted, planted_model, unseen):
    model, folder = planted_model
    dataset = evidence_gnn.load_dataset(planted)
    again, other = (
        evidence_gnn.train(dataset.select(dataset.post < 50), quick_config(seed=s)) for s in (42, 1)
    )
    assert EvidenceModel.load(folder).predict(unseen) == again.predict(unseen) == model.predict(unseen)
    assert other.predict(unseen) != model.predict(unseen)


def test_a_criterion_is_known_by_its_text_and_not_its_id(planted_model, unseen):
    expected = planted_model[0].judge(unseen).p
    np.testing.assert_array_equal(
        planted_model[0].judge(replace(unseen, criterion_ids=["c2", "c0", "c1"])).p, expected
    )
    assert not np.allclose(planted_model[0].judge(replace(unseen, criteria=["c2", "c0", "c1"])).p, expected)


def test_a_model_of_own_candidates_needs_them(planted_model, unseen):
    with pytest.raises(InputError, match="needs a candidates table"):
        planted_model[0].predict(replace(unseen, given_scores=None))
    with pytest.raises(InputError, match=r"needs a dense\.npy 32 wide"):
        planted_model[0].predict(replace(unseen, posts=replace(unseen.posts, embeddings=None)))


def test_the_inner_split_picks_from_the_grid(unseen, caplog):
    with caplog.at_level("INFO"):
        evidence_gnn.train(unseen, quick_config(grid={"learning_rate": [1e-9, 0.03], "width": [8]}))
    assert "chose {'width': 8, 'learning_rate': 0.03}" in caplog.text
    with pytest.raises(ValueError, match="depth: unknown field"):
        quick_config(grid={"depth": [1]})


def test_reserved_posts_calibrate_the_promise_and_nothing_else(unseen):
    config = quick_config(calibration_share=0.4)
    reserved = held_out_sets(unseen.groups, 0.4, 1, config.seed)[0]
    changed = replace(unseen, gold=unseen.gold ^ reserved[unseen.pair_query])
    one, other = (evidence_gnn.train(dataset, config) for dataset in (unseen, changed))
    np.testing.assert_array_equal(one.judge(unseen).p, other.judge(unseen).p)
    assert one.recall.cutoff(0.5) > other.recall.cutoff(0.5)


def test_rare_evidence_is_still_found(tmp_path):
    dataset = evidence_gnn.load_dataset(
        write_synthetic(tmp_path / "rare", 240, criteria=2, sentences=5, rate=0.09)
    )
    training, test = dataset.select(dataset.post < 160), dataset.select(dataset.post >= 160)
    assert (
        evidence_gnn.evaluate(evidence_gnn.train(training, Config(entailment_model="")).predict(test), test)[
            "f1"
        ]
        > 0.6
    )


def test_stance_is_learned_where_labels_have_it_and_else_entailed():
    things = ["files", "notes", "plans", "maps"]
    posts = [
        [f"The firm {verb} copy the {thing}."] for thing in things for verb in ("may freely", "shall never")
    ]
    dataset = Dataset.unlabelled(Posts.from_sentences("abcdefgh", posts), {"c": "Copying is allowed."})
    # The labels are the wrong way round, so that the entailment model cannot pass for the learned one.
    learned = StanceModel.fit(dataset.with_labels([[0]] * 8, [CONTRADICTS, SUPPORTS] * 4))

    posts = Posts.from_sentences(
        "xy", [["The firm may freely copy the data."], ["The firm shall never copy the data."]]
    )
    criteria = {
        "known": "copying is  allowed",
        "new": "The firm may copy the data.",
        "question": "Who may copy?",
    }
    stances = judge_stances(Dataset.unlabelled(posts, criteria), [[0]] * 6, learned, Config())
    assert stances.tolist() == [CONTRADICTS, SUPPORTS, NO_STANCE, SUPPORTS, CONTRADICTS, NO_STANCE]


def test_a_detail_that_the_criterion_leaves_open_is_no_contradiction():
    posts = [
        ["This Agreement shall be governed by the laws of the State of Delaware, not those of any other."]
    ]
    criteria = {"law": "The agreement is governed by the law of a named state or country."}
    dataset = Dataset.unlabelled(Posts.from_sentences("a", posts), criteria)
    assert judge_stances(dataset, [[0]], None, Config()).tolist() != [CONTRADICTS]
