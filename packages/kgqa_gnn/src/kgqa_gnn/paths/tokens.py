"""Token states from a frozen language model, computed once for each distinct text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from evigraph_common.encoders import fast_dtype, load_transformer
from evigraph_common.encoders.hub import model_cache
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import Ints, blocks, offsets_of, ranges

MOST_TOKENS = 128
QUESTIONS_PER_ENCODING = 2048

_TOKENS_PER_BATCH = 1024


class PaddedText(NamedTuple):
    """Values `[texts, longest, ...]`, and the mask of real tokens."""

    values: Tensor
    mask: Tensor


@dataclass(frozen=True)
class Tokens:
    """A value for each token of many texts, packed. Equal texts share their rows."""

    values: Tensor  # [tokens, ...]
    starts: Ints  # [texts]
    counts: Ints  # [texts]

    def padded(self, texts: Ints, device: torch.device) -> PaddedText:
        """The texts at these positions. Padding repeats a token."""
        counts = self.counts[texts, None]
        positions = np.arange(counts.max())
        rows = torch.from_numpy(self.starts[texts, None] + np.minimum(positions, counts - 1))
        return PaddedText(self.values[rows].to(device), torch.from_numpy(positions < counts).to(device))

    def means(self) -> Tensor:
        rows = torch.from_numpy(ranges(self.starts, self.counts))
        starts = torch.from_numpy(offsets_of(self.counts)[:-1])
        return torch.nn.functional.embedding_bag(rows, self.values, starts, mode="mean")


@dataclass(frozen=True)
class TokenEncoder:
    """A frozen transformer. In float32, a text's states do not depend on what it is batched with.

    With `middle_layer`, a token has the middle layer's state, for syntax, before the last one's, for sense.
    That is twice the memory, so such states are computed and kept in half precision.
    """

    name: str
    device: torch.device
    middle_layer: bool = False

    @property
    def pretrained(self) -> tuple[Any, Any]:
        """The tokenizer and the model."""
        dtype = fast_dtype(self.device) if self.middle_layer else torch.float32
        return load_transformer(self.name, "AutoModel", self.device, dtype)

    @property
    def width(self) -> int:
        return int(self.pretrained[1].config.hidden_size)

    def states(self, texts: Sequence[str], padded_to: int | None = None) -> list[Tensor]:
        """Each text's states on the CPU: `[tokens, width]`, or `[tokens, 2, width]` with the middle layer.

        With `padded_to`, texts are cut or padded to that many tokens, and the model sees the padding.
        """
        tokenizer, _ = self.pretrained
        ids = tokenizer(list(texts), truncation=True, max_length=padded_to or MOST_TOKENS)["input_ids"]
        padded = [row + [tokenizer.pad_token_id] * ((padded_to or 0) - len(row)) for row in ids]
        return [states[: len(row)] for states, row in zip(self._run(padded), ids, strict=True)]

    def encode(self, texts: Sequence[str], *, padded_to: int | None = None, cached: bool = False) -> Tokens:
        """The last layer's `states`, packed. `cached` keeps them on disk, for texts that every run needs."""
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        store = model_cache("token-states", self.name, f" {padded_to}") if cached else None
        stored = store.get(places) if store else {}
        width = self.width
        states = {text: np.frombuffer(raw, np.float32).reshape(-1, width) for text, raw in stored.items()}
        if new := [text for text in places if text not in states]:
            states.update(zip(new, map(Tensor.numpy, self.states(new, padded_to)), strict=True))
            if store:
                store.put({text: states[text].tobytes() for text in new})
        counts = np.array([len(states[text]) for text in places], dtype=np.int64)
        values = np.concatenate([np.zeros((0, width), np.float32), *(states[text] for text in places)])
        chosen = np.array([places[text] for text in texts], dtype=np.int64)
        return Tokens(torch.from_numpy(values), offsets_of(counts)[chosen], counts[chosen])

    def padding_state(self, length: int) -> Tensor:
        """The mean state of a text that is all padding."""
        (states,) = self._run([[self.pretrained[0].pad_token_id] * length])
        return states.mean(dim=0)

    @torch.no_grad()
    def _run(self, ids: list[list[int]]) -> list[Tensor]:
        _, model = self.pretrained
        states: dict[int, Tensor] = {}
        for batch in track(batches_of_one_length(ids, range(len(ids))), "Encoding"):
            inputs = torch.tensor([ids[text] for text in batch], device=self.device)
            output = model(input_ids=inputs, output_hidden_states=self.middle_layer)
            found = output.last_hidden_state
            if self.middle_layer:
                middle = output.hidden_states[len(output.hidden_states) // 2]
                found = torch.stack([middle, found], dim=2).bfloat16()
            states.update(zip(batch, found.cpu(), strict=True))
        return [states[text] for text in range(len(ids))]


def batches_of_one_length(
    texts: Sequence[Sized], order: Iterable[int], size: int | None = None
) -> list[Sequence[int]]:
    """Positions in `texts`, in batches that need no padding: of `size` texts, or else of a token budget."""
    by_length = defaultdict(list)
    for at in order:
        by_length[len(texts[at])].append(at)
    batches: list[Sequence[int]] = []
    for length in sorted(by_length):
        batches += blocks(by_length[length], size or max(_TOKENS_PER_BATCH // length, 1))
    return batches
