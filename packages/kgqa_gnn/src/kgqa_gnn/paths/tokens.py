"""Token states from a frozen language model, computed once for each distinct text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from evigraph_common.cache import ContentCache
from evigraph_common.encoders import load_transformer
from evigraph_common.encoders.runtime import model_identity
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import Floats, Ints, offsets_of, ranges

MOST_TOKENS = 128

_TOKENS_PER_BATCH = 1024


@dataclass(frozen=True)
class Tokens:
    """A value for each token of many texts, packed. Equal texts share their rows."""

    values: Tensor  # [tokens, ...]
    starts: Ints  # [texts]
    counts: Ints  # [texts]

    def padded(self, texts: Ints, device: torch.device) -> tuple[Tensor, Tensor]:
        """The values `[len(texts), longest, ...]` and the mask of real tokens. Padding repeats a token."""
        counts = self.counts[texts, None]
        positions = np.arange(counts.max())
        rows = torch.from_numpy(self.starts[texts, None] + np.minimum(positions, counts - 1))
        return self.values[rows].to(device), torch.from_numpy(positions < counts).to(device)

    def means(self) -> Tensor:
        rows = torch.from_numpy(ranges(self.starts, self.counts))
        starts = torch.from_numpy(offsets_of(self.counts)[:-1])
        return torch.nn.functional.embedding_bag(rows, self.values, starts, mode="mean")


class TokenEncoder:
    """It runs in float32, so that a text's states do not depend on what it is batched with."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.name = name
        self._device = device

    @property
    def pretrained(self) -> tuple[Any, Any]:
        return load_transformer(self.name, "AutoModel", self._device, torch.float32)

    @property
    def width(self) -> int:
        return int(self.pretrained[1].config.hidden_size)

    def encode(self, texts: Sequence[str], *, padded_to: int | None = None, cached: bool = False) -> Tokens:
        """With `padded_to`, texts are cut or padded to that many tokens, and the model sees the padding.

        `cached` keeps the states on disk, for texts that every run needs.
        """
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        store = ContentCache("token-states", f"{model_identity(self.name)} {padded_to}") if cached else None
        stored = store.get(places) if store else {}
        width = self.width
        states = {text: np.frombuffer(raw, np.float32).reshape(-1, width) for text, raw in stored.items()}
        if new := [text for text in places if text not in states]:
            states.update(zip(new, self._encode_new(new, padded_to), strict=True))
            if store:
                store.put({text: states[text].tobytes() for text in new})
        counts = np.array([len(states[text]) for text in places], dtype=np.int64)
        values = np.concatenate([np.zeros((0, width), np.float32), *map(states.__getitem__, places)])
        chosen = np.array([places[text] for text in texts], dtype=np.int64)
        return Tokens(torch.from_numpy(values), offsets_of(counts)[chosen], counts[chosen])

    def padding_state(self, length: int) -> Tensor:
        """The mean state of a text that is all padding."""
        return torch.from_numpy(self._states([[self.pretrained[0].pad_token_id] * length])[0].mean(axis=0))

    def _encode_new(self, texts: list[str], padded_to: int | None) -> list[Floats]:
        tokenizer, _ = self.pretrained
        ids = tokenizer(texts, truncation=True, max_length=padded_to or MOST_TOKENS)["input_ids"]
        padded = [row + [tokenizer.pad_token_id] * ((padded_to or 0) - len(row)) for row in ids]
        return [states[: len(row)] for states, row in zip(self._states(padded), ids, strict=True)]

    @torch.inference_mode()
    def _states(self, ids: list[list[int]]) -> list[Floats]:
        _, model = self.pretrained
        states: dict[int, Floats] = {}
        for batch in track(_batches_of_one_length(ids), "Encoding"):
            inputs = torch.tensor([ids[text] for text in batch], device=self._device)
            states.update(zip(batch, model(input_ids=inputs).last_hidden_state.cpu().numpy(), strict=True))
        return [states[text] for text in range(len(ids))]


def _batches_of_one_length(ids: list[list[int]]) -> list[list[int]]:
    batches = []
    by_length = sorted(range(len(ids)), key=lambda text: len(ids[text]))
    for length, group in groupby(by_length, key=lambda text: len(ids[text])):
        texts, size = list(group), max(_TOKENS_PER_BATCH // length, 1)
        batches += [texts[start : start + size] for start in range(0, len(texts), size)]
    return batches
