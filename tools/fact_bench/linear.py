"""Fitting the linear models over hashed features."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from chunk_kg.extract.linear import BUCKETS, hashed


def fit_hashed(examples: Iterable[tuple[Sequence[str], bool]], **settings: Any) -> NDArray[np.float32]:
    """A weight for every bucket, and then the bias. `settings` are scikit-learn's."""
    rows, labels = zip(*((hashed(features), label) for features, label in examples), strict=True)
    sizes = [len(buckets) for buckets, _ in rows]
    values = np.repeat([value for _, value in rows], sizes)
    columns = np.concatenate([buckets for buckets, _ in rows])
    matrix = csr_matrix((values, columns, np.cumsum([0, *sizes])), shape=(len(rows), BUCKETS))
    model = LogisticRegression(solver="liblinear", random_state=0, **settings).fit(matrix, labels)
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)
