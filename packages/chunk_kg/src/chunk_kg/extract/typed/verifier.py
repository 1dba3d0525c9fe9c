"""The entailment model with our adapter added in, and the confidence that follows from its verdict."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from chunk_kg.extract.trained import load_part, part_for, weights_digest
from chunk_kg.extract.typed.candidates import Candidate
from chunk_kg.extract.typed.premises import as_pair
from evigraph_common.encoders import Entailment
from evigraph_common.encoders.runtime import loaded_once

MOST_TOKENS = 96

# The adapted model's log-odds level off a little above this.
_SUREST_VERDICT = 3.5


class FactVerifier(Entailment):
    def __init__(self, model: str, device: str | None) -> None:
        # Uncached, so that a document's facts follow from it alone.
        super().__init__(model, device, cached=False, max_tokens=MOST_TOKENS)
        self._plain = Entailment(model, device, cached=False, max_tokens=MOST_TOKENS)

    @cached_property
    def _identity(self) -> str:
        return f"{self._plain._identity} with {weights_digest()}"

    def _load(self) -> tuple[Any, Any]:
        tokenizer, model = super()._load()
        return tokenizer, _adapted(model)

    def log_odds(self, candidates: Sequence[Candidate]) -> NDArray[np.float32]:
        """The adapter learned from triggers. For an LLM's fact without one, the plain model has a vote."""
        odds = _log_odds(self, candidates)
        if rows := [row for row, each in enumerate(candidates) if each.trigger not in each.reading.triggers]:
            odds[rows] = (odds[rows] + _log_odds(self._plain, [candidates[row] for row in rows])) / 2
        return odds

    def scores(self, candidates: Sequence[Candidate], priors: Sequence[float]) -> NDArray[np.float64]:
        """What a confidence rests on. The model sees only stand-ins, so the names' fit is a third score."""
        fits = np.log([candidate.fit for candidate in candidates])
        return np.column_stack([self.log_odds(candidates), priors, fits])

    def confidences(self, candidates: Sequence[Candidate], priors: Sequence[float]) -> list[float]:
        """`priors` are the shortlist's log-odds."""
        if not candidates:
            return []
        return [round(p, 3) for p in _calibrated(self.scores(candidates, priors)).tolist()]


def best_confidence(candidate: Candidate, prior: float) -> float:
    """The confidence that a candidate would get if the model were sure of it. It runs no model."""
    return float(_calibrated(np.array([[_SUREST_VERDICT, prior, np.log(candidate.fit)]]))[0])


def _calibrated(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    calibration = load_part("calibration")
    return np.asarray(expit(scores @ calibration["weights"] + calibration["bias"]))


def _log_odds(model: Entailment, candidates: Sequence[Candidate]) -> NDArray[np.float32]:
    scores = model.probabilities(list(map(as_pair, candidates)))
    return np.asarray(np.log(scores[:, 0] + 1e-9) - np.log(scores[:, 1:].sum(axis=1) + 1e-9))


def shorten_positions(model: Any) -> None:
    """DeBERTa scores each token against 512 distances. A short pair has few, and gets the same scores."""
    encoder = model.base_model.encoder
    middle = encoder.rel_embeddings.weight.shape[0] // 2
    encoder.rel_embeddings.weight.data = encoder.rel_embeddings.weight[
        middle - MOST_TOKENS : middle + MOST_TOKENS
    ]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = MOST_TOKENS


@loaded_once
def _adapted(model: Any) -> Any:
    """A copy, since signals and causes are put to the model as it was. The two share their vocabulary."""
    import torch

    if (adapter := part_for("adapter", model)) is None:
        return model
    vocabulary = model.get_input_embeddings()
    adapted = copy.deepcopy(model, {id(vocabulary): vocabulary})
    for name in adapter:
        if name.endswith(".down"):
            layer = name.removesuffix(".down")
            weight = adapted.get_submodule(layer).weight
            weight += torch.tensor(adapter[f"{layer}.up"] @ adapter[name]).to(weight)
    shorten_positions(adapted)
    return adapted
