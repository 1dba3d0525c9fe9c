"""The measures. A gold sentence that is no candidate counts as missed in all of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints, ratio, take
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, Dataset
from evidence_gnn.nn.verdicts import Verdicts

HEADLINE = {"auroc": "AUROC", "ndcg_at_10": "nDCG@10", "f1": "F1"}

Measures = dict[str, float]
"""NaN where a measure is undefined; JSON has null there."""

_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


@dataclass(frozen=True)
class Outcomes:
    """By query, all that the measures need."""

    post: Ints
    p_evidence: Floats
    ndcg: Floats
    gold: Ints
    shown: Ints
    hits: Ints

    @classmethod
    def of(cls, dataset: Dataset, p_evidence: Floats, ranking: Ints, chosen: Ints) -> Self:
        """`ranking` and `chosen` hold each query's sids, then `PAD`."""
        top = take(dataset.gold, dataset.pairs_of(ranking[:, : len(_DISCOUNTS)]))
        ideal = np.cumsum(_DISCOUNTS)[np.clip(dataset.gold_counts, 1, len(_DISCOUNTS)) - 1]
        ndcg = top @ _DISCOUNTS[: top.shape[1]] / ideal
        hits = take(dataset.gold, dataset.pairs_of(chosen)).sum(axis=1)
        return cls(dataset.post, p_evidence, ndcg, dataset.gold_counts, (chosen != PAD).sum(axis=1), hits)

    @classmethod
    def of_verdicts(cls, dataset: Dataset, verdicts: Verdicts) -> Self:
        return cls.of(dataset, verdicts.p_evidence, verdicts.sids, verdicts.chosen)

    def select(self, queries: Bools) -> Self:
        return type(self)(**{name: values[queries] for name, values in vars(self).items()})

    def headline(self, weights: Floats) -> Floats:
        """`[samples, HEADLINE]`, where `weights` `[samples, queries]` says how often each query counts."""
        has = self.gold > 0
        ndcg = ratio(weights @ (self.ndcg * has), weights @ has)
        f1 = ratio(weights @ (2 * self.hits), weights @ (self.shown + self.gold))
        return np.stack([_auroc(has, self.p_evidence, weights), ndcg, f1], axis=1)

    def measure(self) -> Measures:
        has, says = self.gold > 0, self.shown > 0
        gold_by_post = np.bincount(self.post, self.gold)
        recalls = np.bincount(self.post, self.hits)[gold_by_post > 0] / gold_by_post[gold_by_post > 0]
        measures = dict(zip(HEADLINE, self.headline(np.ones((1, len(has))))[0], strict=True)) | {
            "precision": ratio(self.hits.sum(), self.shown.sum()),
            "recall": ratio(self.hits.sum(), self.gold.sum()),
            "recall_per_post": ratio(recalls.sum(), len(recalls)),
            "sentences_per_query": ratio(self.shown.sum(), len(has)),
            "has_evidence_f1": ratio(2 * (has & says).sum(), has.sum() + says.sum()),
            "brier": ratio(((self.p_evidence - has) ** 2).sum(), len(has)),
        }
        return {name: float(value) for name, value in measures.items()}


def _auroc(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    """The chance that a true case outscores a false one; a tie counts half."""
    order = np.argsort(scores)
    _, ties = np.unique(scores[order], return_index=True)
    true, false = (np.add.reduceat((weights * side)[:, order], ties, axis=1) for side in (truth, ~truth))
    wins = (true * (false.cumsum(axis=1) - false / 2)).sum(axis=1)
    return ratio(wins, true.sum(axis=1) * false.sum(axis=1))


def stance_measures(truth: Ints, predicted: Ints) -> Measures:
    """Over the queries whose stance is labelled."""
    truth, predicted = truth[truth != NO_STANCE], predicted[truth != NO_STANCE]
    contradicts, flagged = truth == CONTRADICTS, predicted == CONTRADICTS
    return {
        "queries": len(truth),
        "accuracy": float(ratio((truth == predicted).sum(), len(truth))),
        "contradicts_f1": float(ratio(2 * (contradicts & flagged).sum(), contradicts.sum() + flagged.sum())),
    }
