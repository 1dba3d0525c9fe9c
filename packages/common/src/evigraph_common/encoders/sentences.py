"""Sentence embeddings."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evigraph_common.cache import ContentCache
from evigraph_common.encoders.batching import Arrays, run_batches
from evigraph_common.encoders.hub import (
    SENTENCE_MODEL,
    exact_name,
    load_pretrained,
    model_cache,
    model_identity,
    model_revision,
    settings_folder,
)
from evigraph_common.encoders.pooling import mean_pooled_length, mean_states
from evigraph_common.encoders.runtime import (
    TOKENIZING,
    check_vocabulary,
    choose_device,
    compute_once,
    fast_dtype,
    load_transformer,
    loaded_once,
    padded_batch,
)

if TYPE_CHECKING:
    import torch


class _Loaded(NamedTuple):
    tokenizer: Any
    model: Any
    most_tokens: int | None
    """None for a `SentenceTransformer`, which tokenises for itself."""


@loaded_once
def _load(name: str, device: "torch.device") -> _Loaded:
    if most_tokens := mean_pooled_length(settings_folder(name)):
        tokenizer, model = load_transformer(name, "AutoModel", device, fast_dtype(device))
        # A tokenizer keeps the length that it last cut at, and others use this one at theirs.
        return _Loaded(copy.deepcopy(tokenizer), model, most_tokens)
    from sentence_transformers import SentenceTransformer

    precision = {"dtype": fast_dtype(device)}
    model = load_pretrained(SentenceTransformer, name, device=str(device), model_kwargs=precision)
    check_vocabulary(model.tokenizer, name)
    return _Loaded(model.tokenizer, model, None)


class SentenceEncoder:
    """Unit-length vectors from a sentence-transformers model, which loads when it is first needed.

    A vector's last digits depend on its batch. Pass `cached=False` where a call's result must follow from
    that call's texts alone.

    Args:
        name: The model's hub name or folder.
        device: Where it runs; by default the best device present.
        cached: Whether vectors are kept on disk.
        revision: A hub model's commit, in place of the one that its name stands for.
    """

    def __init__(
        self,
        name: str = SENTENCE_MODEL,
        device: str | None = None,
        *,
        cached: bool = True,
        revision: str | None = None,
    ) -> None:
        self.name = name
        self._device = device
        self._cached = cached
        self._revision = revision

    @cached_property
    def _exact_name(self) -> str:
        return exact_name(self.name, self._revision)

    @cached_property
    def _identity(self) -> str:
        return model_identity(self._exact_name)

    @cached_property
    def _cache(self) -> ContentCache | None:
        return model_cache("embeddings", self._exact_name) if self._cached else None

    @cached_property
    def revision(self) -> str:
        """The hub's commit that it runs, or a digest of a folder's weights."""
        return model_revision(self._exact_name)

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
        import torch

        from evigraph_common.encoders.streamlining import streamlined

        tokenizer, model, most_tokens = _load(self._exact_name, choose_device(self._device))
        if most_tokens and self._cache is None:
            model = streamlined(model)
        with TOKENIZING:
            encoded = tokenizer(texts, truncation=True, max_length=most_tokens or model.max_seq_length)

        def run(rows: list[int]) -> Arrays:
            if most_tokens:
                with torch.inference_mode():
                    pooled = mean_states(model, padded_batch(tokenizer, encoded, rows, model.device))
            else:
                batch = [texts[row] for row in rows]
                with TOKENIZING:
                    pooled = model.encode(
                        batch, batch_size=len(batch), convert_to_tensor=True, show_progress_bar=False
                    )
            return {"vectors": torch.nn.functional.normalize(pooled.float()).cpu().numpy()}

        vectors: dict[int, NDArray[np.float32]] = {}
        lengths = [len(ids) for ids in encoded["input_ids"]]
        for rows, arrays in run_batches(f"sentences {self._identity}", model, texts, lengths, run):
            vectors.update(zip(rows, arrays["vectors"], strict=True))
        return np.stack([vectors[row] for row in range(len(texts))])
