"""What the network has to beat. Each is fitted on a fold's training posts and judges its test posts."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evidence_gnn.checklist.first_stage.terms import TfIdf, count_phrases
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import PAD, Floats, Ints, take, top_places
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.folds import held_out_sets
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.graphs import Logits
from evidence_gnn.nn.platt import Platt
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.similarity.graphs import similarity_graphs
from evidence_gnn.similarity.statistics import graph_statistics

_UNLIKELY = -10.0


def by_scores(
    tuning: Dataset, tuning_scores: Floats, test: Dataset, test_scores: Floats, config: Config
) -> Verdicts:
    """A first stage alone: its top score is the gate, and its thresholds are tuned as the network's are."""
    scale = Platt.fit_any_scale(tuning_scores, tuning.gold)

    def top(dataset: Dataset, scores: Floats) -> tuple[Logits, Ints]:
        pairs = top_places(scores, dataset.pair_starts, config.graph.top_k)
        logits = scale.logit(take(scores, pairs, -np.inf))
        return Logits(logits, logits[:, 0]), pairs

    logits, pairs = top(tuning, tuning_scores)
    calibration = Calibration.fit(logits, take(tuning.gold, pairs), tuning.gold_counts)
    logits, pairs = top(test, test_scores)
    return calibration.judge(logits, test.sids_of(pairs))


def criterion_prior(train: Dataset, test: Dataset) -> Verdicts:
    """How often the criterion has evidence, without a look at the post."""
    found, asked = (np.bincount(train.criterion, w, len(train.criteria)) for w in (train.has_evidence, None))
    prior = (found + train.has_evidence.mean()) / (asked + 1)
    return replace(Verdicts.empty(len(test)), p_evidence=prior[test.criterion])


def statistics_regression(train: Dataset, test: Dataset, config: Config) -> Verdicts:
    """A logistic regression on the similarity graph's statistics."""
    p_evidence = np.ones(len(test))
    if not train.has_evidence.all():
        known, new = (graph_statistics(similarity_graphs(part, config).graphs) for part in (train, test))
        regression = make_pipeline(StandardScaler(), LogisticRegression()).fit(known, train.has_evidence)
        p_evidence = regression.predict_proba(new)[:, 1]
    return replace(Verdicts.empty(len(test)), p_evidence=p_evidence)


def tfidf_regression(train: Dataset, test: Dataset, criteria: list[str], config: Config) -> Verdicts:
    """A logistic regression on each sentence's words, for each of the recurring `criteria`."""
    held_out = held_out_sets(train.groups, config.network.tuning_share, 1, config.seed)[0]
    tuning = train.select(held_out)
    tuning_scores = _tfidf_scores(train.select(~held_out), tuning, criteria)
    return by_scores(tuning, tuning_scores, test, _tfidf_scores(train, test, criteria), config)


def _tfidf_scores(train: Dataset, test: Dataset, criteria: list[str]) -> Floats:
    counts = count_phrases(train.posts.sentences)
    words = TfIdf.fit(counts)
    known, new = words.vectors(counts), words.vectors(count_phrases(test.posts.sentences))
    train_column, test_column = (part.index_in(criteria)[part.pair_query] for part in (train, test))
    scores = np.full(len(test.gold), _UNLIKELY)
    for column in np.setdiff1d(test_column, PAD):
        gold, asked = train.gold[train_column == column], test_column == column
        if gold.any() and not gold.all() and len(words.terms):
            regression = LogisticRegression(C=10, class_weight="balanced", solver="liblinear", random_state=0)
            regression.fit(known[train.pair_sentence[train_column == column]], gold)
            scores[asked] = regression.decision_function(new[test.pair_sentence[asked]])
    return scores
