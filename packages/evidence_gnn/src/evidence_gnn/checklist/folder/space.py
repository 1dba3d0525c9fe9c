"""A folder's own measure of likeness: what most of its sentences share counts for little."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from evidence_gnn.checklist.folder.texts import TextVectors
from evidence_gnn.data.arrays import Floats, Ints

# Added to each variance, in units of the mean variance. A small folder gets more.
_SHRINKAGE = 0.1
_SENTENCES_OF_PRIOR = 200


class Points(NamedTuple):
    """Texts in a folder's space. Each part has a row of unit length for each."""

    plain: Floats
    whitened: Floats
    stems: sparse.csr_array
    phrases: sparse.csr_array


@dataclass(frozen=True)
class FolderSpace:
    centre: Floats
    whitening: Floats
    stems: "_Rarity"
    phrases: "_Rarity"

    @classmethod
    def fit(cls, sentences: TextVectors) -> Self:
        count, width = sentences.meaning.shape
        centre = sentences.meaning.sum(axis=0) / (count + _SENTENCES_OF_PRIOR / 10)
        centred = sentences.meaning - centre
        variances, axes = np.linalg.eigh(centred.T @ centred / count)
        floor = (_SHRINKAGE + _SENTENCES_OF_PRIOR / count) / width
        whitening = axes / np.sqrt(variances + floor)
        return cls(centre, whitening, _Rarity.fit(sentences.stems), _Rarity.fit(sentences.phrases))

    def place(self, texts: TextVectors) -> Points:
        whitened = (texts.meaning - self.centre) @ self.whitening
        whitened /= np.maximum(np.linalg.norm(whitened, axis=1, keepdims=True), 1e-12)
        return Points(
            texts.meaning, whitened, self.stems.weigh(texts.stems), self.phrases.weigh(texts.phrases)
        )


@dataclass(frozen=True)
class _Rarity:
    """TF-IDF in which a term that the folder lacks still counts towards a text's length."""

    terms: Ints
    holders: Ints
    texts: int

    @classmethod
    def fit(cls, counts: sparse.csr_array) -> Self:
        terms, holders = np.unique(counts.indices, return_counts=True)
        # A last term above all others gives every search a place to end.
        return cls(np.append(terms, counts.shape[1]), np.append(holders, 0), counts.shape[0])

    def weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        column = np.searchsorted(self.terms, counts.indices)
        is_known = self.terms[column] == counts.indices
        idf = np.log((self.texts + 2) / (self.holders[column] * is_known + 1))
        weights = ((1 + np.log(counts.data)) * idf).astype(np.float32)
        row = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        unit = weights / np.sqrt(np.bincount(row, weights**2, counts.shape[0])).astype(np.float32)[row]
        places = row[is_known], column[is_known]
        return sparse.csr_array((unit[is_known], places), (counts.shape[0], len(self.terms)))
