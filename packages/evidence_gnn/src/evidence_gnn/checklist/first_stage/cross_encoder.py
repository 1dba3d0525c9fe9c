"""The cross-encoder, for criteria that are new or rare, and a linear probe that adapts it to the labels.

The probe reads the frozen encoder's hidden states, so each pair is encoded once for all folds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from evidence_gnn.data.arrays import Bools, Floats, Ints, slices
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.platt import Platt
from evidence_gnn.weights.storage import StoredPart
from evigraph_common.encoders import PairScorer
from evigraph_common.errors import InputError
from evigraph_common.progress import track

_PAIRS_PER_STEP = 4096
_MOST_TRAINING_PAIRS = 40_000
_INVERSE_PENALTY = 2.0
_PLAIN_SHARE = 0.4


def pair_texts(dataset: Dataset, pairs: Ints) -> list[tuple[str, str]]:
    """Each pair's criterion and sentence."""
    criteria, rows = dataset.criterion[dataset.pair_query[pairs]], dataset.pair_sentence[pairs]
    return [
        (dataset.criteria[c], dataset.posts.sentences[row]) for c, row in zip(criteria, rows, strict=True)
    ]


class PairReader(PairScorer):
    CACHE = "pair-states"

    def forward(self, tokenizer: Any, model: Any, inputs: dict[str, Any]) -> torch.Tensor:
        """The logit, then the means over the criterion's and the sentence's tokens at two upper layers."""
        outputs = model(**inputs, output_hidden_states=True)
        in_criterion = (inputs["input_ids"] == tokenizer.sep_token_id).cumsum(dim=1) == 0
        sides = torch.stack([in_criterion, ~in_criterion], dim=1) * inputs["attention_mask"].unsqueeze(1)
        pooling = sides / sides.sum(dim=2, keepdim=True).clamp(1)
        depth = len(outputs.hidden_states) - 1
        states = torch.cat(
            [pooling @ outputs.hidden_states[at].float() for at in (depth * 2 // 3, depth)], dim=1
        )
        # Two half-precision numbers share each float32, which halves the cache.
        return torch.cat(
            [outputs.logits[:, -1:].float(), states.flatten(1).half().view(torch.float32)], dim=1
        )

    def read(self, dataset: Dataset, pairs: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Some of `pairs` at a time, with a row for each: the logit, then the hidden states."""
        for step in track(list(slices(len(pairs), _PAIRS_PER_STEP)), "Reading with the cross-encoder"):
            rows = self.logits(pair_texts(dataset, pairs[step]))
            yield pairs[step], np.hstack([rows[:, :1], rows[:, 1:].view(np.float16)])


@dataclass(frozen=True)
class Probe(StoredPart):
    """Linear functions of `PairReader`'s rows, one for each fold that was left out."""

    weights: Floats
    """`[columns, folds]`"""
    intercepts: Floats
    plain: Floats
    """The slope and intercept that calibrate the cross-encoder's own logit."""

    @classmethod
    def fit(cls, reader: PairReader, dataset: Dataset, pairs: Ints, folds: Ints, seed: int) -> Self:
        """`folds` gives each post's fold."""
        if len(pairs) > _MOST_TRAINING_PAIRS:
            pairs = np.sort(np.random.default_rng(seed).choice(pairs, _MOST_TRAINING_PAIRS, replace=False))
        rows = np.concatenate([rows for _, rows in reader.read(dataset, pairs)])
        mean, scale = rows.mean(axis=0), np.maximum(rows.std(axis=0), 1e-3) * np.sqrt(rows.shape[1])
        scale[0] = 1  # Leaves the logit all but free of the penalty.
        plain = Platt.fit(rows[:, 0], dataset.gold[pairs])
        rows = (rows - mean) / scale.astype(np.float32)
        gold, fold = dataset.gold[pairs], folds[dataset.post[dataset.pair_query[pairs]]]
        parts = track(range(folds.max() + 1), "Adapting the cross-encoder")
        regressions = [_regress(rows[fold != part], gold[fold != part]) for part in parts]
        weights = np.array([weight for weight, _ in regressions]) / scale
        intercepts = np.array([intercept for _, intercept in regressions]) - weights @ mean
        return cls(weights.T, intercepts, np.array([plain.slope, plain.intercept]))

    def score(self, rows: Floats, left_out: Ints | None) -> Floats:
        """Each row's logit from the function that left its fold out, or else from all of them."""
        if rows.shape[1] != len(self.weights):
            raise InputError("the cross-encoder is not the one that the model was trained with")
        logits = rows @ self.weights + self.intercepts
        return np.asarray(logits.mean(axis=1) if left_out is None else logits[np.arange(len(rows)), left_out])

    def shift_to_plain(self, logits: Floats, plain_logits: Floats, queries: Ints) -> Floats:
        """Move each query's logits together towards the plain cross-encoder's level. `queries` is sorted.

        A query's sentences share its criterion, so the probe has far fewer examples of how queries differ
        than of how sentences do, and overfits there. The ranking within a query does not change.
        """
        _, starts, query = np.unique(queries, return_index=True, return_inverse=True)
        own = np.logaddexp.reduceat(logits, starts)
        plain = np.logaddexp.reduceat(np.polyval(self.plain, plain_logits), starts)
        return np.asarray(logits + _PLAIN_SHARE * (plain - own)[query])


def _regress(rows: Floats, gold: Bools) -> tuple[Floats, float]:
    if gold.all() or not gold.any():
        return np.eye(1, rows.shape[1])[0], 0.0
    regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000).fit(rows, gold)
    return regression.coef_[0], regression.intercept_[0]
