"""How well each sentence of a folder fits each criterion. Every signal is `[sentences, criteria]`."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from evidence_gnn.checklist.first_stage.kernel import context_weights
from evidence_gnn.checklist.folder.space import FolderSpace, Points
from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.data.arrays import Floats, Ints
from evidence_gnn.data.dataset import Posts
from evigraph_common.encoders import SentenceEncoder

Signals = dict[str, Floats]

# What each standardised signal adds to the score that picks pseudo-labels and candidates.
_WORDING_WEIGHTS = {
    "whitened": 0.35,
    "coverage": 0.5,
    "stems": -0.1,
    "heading_meaning": 0.2,
    "heading_stems": 0.1,
}
_EXAMPLE_WEIGHTS = {"example_whitened": 0.3, "example_phrases": 0.4, "example_nearest": 0.15}
_PSEUDO_WEIGHTS = {"pseudo_whitened": 0.4, "pseudo_phrases": 0.6}
_HEADING_COST = 4.0
# A cosine favours short texts, and evidence is seldom short.
_LENGTH_WEIGHT, _LONG_ENOUGH = 0.7, 200
_SEED_SHARPNESS, _LEAST_SEED_SPREAD = 2.5, 0.5
_LEAST_DEVIATION = 0.02


class PostVectors(NamedTuple):
    """By sentence."""

    sentences: TextVectors
    headings: TextVectors

    @classmethod
    def of(cls, posts: Posts, encoder: SentenceEncoder) -> Self:
        distinct, index = np.unique(np.array(posts.headings, object), return_inverse=True)
        headings = TextVectors.of([heading.lower() for heading in distinct], encoder).select(index)
        headings.meaning[distinct[index] == ""] = 0
        return cls(TextVectors.of(posts.sentences, encoder), headings)

    def select(self, rows: Ints) -> Self:
        return type(self)(self.sentences.select(rows), self.headings.select(rows))


@dataclass(frozen=True)
class Folder:
    """Posts that are read together. They must hold at least one sentence."""

    posts: Posts
    space: FolderSpace
    sentences: Points
    headings: Points

    @classmethod
    def of(cls, posts: Posts, vectors: PostVectors) -> Self:
        space = FolderSpace.fit(vectors.sentences)
        return cls(posts, space, space.place(vectors.sentences), space.place(vectors.headings))

    def read(self, criteria: TextVectors, examples: Examples) -> tuple[Floats, Signals]:
        """A score for each sentence and criterion, and the signals behind it."""
        signals = self._by_wording(criteria) | self._by_examples(examples, len(criteria))
        seed_score = _weigh(signals, _WORDING_WEIGHTS | _EXAMPLE_WEIGHTS) + self._prior()[:, None]
        signals |= self._by_pseudo_labels(standardise(seed_score))
        score = standardise(seed_score + _weigh(signals, _PSEUDO_WEIGHTS))
        return score, signals | {"seed_score": seed_score, "context": context_weights(self.posts) @ score}

    def _prior(self) -> Floats:
        lengths = np.clip([len(text) for text in self.posts.sentences], _LONG_ENOUGH / 10, _LONG_ENOUGH)
        prior = _LENGTH_WEIGHT * np.log(lengths) - _HEADING_COST * self.posts.is_heading
        return np.asarray(prior - prior.mean(), np.float32)

    def _by_wording(self, criteria: TextVectors) -> Signals:
        asked, sentences, headings = self.space.place(criteria), self.sentences, self.headings
        shares = asked.stems.power(2).T.toarray()
        return {
            "meaning": sentences.plain @ asked.plain.T,
            "whitened": sentences.whitened @ asked.whitened.T,
            "stems": sentences.stems @ asked.stems.T.toarray(),
            "coverage": sentences.stems.sign() @ shares,
            "phrases": (sentences.phrases @ asked.phrases.T).toarray(),
            "heading_meaning": headings.plain @ asked.plain.T,
            "heading_stems": headings.stems @ asked.stems.T.toarray(),
        }

    def _by_examples(self, examples: Examples, criteria: int) -> Signals:
        """All are 0 for a criterion without examples."""
        given, sentences = self.space.place(examples.vectors), self.sentences
        belongs = (examples.criterion[:, None] == np.arange(criteria)).astype(np.float32)
        mean = belongs / np.maximum(belongs.sum(axis=0), 1)
        nearest = np.zeros((criteria, len(sentences.plain)), np.float32)
        for criterion in np.unique(examples.criterion):
            nearest[criterion] = (given.plain[examples.criterion == criterion] @ sentences.plain.T).max(
                axis=0
            )
        return {
            "example_nearest": nearest.T,
            "example_whitened": sentences.whitened @ (given.whitened.T @ mean),
            "example_stems": sentences.stems @ (given.stems.T @ mean),
            "example_phrases": sentences.phrases @ (given.phrases.T @ mean),
        }

    def _by_pseudo_labels(self, score: Floats) -> Signals:
        """Likeness to the best sentence of each *other* post, so that no sentence vouches for itself."""
        posts = self.posts
        filled = np.flatnonzero(np.diff(posts.starts))
        spans = [slice(posts.starts[post], posts.starts[post + 1]) for post in filled]
        seeds = np.array([rows.start + score[rows].argmax(axis=0) for rows in spans])  # [posts, criteria]
        trust = _trust(np.take_along_axis(score, seeds, axis=0))
        own = np.searchsorted(filled, posts.owner)
        others_trust = np.maximum(1 - trust[own], 1e-3)
        criteria = np.broadcast_to(np.arange(score.shape[1]), seeds.shape)
        pooling = sparse.csr_array((trust.ravel(), (criteria.ravel(), seeds.ravel())), score.T.shape)

        def likeness(points: Floats | sparse.csr_array) -> Floats:
            to_all = _dense(points @ (pooling @ points).T)
            for place, rows in enumerate(spans):
                to_all[rows] -= trust[place] * _dense(points[rows] @ points[seeds[place]].T)
            return to_all / others_trust * (len(filled) > 1)

        return {
            "pseudo_whitened": likeness(self.sentences.whitened),
            "pseudo_phrases": likeness(self.sentences.phrases),
            "pseudo_heading": likeness(self.headings.stems),
        }


def standardise(signal: Floats) -> Floats:
    """In standard deviations from each criterion's mean over the folder."""
    return np.asarray((signal - signal.mean(axis=0)) / (signal.std(axis=0) + _LEAST_DEVIATION))


def _trust(scores: Floats) -> Floats:
    """A softmax over the posts, since many have no evidence and their best sentence is a false one."""
    spread = scores.std(axis=0) + _LEAST_SEED_SPREAD
    trust = np.exp(_SEED_SHARPNESS * (scores - scores.max(axis=0)) / spread)
    return np.asarray(trust / trust.sum(axis=0), np.float32)


def _weigh(signals: Signals, weights: dict[str, float]) -> Floats:
    return np.asarray(sum(weight * standardise(signals[name]) for name, weight in weights.items()))


def _dense(matrix: Floats | sparse.csr_array) -> Floats:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())
