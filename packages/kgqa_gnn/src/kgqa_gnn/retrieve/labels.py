"""Which paths explain a question's answers: supervision from question-answer pairs alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from kgqa_gnn.data.arrays import Flags, Floats, Ints, contains, shared_by
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.queries import Query
from kgqa_gnn.retrieve.walks import PathListing, list_paths

_COMBINATIONS = 256
_QUESTIONS_FOR_RETURNS = 400
_CLEAR_GAIN = 0.002


@dataclass(frozen=True)
class PathLabels:
    """For each topic, its paths and those among them that give the best F1."""

    steps: list[Ints]
    best: list[Flags]
    f1: float


def label_paths(query: Query, hops: int, returns: Returns) -> PathLabels:
    listings = [list_paths(query.graph, topic, hops, returns, with_ends=True) for topic in query.topics]
    steps = [listing.steps for listing in listings]
    if len(listings) == 1:
        found, sizes = _counts(listings[0], query)
        scores = 2 * found / (sizes + len(query.answers))
        f1 = float(scores.max(initial=0))
        return PathLabels(steps, [(scores == f1) & (scores > 0)], f1)

    best = [np.zeros(len(paths), dtype=np.bool_) for paths in steps]
    combined = _intersection_scores(listings, query) if listings else {}
    f1 = max(combined.values(), default=0.0)
    for paths, score in combined.items():
        if score == f1 > 0:
            for flags, path in zip(best, paths, strict=True):
                flags[path] = True
    return PathLabels(steps, best, f1)


def _counts(listing: PathListing, query: Query) -> tuple[Floats, Ints]:
    """How many answers each path reaches, and how many nodes."""
    paths = len(listing.steps)
    right = listing.end_paths[contains(query.answers, listing.end_nodes)]
    sizes = np.diff(np.searchsorted(listing.end_paths, np.arange(paths + 1)))
    return np.bincount(right, minlength=paths).astype(np.float64), np.maximum(sizes, 1)


def _intersection_scores(listings: Sequence[PathListing], query: Query) -> dict[tuple[int, ...], float]:
    """F1 of each choice of one path a topic, among the paths that cover most answers."""
    per_topic = max(int(_COMBINATIONS ** (1 / len(listings))), 1)
    choices = []
    for listing in listings:
        found, sizes = _counts(listing, query)
        choices.append([path for path in np.lexsort((sizes, -found))[:per_topic].tolist() if found[path]])
    scores = {}
    for paths in product(*choices):
        shared = shared_by([listing.ends_of(path) for listing, path in zip(listings, paths, strict=True)])
        scores[paths] = 2 * int(contains(query.answers, shared).sum()) / (len(shared) + len(query.answers))
    return scores


def learn_returns(queries: Sequence[Query], hops: int) -> Returns:
    """Let paths return to the topic only where that explains the training answers better."""
    answered = [query for query in queries if len(query.answers)]
    sample = answered[:: max(len(answered) // _QUESTIONS_FOR_RETURNS, 1)]
    own_answers = sum(any(topic in query.answers for topic in query.topics) for query in answered)
    at_end = own_answers > _CLEAR_GAIN * len(answered)  # Fewer are accidents of naming.
    if hops == 1 or not sample:
        return Returns(False, at_end)
    forbidden, allowed = (
        np.mean([label_paths(query, hops, Returns(midway, at_end)).f1 for query in sample])
        for midway in (False, True)
    )
    # On a tie the two rules agree: where paths end at the topic, they pass through it too.
    return Returns(bool(allowed - forbidden > (-_CLEAR_GAIN if at_end else _CLEAR_GAIN)), at_end)
