"""A linear scorer for each recurring criterion, for label sets too large for the kernel's landmarks.

It reads words alone, so it needs no encoder, and fitting is linear in the number of sentences.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from evidence_gnn.checklist.first_stage.kernel import context_weights
from evidence_gnn.checklist.first_stage.scorers import label_matrices
from evidence_gnn.checklist.first_stage.terms import (
    TfIdf,
    count_phrases,
    count_stems,
    unit_rows,
)
from evidence_gnn.data.arrays import Bools, Floats, Ints
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.weights.storage import Arrays, StoredPart, nest, unnest
from evigraph_common.progress import track

_MOST_PHRASES, _MOST_STEMS, _MOST_HEADING_STEMS = 52_000, 5_000, 2_500
_STEM_WEIGHT, _HEADING_WEIGHT, _CONTEXT_WEIGHT = 0.6, 0.4, 0.4
# Unit length alone would let a heading or a fragment score like the clause that uses the same words.
_USUAL_CHARACTERS, _MOST_CHARACTERS, _LENGTH_POWER = 200, 1000, 0.35
_INVERSE_PENALTY = 0.2
_CLASS_WEIGHTS = {False: 1, True: 2}
_WEIGHTS_PER_CRITERION = 20_000
_NO_EVIDENCE = -1.0


@dataclass(frozen=True)
class LinearVectorizer(StoredPart):
    phrases: TfIdf
    stems: TfIdf
    headings: TfIdf

    @classmethod
    def fit(cls, posts: Posts) -> Self:
        return cls(
            TfIdf.fit(count_phrases(posts.sentences), _MOST_PHRASES),
            TfIdf.fit(count_stems(posts.sentences), _MOST_STEMS),
            TfIdf.fit(count_stems(posts.headings), _MOST_HEADING_STEMS),
        )

    def vectors(self, posts: Posts) -> sparse.csr_array:
        """A row for each sentence: its phrases, its stems, its heading's, and those of its surroundings."""
        stems = self.stems.vectors(count_stems(posts.sentences))
        blocks = [
            self.phrases.vectors(count_phrases(posts.sentences)),
            _STEM_WEIGHT * stems,
            _HEADING_WEIGHT * self.headings.vectors(count_stems(posts.headings)),
            _CONTEXT_WEIGHT * unit_rows(context_weights(posts) @ stems),
        ]
        lengths = np.minimum([len(text) for text in posts.sentences], _MOST_CHARACTERS) / _USUAL_CHARACTERS
        return sparse.diags_array(lengths**_LENGTH_POWER) @ sparse.hstack(blocks, format="csr")


@dataclass(frozen=True)
class LinearScorers:
    vocabulary: LinearVectorizer
    weights: Floats
    """`[criteria, terms]`, in half precision."""
    intercepts: Floats

    @classmethod
    def fit(cls, dataset: Dataset, known: Ints, folds: Ints, seed: int) -> tuple[Self, Floats]:
        """The scorers, and cross-fitted scores, as `CriterionScorers.fit` gives them."""
        posts = dataset.posts
        gold, reviewed = label_matrices(dataset, known)
        reviewed, fold = reviewed[posts.owner], folds[posts.owner]
        vocabulary = LinearVectorizer.fit(posts)
        vectors = vocabulary.vectors(posts)
        scores = np.zeros(gold.shape, np.float32)
        for part in track(range(folds.max() + 1), "Fitting the first stage"):
            weights, intercepts = _fit_all(vectors, gold, reviewed & (fold != part)[:, None], seed)
            scores[fold == part] = _apply(vectors[fold == part], weights, intercepts)
        return cls(vocabulary, *_fit_all(vectors, gold, reviewed, seed)), scores

    def score(self, posts: Posts, embeddings: Floats) -> Floats:
        """`[sentences, criteria]`. The embeddings are not read."""
        return _apply(self.vocabulary.vectors(posts), self.weights, self.intercepts)

    def arrays(self) -> Arrays:
        """Only the weights that were kept, and a bit for each place to say which."""
        kept = self.weights != 0
        return nest("vocabulary", self.vocabulary.arrays()) | {
            "shape": np.array(kept.shape),
            "kept": np.packbits(kept),
            "weights": self.weights[kept],
            "intercepts": self.intercepts,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        weights = np.zeros(arrays["shape"], np.float16)
        kept = np.unpackbits(arrays["kept"], count=weights.size).astype(bool)
        weights[kept.reshape(weights.shape)] = arrays["weights"]
        return cls(LinearVectorizer.from_arrays(unnest("vocabulary", arrays)), weights, arrays["intercepts"])


def _fit_all(vectors: sparse.csr_array, gold: Bools, used: Bools, seed: int) -> tuple[Floats, Floats]:
    """A support vector machine for each column of `gold`, on its `used` rows, cut to its largest weights."""
    weights = np.zeros((gold.shape[1], vectors.shape[1]), np.float32)
    intercepts = np.full(gold.shape[1], _NO_EVIDENCE, np.float32)
    for column, rows in enumerate(used.T):
        truth = gold[rows, column]
        if truth.any() and not truth.all() and vectors.shape[1]:
            machine = LinearSVC(
                C=_INVERSE_PENALTY, class_weight=_CLASS_WEIGHTS, dual=True, tol=0.1, random_state=seed
            )
            machine.fit(_with_narrow_indices(vectors[rows]), truth)
            largest = np.argsort(-np.abs(machine.coef_[0]))[:_WEIGHTS_PER_CRITERION]
            weights[column, largest], intercepts[column] = machine.coef_[0, largest], machine.intercept_[0]
    return weights.astype(np.float16), intercepts


def _with_narrow_indices(matrix: sparse.csr_array) -> sparse.csr_array:
    """liblinear takes no others."""
    indices, starts = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return sparse.csr_array((matrix.data, indices, starts), shape=matrix.shape)


def _apply(vectors: sparse.csr_array, weights: Floats, intercepts: Floats) -> Floats:
    return np.asarray(vectors @ weights.T.astype(np.float32) + intercepts, np.float32)
