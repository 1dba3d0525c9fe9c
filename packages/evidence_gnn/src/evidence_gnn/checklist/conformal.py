"""A promise of recall, by conformal risk control (Angelopoulos et al., arXiv 2208.02814).

A post's recall is the share of its evidence sentences, over all criteria, that are shown. With n calibration
posts, a cutoff at which their recalls add up to (n + 1) R gives a new post of the same kind an expected
recall of at least R. Posts without evidence have no recall and are left out.
"""

from dataclasses import dataclass
from math import floor
from typing import Self

import numpy as np

from evidence_gnn.data.arrays import Floats, take
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.weights.storage import StoredPart
from evigraph_common.errors import InputError

TARGET_RECALLS = (0.7, 0.8, 0.9)
"""Those whose cost is reported."""


@dataclass(frozen=True)
class RecallCurve(StoredPart):
    cutoffs: Floats
    """The probabilities of the gold sentences that were candidates, falling."""
    promises: Floats
    """The recall that each cutoff promises."""
    posts: int

    @classmethod
    def fit(cls, dataset: Dataset, verdicts: Verdicts) -> Self:
        """`verdicts` must come from a model that was not trained on `dataset`'s labels."""
        groups = dataset.groups
        gold_in_post = np.bincount(groups, dataset.gold_counts)
        is_gold = take(dataset.gold, dataset.pairs_of(verdicts.sids))
        shares = 1 / gold_in_post[groups[np.nonzero(is_gold)[0]]]
        order = np.argsort(-verdicts.p[is_gold])
        posts = int(np.count_nonzero(gold_in_post))
        return cls(verdicts.p[is_gold][order], np.cumsum(shares[order]) / (posts + 1), posts)

    @property
    def best(self) -> float:
        """The highest recall that can be promised, rounded down to three decimals."""
        return floor(float(self.promises.max(initial=0)) * 1000) / 1000

    def cutoff(self, recall: float) -> float:
        """The highest cutoff that promises `recall`."""
        place = np.searchsorted(self.promises, recall)
        if place == len(self.cutoffs):
            raise InputError(
                f"a recall of {recall} cannot be promised; the best that can is {self.best}. The model was "
                f"calibrated on {self.posts} posts with evidence: label more, or raise graph.top_k"
            )
        return float(self.cutoffs[place])


def describe_cost(dataset: Dataset, recall: float, at_target: Verdicts, tuned: Verdicts) -> str:
    """The reading that a target recall takes, and its precision by the model's own probabilities."""

    def cost(verdicts: Verdicts) -> str:
        quotes = int(verdicts.count.sum())
        if not quotes:
            return "no quotes"
        return (
            f"{quotes:,} quotes to read ({quotes / len(dataset.posts):,.1f} a document), with an expected "
            f"precision of {verdicts.expected_precision:.2f}"
        )

    return f"A target recall of {recall} gives {cost(at_target)}. Without it: {cost(tuned)}."
