"""No label reaches a prediction: not by a feature's name, and not in behaviour."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import evidence_gnn
from evidence_bench.synthetic import write_synthetic
from evidence_gnn.checklist.first_stage.routes import CriterionRoutes
from evidence_gnn.checklist.first_stage.stage import FirstStage
from evidence_gnn.checklist.graphs import assembly
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.cli import main
from evidence_gnn.config import GraphConstructionConfig
from evidence_gnn.data.folds import assign_folds, held_out_sets
from evidence_gnn.evaluation.study import Study
from evidence_gnn.graphs.builder import GraphBuilder
from evidence_gnn.graphs.features import assert_no_leakage
from evidence_gnn.similarity.graphs import with_candidates
from evigraph_common import LeakageError
from support.evidence_data import quick_config

FORBIDDEN = (
    "is_gold groundtruth mrr recall_at_20 map_at_5 NDCG_at_7 gold_rank min_gold_rank mean_gold_rank "
    "n_gold_sentences gold_sentence_ids y has_evidence node_labels"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_synthetic(tmp_path_factory.mktemp("leakage") / "data", posts=90, criteria=3, sentences=6)


@pytest.fixture(scope="module")
def dataset(folder):
    return evidence_gnn.load_dataset(folder)


def with_labels_of(dataset, posts):
    """Post `i` gets the labels of post `posts[i]`."""
    return replace(dataset, gold=dataset.gold.reshape(len(posts), -1)[posts].ravel())


@pytest.mark.parametrize("name", FORBIDDEN.split())
def test_a_feature_from_the_labels_is_refused(name):
    with pytest.raises(LeakageError, match=name):
        assert_no_leakage({"rank_percentile": 0, name: 0})


def test_the_usage_example(tmp_path):
    np.save(tmp_path / "dense.npy", np.random.default_rng(0).normal(size=(3, 1024)))
    (tmp_path / "uid_to_idx.json").write_text(json.dumps({"post1_0": 0, "post1_1": 1, "post1_2": 2}))
    config = GraphConstructionConfig(embedding_path=tmp_path / "dense.npy", knn_k=5, knn_threshold=0.5)
    builder = GraphBuilder(config)
    builder.load_embeddings()

    graph, unlabelled = (
        builder.build_graph(
            candidate_uids=["post1_0", "post1_1", "post1_2"],
            reranker_scores=np.array([0.9, 0.7, 0.5]),
            sentence_ids=[0, 1, 2],
            query_id="post1_A1",
            has_evidence=label,
        )
        for label in (True, False)
    )
    feature_names = builder.node_extractor.get_feature_names()
    assert_no_leakage(dict.fromkeys(feature_names, 0))

    assert graph.x.shape == (3, 1032) == (3, len(feature_names))
    assert graph.y.tolist() == [1]
    assert graph.x.equal(unlabelled.x)
    assert graph.edge_index.tolist() == unlabelled.edge_index.tolist() == [[0, 1, 1, 2], [1, 0, 2, 1]]


def test_the_names_are_checked_before_every_training(dataset, monkeypatch):
    monkeypatch.setattr(assembly, "SIGNALS", ("gold_rank", *assembly.SIGNALS[1:]))
    with pytest.raises(LeakageError, match="gold_rank"):
        evidence_gnn.train(dataset, quick_config())


def test_a_leaking_column_or_setting_ends_the_command(folder, tmp_path, run_cli):
    (tmp_path / "leaky.toml").write_text('[graph]\nfeatures = ["relative", "mrr"]')
    result = run_cli(
        main, "train", folder, "--out", tmp_path / "m", "--config", tmp_path / "leaky.toml", status=2
    )
    assert "leaky.toml: graph.features: feature 'mrr' comes from the labels" in result.stderr

    pl.read_parquet(folder / "candidates.parquet").with_columns(Gold_Rank=1).write_csv(
        tmp_path / "candidates.csv"
    )
    result = run_cli(main, "train", tmp_path, "--out", tmp_path / "m", status=2)
    assert "candidates.csv: the column 'Gold_Rank' comes from the labels" in result.stderr
    assert not (tmp_path / "m").exists()


def test_a_held_out_folds_labels_change_none_of_its_predictions(dataset):
    config = quick_config()
    folds = assign_folds(dataset.groups, 2, config.seed)
    posts, held_out = np.arange(len(dataset.posts)), np.unique(dataset.post[folds == 0])
    posts[held_out] = np.roll(held_out, 1)
    before, after = (
        Study.run(data, folds, config, with_candidates(data, config))
        for data in (dataset, with_labels_of(dataset, posts))
    )
    assert len(before.verdicts) == 10
    for name, verdicts in before.verdicts.items():
        for field, values in vars(verdicts).items():
            np.testing.assert_array_equal(
                values[folds == 0], vars(after.verdicts[name])[field][folds == 0], name
            )
    assert (before.verdicts["gnn"].p_evidence != after.verdicts["gnn"].p_evidence)[folds == 1].all()


def test_labels_shuffled_across_posts_give_no_skill(dataset):
    def auroc(data):
        study = Study.run(data, assign_folds(data.groups, 2, 0), quick_config(), None)
        return Outcomes.of_verdicts(data, study.verdicts["gnn"]).measure()["auroc"]

    shuffled = with_labels_of(dataset, np.random.default_rng(0).permutation(len(dataset.posts)))
    # Every criterion has the same prior, so chance is 0.5, with a standard error of 0.035.
    assert auroc(shuffled) < 0.6
    assert auroc(dataset) > 0.85


def test_the_first_stage_scores_a_training_post_without_its_labels(dataset):
    config = quick_config(first_stage={"landmarks": len(dataset.posts.sentences) * 2})
    posts = np.arange(len(dataset.posts))
    posts[0] = 1
    before, after = (
        FirstStage.fit(data, CriterionRoutes.choose(dataset, config.first_stage), config)[1].scorer_outputs
        for data in (dataset, with_labels_of(dataset, posts))
    )
    own = dataset.posts.owner == 0
    np.testing.assert_allclose(before[own], after[own], atol=1e-4)
    assert np.abs(before - after)[~own].max() > 1e-2


def test_posts_with_the_same_text_are_never_split(dataset):
    sentences = dataset.posts.sentences[: 45 * 6]
    twins = replace(dataset.posts, sentences=sentences + [f" {text.upper()}" for text in sentences])
    for split in (assign_folds(twins.groups, 5, 1), *held_out_sets(twins.groups, 0.3, 3, 1)):
        assert split[:45].tolist() == split[45:].tolist()
        assert len(set(split)) > 1
