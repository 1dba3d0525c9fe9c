"""A scorer for each recurring criterion: kernel ridge regression in Nyström form.

With N sentences and M landmarks, fitting costs O(N M² + M³), and scoring O(M) a sentence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from evidence_gnn.checklist.first_stage.kernel import KernelPoints, KernelVectorizer
from evidence_gnn.config import FirstStageConfig
from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints, slices
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.weights.storage import StoredPart
from evigraph_common.progress import track

_SENTENCES_PER_STEP = 4096
_GOLD_SHARE_OF_LANDMARKS = 0.85
# Contracts repeat sentences word for word, which would make the system singular.
_JITTER = 1e-2


@dataclass(frozen=True)
class CriterionScorers(StoredPart):
    vocabulary: KernelVectorizer
    landmarks: KernelPoints
    weights: Floats
    """`[landmarks, criteria]`"""

    @classmethod
    def fit(
        cls,
        dataset: Dataset,
        known: Ints,
        embeddings: Floats,
        folds: Ints,
        config: FirstStageConfig,
        seed: int,
    ) -> tuple[Self, Floats]:
        """The scorers, and `[sentences, criteria]` scores that are each fitted without their post's fold.

        `known` gives each query's column, or `PAD`; `folds` gives each post's fold.
        """
        posts = dataset.posts
        gold, reviewed = label_matrices(dataset, known)
        vocabulary = KernelVectorizer.fit(posts)
        points = vocabulary.points(posts, embeddings)
        chosen = _choose_landmarks(gold, reviewed[posts.owner], config.landmarks, seed)
        # As they will be after saving, so that a loaded model scores exactly as this one.
        landmarks = KernelPoints.from_arrays(points.select(chosen).arrays())
        fold = folds[posts.owner]

        weights = np.zeros((fold.max() + 2, len(chosen), gold.shape[1]), np.float32)
        # Criteria that were reviewed in the same posts share one system of equations.
        patterns, pattern_of = np.unique(reviewed, axis=1, return_inverse=True)
        for index, in_posts in enumerate(patterns.T):
            rows, columns = in_posts[posts.owner], np.flatnonzero(pattern_of == index)
            used = np.flatnonzero(rows[chosen])
            parts = [np.flatnonzero(rows & (fold == part)) for part in range(len(weights) - 1)]
            weights[np.ix_(np.arange(len(weights)), used, columns)] = _solve(
                points, gold[:, columns], parts, landmarks.select(used), fold[chosen[used]], config.ridge
            )

        scores = np.zeros(gold.shape, np.float32)
        for part, part_weights in enumerate(weights[:-1]):
            scores[fold == part] = _apply(
                points.select(np.flatnonzero(fold == part)), landmarks, part_weights
            )
        return cls(vocabulary, landmarks, weights[-1]), scores

    def score(self, posts: Posts, embeddings: Floats) -> Floats:
        """`[sentences, criteria]`"""
        return _apply(self.vocabulary.points(posts, embeddings), self.landmarks, self.weights)


def label_matrices(dataset: Dataset, known: Ints) -> tuple[Bools, Bools]:
    """Which sentences are gold for each criterion, and which posts were reviewed for it."""
    gold = np.zeros((len(dataset.posts.sentences), known.max() + 1), bool)
    pairs = np.flatnonzero(dataset.gold & (known != PAD)[dataset.pair_query])
    gold[dataset.pair_sentence[pairs], known[dataset.pair_query[pairs]]] = True
    reviewed = np.zeros((len(dataset.posts), gold.shape[1]), bool)
    reviewed[dataset.post[known != PAD], known[known != PAD]] = True
    return gold, reviewed


def _choose_landmarks(gold: Bools, reviewed: Bools, count: int, seed: int) -> Ints:
    """Mostly gold sentences, since the scores must be sharpest around them."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(reviewed.any(axis=1)))
    is_gold = gold[shuffled].sum(axis=1) > 0
    first = shuffled[is_gold][: int(count * _GOLD_SHARE_OF_LANDMARKS)]
    return np.concatenate([first, shuffled[~is_gold]])[:count]


def _solve(
    points: KernelPoints,
    gold: Bools,
    parts: Sequence[Ints],
    landmarks: KernelPoints,
    landmark_part: Ints,
    ridge: float,
) -> Floats:
    """Weights `[parts + 1, landmarks, criteria]`: without each part in turn, and last with all."""
    size = len(landmark_part)
    grams, moments = np.zeros((len(parts) + 1, size, size)), np.zeros((len(parts) + 1, size, gold.shape[1]))
    for part, rows in enumerate(track(parts, "Fitting the first stage")):
        for step in slices(len(rows), _SENTENCES_PER_STEP):
            kernel = points.select(rows[step]).kernel(landmarks).astype(np.float64)
            grams[part] += kernel.T @ kernel
            moments[part] += kernel.T @ gold[rows[step]]
    system = grams.sum(axis=0) + ridge * landmarks.kernel(landmarks) + _JITTER * np.eye(size)
    weights = np.zeros_like(moments)
    for part in range(len(parts) + 1):
        # A part's landmarks were picked by its labels, so they leave with it.
        kept = np.flatnonzero(landmark_part != part)
        factor = cho_factor((system - grams[part])[np.ix_(kept, kept)], overwrite_a=True, check_finite=False)
        weights[part, kept] = cho_solve(
            factor, (moments.sum(axis=0) - moments[part])[kept], check_finite=False
        )
    return weights


def _apply(points: KernelPoints, landmarks: KernelPoints, weights: Floats) -> Floats:
    scores = np.zeros((len(points.embeddings), weights.shape[1]), np.float32)
    for rows in slices(len(scores), _SENTENCES_PER_STEP):
        scores[rows] = points.select(rows).kernel(landmarks) @ weights
    return scores
