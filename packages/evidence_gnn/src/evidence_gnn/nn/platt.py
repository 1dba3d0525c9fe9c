"""Platt scaling: a logistic curve from a score to a probability."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from evidence_gnn.data.arrays import Bools, Floats
from evigraph_common.schemas import Schema

_LEAST_SLOPE = 0.05


class Platt(Schema):
    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, scores: Floats, truth: Bools) -> Self:
        """Maximum likelihood over the finite scores, drawn towards the identity when there are few.

        The slope stays positive, so calibration never changes a ranking.
        """
        finite = np.isfinite(scores)
        design, y = np.stack([scores[finite], np.ones(finite.sum())]), truth[finite]
        identity = np.array([1.0, 0.0])

        def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
            logits, drift = weights @ design, weights - identity
            loss = (np.logaddexp(0, logits) - y * logits).sum() + drift @ drift / 2
            return loss, design @ (expit(logits) - y) + drift

        best = minimize(loss_and_gradient, identity, jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)]).x
        return cls(slope=best[0], intercept=best[1])

    @classmethod
    def fit_any_scale(cls, scores: Floats, truth: Bools) -> Self:
        """For scores that are not logits already."""
        finite = scores[np.isfinite(scores)]
        mean, deviation = float(finite.mean()), float(finite.std()) or 1.0
        standard = cls.fit((scores - mean) / deviation, truth)
        slope = standard.slope / deviation
        return cls(slope=slope, intercept=standard.intercept - slope * mean)

    def logit(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept

    def probability(self, scores: Floats) -> Floats:
        return np.asarray(expit(self.logit(scores)))
