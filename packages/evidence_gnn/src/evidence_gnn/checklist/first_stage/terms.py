"""Words as sparse vectors. Terms are hashed, so a saved model holds none of the users' words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from evidence_gnn.data.arrays import Floats, Ints
from evidence_gnn.general import words
from evidence_gnn.weights.storage import Arrays, StoredPart
from evigraph_common.text.stems import prefix_stem

_BUCKETS = 2**22
_STEM_LETTERS = 5
_CONTENT_LETTERS = 6
_WORD = re.compile(r"[^\W\d_]+|\d+")


def _stems(text: str) -> list[str]:
    return [prefix_stem(word, _STEM_LETTERS) for word in _WORD.findall(text.casefold())]


def _count(texts: Sequence[str], **options: object) -> sparse.csr_array:
    if not len(texts):
        return sparse.csr_array((0, _BUCKETS), dtype=np.float32)
    hasher = HashingVectorizer(
        n_features=_BUCKETS, alternate_sign=False, norm=None, dtype=np.float32, **options
    )
    return sparse.csr_array(hasher.transform(texts))


def count_phrases(texts: Sequence[str]) -> sparse.csr_array:
    """Counts of words and of pairs of words, a row for each text."""
    return _count(texts, ngram_range=(1, 2))


def count_stems(texts: Sequence[str]) -> sparse.csr_array:
    return _count(texts, analyzer=_stems)


def count_content_stems(texts: Sequence[str]) -> sparse.csr_array:
    """Without the commonest words of English, which a small folder is too small to tell from rare ones."""
    return _count(texts, analyzer=lambda text: [stem[:_CONTENT_LETTERS] for stem in words.stems(text)])


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix


@dataclass(frozen=True)
class TfIdf(StoredPart):
    """Weights for the terms that stand in at least two texts."""

    terms: Ints
    idf: Floats

    def __post_init__(self) -> None:
        if ((self.terms < 0) | (self.terms >= _BUCKETS)).any():
            raise ValueError("a term lies outside the hash table")

    @classmethod
    def fit(cls, counts: sparse.csr_array, most: int | None = None) -> Self:
        """Keeps the `most` commonest terms."""
        terms, texts = np.unique(counts.indices, return_counts=True)
        commonest = np.sort(np.argsort(-texts, kind="stable")[:most])
        kept = commonest[texts[commonest] > 1]
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + texts[kept]))
        return cls(terms[kept].astype(np.int32), idf.astype(np.float32))

    def vectors(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Rows of unit length, with a column for each of `terms`."""
        weights = counts[:, self.terms]
        weights.data = (1 + np.log(weights.data)) * self.idf[weights.indices]
        return unit_rows(weights)


def sparse_arrays(matrix: sparse.csr_array) -> Arrays:
    """In half precision, and with the narrowest indices that fit."""
    return {
        "data": matrix.data.astype(np.float16),
        "indices": matrix.indices.astype(np.min_scalar_type(matrix.shape[1])),
        "indptr": matrix.indptr,
        "shape": np.array(matrix.shape),
    }


def sparse_from_arrays(arrays: Arrays) -> sparse.csr_array:
    parts = arrays["data"].astype(np.float32), arrays["indices"].astype(np.int64), arrays["indptr"]
    matrix = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
    matrix.check_format()
    return matrix
