"""Sentence embeddings."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evigraph_common.cache import ContentCache
from evigraph_common.encoders.runtime import (
    SENTENCE_MODEL,
    check_vocabulary,
    choose_device,
    compute_once,
    fast_dtype,
    load_pretrained,
    model_identity,
)

if TYPE_CHECKING:
    import torch

_BATCH_SIZE = 32


@cache
def _load(name: str, device: "torch.device") -> Any:
    from sentence_transformers import SentenceTransformer

    precision = {"dtype": fast_dtype(device)}
    model = load_pretrained(SentenceTransformer, name, device=str(device), model_kwargs=precision)
    check_vocabulary(model.tokenizer, name)
    return model


class SentenceEncoder:
    """Unit-length vectors from a sentence-transformers model, which loads when it is first needed.

    With bfloat16 a vector's last digits depend on its batch. Pass `cached=False` where a call's result must
    follow from that call's texts alone.

    Args:
        name: The model's hub name or folder.
        device: Where it runs; by default the best device present.
        cached: Whether vectors are kept on disk.
    """

    def __init__(self, name: str = SENTENCE_MODEL, device: str | None = None, *, cached: bool = True) -> None:
        self.name = name
        self._device = device
        self._cache = ContentCache("embeddings", model_identity(name)) if cached else None

    @property
    def dimension(self) -> int:
        """The length of one vector."""
        return int(self.encode([""]).shape[1])

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """An array of shape `[len(texts), dimension]`."""
        if not len(texts):
            return np.zeros((0, self.dimension), dtype=np.float32)
        return compute_once(texts, self._compute, self._cache, "Embedding")

    def _compute(self, texts: list[str]) -> NDArray[np.float32]:
        model = _load(self.name, choose_device(self._device))
        vectors = model.encode(texts, batch_size=_BATCH_SIZE, convert_to_tensor=True, show_progress_bar=False)
        rows: NDArray[np.float32] = vectors.float().cpu().numpy()
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows
