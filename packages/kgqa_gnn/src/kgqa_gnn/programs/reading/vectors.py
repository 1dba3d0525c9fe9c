"""Vectors of words and short phrases."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evigraph_common.encoders import choose_device, length_batches, load_transformer
from evigraph_common.encoders.hub import model_cache
from evigraph_common.encoders.pooling import mean_states
from evigraph_common.encoders.runtime import compute_once, padded_batch

Vectors = NDArray[np.float32]

_MOST_TOKENS = 48
_TOKENS_PER_BATCH = 1024
_MOST_REMEMBERED = 50_000


class PhraseEncoder:
    """Unit-length means of a transformer's last states.

    Unlike `SentenceEncoder` it keeps to float32, so that no answer depends on the processor or on a batch.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._known: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str], *, cached: bool = False) -> Vectors:
        """`[texts, width]`. `cached` keeps them on disk too, for texts that every run on a KB needs."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            store = model_cache("word-vectors", self.name) if cached else None
            self._known.update(zip(new, compute_once(new, self._compute, store, "Embedding"), strict=True))
        if not texts:
            return np.zeros((0, self._load()[1].config.hidden_size), dtype=np.float32)
        return np.stack([self._known[text] for text in texts])

    def pieces(self, word: str) -> list[str]:
        found: list[str] = self._load()[0].tokenize(word)
        return found

    def _load(self) -> tuple[Any, Any]:
        import torch

        return load_transformer(self.name, "AutoModel", choose_device("cpu"), torch.float32)

    def _compute(self, texts: list[str]) -> Vectors:
        import torch

        tokenizer, model = self._load()
        ids = tokenizer(texts, truncation=True, max_length=_MOST_TOKENS)["input_ids"]
        means = np.zeros((len(texts), model.config.hidden_size), dtype=np.float32)
        for rows in length_batches(list(map(len, ids)), _TOKENS_PER_BATCH):
            batch = padded_batch(tokenizer, {"input_ids": ids}, rows, model.device)
            with torch.inference_mode():
                means[rows] = mean_states(model, batch).numpy()
        return unit_length(means)


def unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@cache
def phrase_encoder(name: str) -> PhraseEncoder:
    """One for each model in a process."""
    return PhraseEncoder(name)
