"""Cross-encoders, which read two texts together: for relevance, and for entailment."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evigraph_common.cache import ContentCache
from evigraph_common.encoders.batching import Arrays, run_batches
from evigraph_common.encoders.hub import ENTAILMENT_MODEL, RERANKER_MODEL, model_cache, model_identity
from evigraph_common.encoders.runtime import (
    TOKENIZING,
    choose_device,
    compute_once,
    fast_dtype,
    length_batches,
    load_transformer,
    padded_batch,
)
from evigraph_common.errors import InputError

Pairs = Sequence[tuple[str, str]]

_TOKENS_PER_BATCH = 1536


class PairScorer:
    """A sequence classifier over pairs of texts, which loads when it is first needed.

    A score's last digits depend on its batch. Pass `cached=False` where a call's result must follow from
    that call's pairs alone.

    Args:
        name: The model's hub name or folder.
        device: Where it runs; by default the best device present.
        cached: Whether scores are kept on disk.
        max_tokens: The length at which a pair is cut.
    """

    CACHE = "pair-scores"
    """A subclass that overrides `forward` names a cache of its own."""

    def __init__(
        self, name: str, device: str | None = None, *, cached: bool = True, max_tokens: int = 256
    ) -> None:
        self.name = name
        self._device = device
        self._max_tokens = max_tokens
        self._cached = cached

    @cached_property
    def _identity(self) -> str:
        return f"{model_identity(self.name)}:{self._max_tokens}"

    @cached_property
    def _cache(self) -> ContentCache | None:
        return model_cache(self.CACHE, self.name, f":{self._max_tokens}") if self._cached else None

    def _load(self) -> tuple[Any, Any]:
        device = choose_device(self._device)
        return load_transformer(self.name, "AutoModelForSequenceClassification", device, fast_dtype(device))

    def logits(self, pairs: Pairs) -> NDArray[np.float32]:
        """An array of shape `[len(pairs), classes]`."""
        if not len(pairs):
            return np.zeros((0, self._load()[1].config.num_labels), dtype=np.float32)
        return compute_once([json.dumps(pair) for pair in pairs], self._compute, self._cache, "Scoring pairs")

    def _compute(self, keys: list[str]) -> NDArray[np.float32]:
        import torch

        from evigraph_common.encoders.streamlining import streamlined

        tokenizer, model = self._load()
        if self._cache is None:
            model = streamlined(model)
        firsts, seconds = zip(*map(json.loads, keys), strict=True)
        with TOKENIZING:
            encoded = tokenizer(list(firsts), list(seconds), truncation=True, max_length=self._max_tokens)
        lengths = [len(ids) for ids in encoded["input_ids"]]

        def run(rows: list[int]) -> Arrays:
            inputs = padded_batch(tokenizer, encoded, rows, model.device)
            with torch.inference_mode():
                return {"logits": self.forward(tokenizer, model, inputs).cpu().numpy()}

        if self._cache is None:
            results = list(run_batches(f"{self.CACHE} {self._identity}", model, keys, lengths, run))
        else:
            results = [(rows, run(rows)) for rows in length_batches(lengths, _TOKENS_PER_BATCH)]
        logits = np.concatenate([arrays["logits"] for _, arrays in results])
        in_order: NDArray[np.float32] = logits[np.argsort(np.concatenate([rows for rows, _ in results]))]
        return in_order

    def forward(self, tokenizer: Any, model: Any, inputs: dict[str, Any]) -> Any:
        """A float32 tensor with a row for each pair of one padded batch."""
        return model(**inputs).logits.float()


class Reranker(PairScorer):
    """A model of how well a passage answers a query. It takes `PairScorer`'s arguments."""

    def __init__(self, name: str = RERANKER_MODEL, device: str | None = None, **options: Any) -> None:
        super().__init__(name, device, **options)

    def score(self, pairs: Pairs) -> NDArray[np.float32]:
        """The relevance logit of each `(query, passage)`."""
        return self.logits(pairs)[:, -1]


class Entailment(PairScorer):
    """A model of whether one text follows from another. It takes `PairScorer`'s arguments."""

    CLASSES = ("entailment", "neutral", "contradiction")

    def __init__(self, name: str = ENTAILMENT_MODEL, device: str | None = None, **options: Any) -> None:
        super().__init__(name, device, **options)

    def probabilities(self, pairs: Pairs) -> NDArray[np.float32]:
        """For each `(premise, hypothesis)`, the probability of each of `CLASSES`, in that order."""
        column = {label.lower(): index for index, label in self._load()[1].config.id2label.items()}
        if not set(self.CLASSES) <= set(column):
            raise InputError(f"the model {self.name!r} lacks the classes {', '.join(self.CLASSES)}")
        logits = self.logits(pairs)[:, [column[label] for label in self.CLASSES]]
        weights: NDArray[np.float32] = np.exp(logits - logits.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        return weights
