"""The array types of search, and picking the best rows."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]


def best_rows(scores: Floats, count: int) -> list[int]:
    """The places of the `count` highest finite scores, best first. Of equal ones the earlier wins."""
    rows = np.flatnonzero(np.isfinite(scores))
    if 0 < count < len(rows):
        least = np.partition(scores[rows], -count)[-count]
        rows = rows[scores[rows] >= least]
    best: list[int] = rows[np.argsort(-scores[rows], kind="stable")[:count]].tolist()
    return best


def dot_products(rows: Floats, vector: Floats) -> Floats:
    """`rows @ vector`, but a row's last digits do not depend on the other rows, so ties stay ties."""
    return np.asarray(np.vecdot(rows, vector))


def shares(weights: Floats) -> Floats:
    """The weights scaled to a sum of 1, or zeros if they have none."""
    return weights / (weights.sum() or 1)


def standardised(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() or 1))
