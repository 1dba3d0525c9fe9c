"""Sentence vectors from a small BERT, run in numpy: importing torch takes longer than a whole answer."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evigraph_common.cache import ContentCache
from evigraph_common.encoders.runtime import compute_once, model_identity
from evigraph_common.errors import InputError, ServiceError
from evigraph_common.files import read_json
from kgqa_gnn.data.arrays import blocks

Vectors = NDArray[np.float32]

_EMBEDDINGS = ("word", "position", "token_type")
_MOST_TOKENS = 48
_TEXTS_PER_BATCH = 128
_MOST_REMEMBERED = 50_000


class PhraseEncoder:
    """Unit-length means of a BERT's last states, as sentence-transformers gives them."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._known: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str], *, cached: bool = False) -> Vectors:
        """`[texts, width]`. `cached` keeps them on disk too, for texts that every run on a KB needs."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            store = ContentCache("word-vectors", model_identity(self.name)) if cached else None
            self._known.update(zip(new, compute_once(new, self._compute, store, "Embedding"), strict=True))
        if not texts:
            return np.zeros((0, self._config["hidden_size"]), dtype=np.float32)
        return np.stack([self._known[text] for text in texts])

    def pieces(self, word: str) -> list[str]:
        found: list[str] = self._tokenizer.encode(word, add_special_tokens=False).tokens
        return found

    def _file(self, name: str) -> str:
        if Path(self.name).is_dir():
            if not (path := Path(self.name, name)).is_file():
                raise InputError(f"is no encoder's folder: it has no {name}", self.name)
            return str(path)
        from huggingface_hub import hf_hub_download

        with suppress(OSError, ValueError):
            return hf_hub_download(self.name, name, local_files_only=True)
        try:
            return hf_hub_download(self.name, name)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise ServiceError(f"the model {self.name!r} cannot be loaded or downloaded: {cause}") from error

    @cached_property
    def _config(self) -> Any:
        config = read_json(self._file("config.json"))
        if config.get("model_type") != "bert":
            raise InputError(f"programs are read with a BERT such as all-MiniLM-L6-v2, and not {self.name!r}")
        return config

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(self._file("tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        return tokenizer

    @cached_property
    def _weights(self) -> dict[str, Vectors]:
        from safetensors.numpy import load_file

        return load_file(self._file("model.safetensors"))

    def _compute(self, texts: list[str]) -> Vectors:
        ids = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)
        for at, row in enumerate(ids):
            by_length[len(row)].append(at)
        vectors = np.zeros((len(texts), self._config["hidden_size"]), dtype=np.float32)
        for alike in by_length.values():
            for batch in blocks(alike, _TEXTS_PER_BATCH):
                vectors[list(batch)] = self._states(np.array([ids[at] for at in batch])).mean(axis=1)
        return unit_length(vectors)

    def _states(self, ids: NDArray[Any]) -> Vectors:
        """From `[texts, tokens]` to `[texts, tokens, width]`."""
        from scipy.special import erf

        texts, tokens = ids.shape
        heads = self._config["num_attention_heads"]
        table = {part: self._weights[f"embeddings.{part}_embeddings.weight"] for part in _EMBEDDINGS}
        states = table["word"][ids] + table["position"][:tokens] + table["token_type"][0]
        states = self._normalise(states.reshape(texts * tokens, -1), "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            name = f"encoder.layer.{layer}"
            query, key, value = (
                self._linear(states, f"{name}.attention.self.{part}")
                .reshape(texts, tokens, heads, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
            shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
            mixed = (shares / shares.sum(axis=-1, keepdims=True) @ value).swapaxes(1, 2)
            states = self._output(mixed.reshape(states.shape), states, f"{name}.attention.output")
            inner = self._linear(states, f"{name}.intermediate.dense")
            states = self._output(inner * (1 + erf(inner / 2**0.5)) / 2, states, f"{name}.output")
        return states.reshape(texts, tokens, -1)

    def _output(self, inner: Vectors, states: Vectors, name: str) -> Vectors:
        return self._normalise(states + self._linear(inner, f"{name}.dense"), name)

    def _linear(self, states: Vectors, name: str) -> Vectors:
        return (self._weights[f"{name}.weight"] @ states.T).T + self._weights[f"{name}.bias"]

    def _normalise(self, states: Vectors, name: str) -> Vectors:
        centred = states - states.mean(axis=1, keepdims=True)
        spread = np.sqrt((centred**2).mean(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        scaled: Vectors = centred / spread * self._weights[f"{name}.LayerNorm.weight"]
        return scaled + self._weights[f"{name}.LayerNorm.bias"]


def unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@cache
def phrase_encoder(name: str) -> PhraseEncoder:
    """One for each model in a process."""
    return PhraseEncoder(name)
