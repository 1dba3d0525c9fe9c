import numpy as np
from scipy.special import expit

from evidence_gnn.data.arrays import PAD
from evidence_gnn.nn.platt import Platt
from evidence_gnn.nn.verdicts import Verdicts


def test_platt_scaling_recovers_the_true_curve_on_any_scale():
    random = np.random.default_rng(0)
    scores = random.normal(size=20_000)
    truth = random.random(len(scores)) < expit(2 * scores - 3)
    fitted = Platt.fit_any_scale(500 + 100 * scores, truth)
    np.testing.assert_allclose(fitted.logit(np.array([500, 600])), [-3, -1], atol=0.1)
    assert Platt.fit(-scores, truth).slope > 0


def test_verdicts_of_another_width_merge():
    wide = Verdicts(np.array([[4, 2, PAD]]), np.array([[0.9, 0.2, 0]]), np.array([0.8]), np.array([1]))
    merged = Verdicts.empty(2).with_rows(np.array([False, True]), wide)
    assert merged.evidence() == [[], [4]]
    assert merged.with_fixed_k(5).evidence() == [[], [4, 2]]
    assert merged.with_rows(np.array([False, True]), Verdicts.empty(1)).sids.tolist() == [[PAD] * 3] * 2
