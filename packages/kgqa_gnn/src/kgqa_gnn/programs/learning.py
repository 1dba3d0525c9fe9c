"""Fitting the ranker and its gate to questions of which only the answers are known."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from kgqa_gnn.data.arrays import Floats, offsets_of
from kgqa_gnn.programs.features.evidence import Features
from kgqa_gnn.programs.features.lexical import LEXICAL
from kgqa_gnn.programs.ranker import Ranker

_FOLDS = 4
_ITERATIONS = 150
_SMALLEST_WEIGHT = 0.005
_REFINING_PULL = 1.0
_REFINING_GATE_PULL = 0.3

Loss = Callable[[Floats], tuple[float, Floats]]


class Example(NamedTuple):
    """One question's programs: the features and the result of each, and whether it is right."""

    features: list[Features]
    results: list[object]
    right: list[bool]


class Verdict(NamedTuple):
    """What the gate reads of a question's best program, and whether its answer is right."""

    evidence: Features
    right: bool


def fit_weights(examples: Sequence[Example], prior: Mapping[str, float], pull: float) -> dict[str, float]:
    """Raise the summed probability of each question's right programs. `pull` holds weights near `prior`."""
    useful = [example for example in examples if any(example.right) and not all(example.right)]
    if not useful:
        return dict(prior)
    counts = [len(example.right) for example in useful]
    starts, owners = offsets_of(counts)[:-1], np.repeat(np.arange(len(useful)), counts)
    right = np.concatenate([example.right for example in useful])

    def shares_of(scores: Floats) -> tuple[Floats, Floats]:
        """Each question's log-sum-exp, and each program's probability."""
        top = np.maximum.reduceat(scores, starts)
        raised = np.exp(scores - top[owners])
        totals = np.add.reduceat(raised, starts)
        return top + np.log(totals), raised / totals[owners]

    def loss(scores: Floats) -> tuple[float, Floats]:
        every, shares = shares_of(scores)
        wanted, wanted_shares = shares_of(np.where(right, scores, -1e9))
        return float((every - wanted).sum()), shares - wanted_shares

    return _minimise([found for example in useful for found in example.features], loss, prior, pull)


def fit_gate(
    verdicts: Sequence[Verdict], prior: Mapping[str, float], pull: float, free: str = ""
) -> dict[str, float]:
    """A logistic regression, in which only the weights whose names begin with `free` may move."""
    right = np.array([verdict.right for verdict in verdicts])

    def loss(scores: Floats) -> tuple[float, Floats]:
        return float((np.logaddexp(0, scores) - right * scores).sum()), special.expit(scores) - right

    return _minimise([verdict.evidence for verdict in verdicts], loss, prior, pull, free)


def held_out_verdicts(
    examples: Sequence[Example], folds: Sequence[int], start: Ranker, pull: float
) -> list[Verdict]:
    """Each question judged by weights that never saw its fold, as the gate will meet them."""
    verdicts: dict[int, Verdict] = {}
    for fold in set(folds):
        others = [example for example, place in zip(examples, folds, strict=True) if place != fold]
        ranker = start.model_copy(update={"weights": fit_weights(others, start.weights, pull)})
        for at, example in enumerate(examples):
            if folds[at] == fold:
                best, evidence = ranker.choose(example.features, example.results)
                verdicts[at] = Verdict(evidence, example.right[best])
    return [verdicts[at] for at in range(len(examples))]


def refine(ranker: Ranker, examples: Sequence[Example]) -> tuple[Ranker, int]:
    """A ranker that has learnt from a user's questions, and how many of them it gets right held out.

    The gate learns only which of their words are safe. Users seldom label questions that have no answer,
    so a gate that was free to move would learn to answer everything.
    """
    examples = [example for example in examples if example.features]
    if not examples:
        return ranker, 0
    folds = [at % _FOLDS for at in range(len(examples))]
    verdicts = held_out_verdicts(examples, folds, ranker, _REFINING_PULL)
    weights = fit_weights(examples, ranker.weights, _REFINING_PULL)
    gate = fit_gate(verdicts, ranker.gate, _REFINING_GATE_PULL, free=LEXICAL)
    return ranker.model_copy(update={"weights": weights, "gate": gate}), sum(v.right for v in verdicts)


def _minimise(
    rows: Sequence[Features], loss: Loss, prior: Mapping[str, float], pull: float, free: str = ""
) -> dict[str, float]:
    columns: dict[str, int] = {}
    places = [columns.setdefault(name, len(columns)) for row in rows for name in row]
    values = np.array([value for row in rows for value in row.values()], dtype=np.float64)
    matrix = sparse.csr_array((values, places, offsets_of([len(row) for row in rows])))
    matrix.eliminate_zeros()
    start = np.array([prior.get(name, 0.0) for name in columns])
    movable = np.array([name.startswith(free) for name in columns])

    def objective(change: Floats) -> tuple[float, Floats]:
        value, gradient = loss(matrix @ (start + change))
        return value + pull / 2 * float(change @ change), (gradient @ matrix + pull * change) * movable

    options = {"maxiter": _ITERATIONS}
    change = optimize.minimize(
        objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options
    ).x
    fitted = dict(prior) | dict(zip(columns, (start + change).tolist(), strict=True))
    return {
        name: round(weight, 3) for name, weight in sorted(fitted.items()) if abs(weight) >= _SMALLEST_WEIGHT
    }
