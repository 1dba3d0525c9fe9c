"""Linear models over hashed features."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

BUCKETS = 2**18


def hashed(features: Iterable[str]) -> tuple[list[int], float]:
    """The buckets that are set, and the value that gives them unit length."""
    buckets = sorted({zlib.crc32(feature.encode()) % BUCKETS for feature in features})
    return buckets, len(buckets) ** -0.5


def score(weights: NDArray[np.float32], features: Iterable[str]) -> float:
    """The log-odds. `weights` has one for every bucket, and then the bias."""
    buckets, value = hashed(features)
    return float(weights[buckets].sum(dtype=np.float32) * value + weights[-1])
