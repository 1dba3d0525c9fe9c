"""Which documents to label next: those whose likely evidence is most unlike all that is labelled.

Every likely piece of evidence in the folder wants a labelled one near it, for the same criterion. Documents
are picked greedily for how much nearer they bring them all, which is facility location.
"""

from typing import NamedTuple

import numpy as np

from evidence_gnn.checklist.folder.model import FolderRanker
from evidence_gnn.checklist.folder.space import FolderSpace
from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.loading import load_dataset
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.schemas import Schema

_SENTENCES_PER_QUERY = 3
_MOST_TARGETS = 1500
_CRITERIA_NAMED = 3
_LEAST_P_NAMED = 0.3


class Suggestion(Schema):
    """A document that is worth labelling.

    Attributes:
        post_id: The document.
        gain: How much it would add, after those before it, as a share of the folder's likely evidence.
        sentences: How long it is.
        criteria: The ids of the criteria that it would teach most about.
    """

    post_id: str
    gain: float
    sentences: int
    criteria: list[str]


class _Coverage(NamedTuple):
    """One criterion's likely evidence, called targets here."""

    weight: Floats
    """By target: the probability that it is evidence."""
    offers: Floats
    """`[posts, targets]`: how near labelling the post is expected to come to each."""
    reached: Floats
    """By target: how near the labels have come. `add` changes it."""

    def gains(self) -> Floats:
        return np.asarray(self.offers @ (self.weight * (1 - self.reached)))

    def add(self, post: int) -> None:
        self.reached[:] += (1 - self.reached) * self.offers[post]


def suggest(
    dataset: Dataset | StrPath, limit: int | None = 10, config: Config | None = None
) -> list[Suggestion]:
    """Rank the unreviewed documents by what labelling them would teach. It needs no trained model.

    Args:
        dataset: A data set, with or without labels, or its folder.
        limit: How many to name; None for all.
        config: Gives the device and the seed.

    Returns:
        The documents, in the order in which to label them. Each text stands once.

    Raises:
        InputError: The data set cannot be read, or `limit` is below 1.
        ServiceError: A pretrained model is not cached and cannot be downloaded.
    """
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    dataset = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    posts = dataset.posts
    is_open = _worth_labelling(dataset)
    if not is_open.any():
        return []
    coverages, likely = _cover(dataset, config or Config())
    total = sum(coverage.weight.sum() for coverage in coverages)
    suggestions: list[Suggestion] = []
    while is_open.any() and len(suggestions) != limit:
        gains = np.array([coverage.gains() for coverage in coverages]) / total
        post = int(np.where(is_open, gains.sum(axis=0), -1).argmax())
        taught = [at for at in np.argsort(-gains[:, post]) if likely[post, at]][:_CRITERIA_NAMED]
        suggestion = Suggestion(
            post_id=posts.ids[post],
            gain=gains[:, post].sum(),
            sentences=len(posts[post]),
            criteria=[dataset.criterion_ids[criterion] for criterion in taught],
        )
        suggestions.append(suggestion)
        is_open &= posts.groups != posts.groups[post]
        for coverage in coverages:
            coverage.add(post)
    return suggestions


def _worth_labelling(dataset: Dataset) -> Bools:
    """By post: whether it has text and an unreviewed query, and is no copy of one reviewed for the same."""
    by_text = dataset.groups * len(dataset.criteria) + dataset.criterion
    is_new = ~np.isin(by_text, by_text[dataset.reviewed])
    posts = dataset.posts
    return np.asarray(np.isin(np.arange(len(posts)), dataset.post[is_new]) & (np.diff(posts.starts) > 0))


def _cover(dataset: Dataset, config: Config) -> tuple[list[_Coverage], Bools]:
    """A coverage for each criterion, and `[posts, criteria]`: where evidence is likely."""
    ranker, posts = FolderRanker.load(config.device), dataset.posts
    vectors = TextVectors.of(posts.sentences, ranker.encoder)
    gold = np.flatnonzero(dataset.gold)
    labels = Examples(
        vectors.select(dataset.pair_sentence[gold]), dataset.criterion[dataset.pair_query[gold]]
    )
    verdicts = ranker.judge(dataset, labels)
    likely = np.zeros((len(posts), len(dataset.criteria)), bool)
    likely[dataset.post, dataset.criterion] = verdicts.p_evidence >= _LEAST_P_NAMED

    sids = verdicts.sids[:, :_SENTENCES_PER_QUERY]
    query, rank = np.nonzero((sids != PAD) & ~dataset.reviewed[:, None])
    rows, p = posts.starts[dataset.post[query]] + sids[query, rank], verdicts.p[query, rank]
    points, random = FolderSpace.fit(vectors).place(vectors).whitened, np.random.default_rng(config.seed)
    coverages = []
    for criterion in range(len(dataset.criteria)):
        own = random.permutation(np.flatnonzero(dataset.criterion[query] == criterion))
        labelled = dataset.pair_sentence[gold[labels.criterion == criterion]]
        coverages.append(_coverage(dataset, points, rows[own], p[own], labelled))
    return coverages, likely


def _coverage(dataset: Dataset, points: Floats, rows: Ints, p: Floats, labelled: Ints) -> _Coverage:
    """`rows` are one criterion's candidates, in random order, and `labelled` its gold sentences."""
    owner, targets = dataset.posts.owner, rows[:_MOST_TARGETS]

    def nearness(sentences: Ints) -> Floats:
        return np.clip(points[sentences] @ points[targets].T, 0, 1)

    offers = np.zeros((len(dataset.posts), len(targets)), np.float32)
    np.maximum.at(offers, owner[rows], p[:, None].astype(np.float32) * nearness(rows))
    reached = 1 - np.prod(1 - nearness(labelled), axis=0)
    return _Coverage(p[:_MOST_TARGETS], offers, reached)
