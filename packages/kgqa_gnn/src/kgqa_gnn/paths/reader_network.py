"""The network that gives each hop of a question a distribution over all steps."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

from evigraph_common.encoders import fast_dtype, load_transformer
from evigraph_common.progress import track

_MOST_TOKENS = 128
_TOKENS_PER_BATCH = 2048
_SIMILARITY_SCALE = 10.0
_CHANNEL_DROPOUT = 0.25
_TOKEN_DROPOUT = 0.03


def batches_of_one_length(order: Sequence[int], lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    for _, group in groupby(sorted(order, key=lengths.__getitem__), key=lengths.__getitem__):
        members = list(group)
        yield from (members[start : start + size] for start in range(0, len(members), size))


@torch.no_grad()
def token_states(encoder: str, texts: Sequence[str], device: torch.device) -> list[Tensor]:
    """`[tokens, 2, width]` for each text: the encoder's middle layer for syntax, its last for sense."""
    tokenizer, model = load_transformer(encoder, "AutoModel", device, fast_dtype(device))
    ids = tokenizer(list(texts), truncation=True, max_length=_MOST_TOKENS)["input_ids"]
    lengths = [len(row) for row in ids]
    size = _TOKENS_PER_BATCH * len(ids) // sum(lengths)
    states: dict[int, Tensor] = {}
    for batch in track(list(batches_of_one_length(range(len(ids)), lengths, size)), "Encoding"):
        inputs = torch.tensor([ids[at] for at in batch], device=device)
        layers = model(input_ids=inputs, output_hidden_states=True).hidden_states
        both = torch.stack([layers[len(layers) // 2], layers[-1]], dim=2)
        states.update(zip(batch, both.to("cpu", torch.bfloat16), strict=True))
    return [states[at] for at in range(len(ids))]


class ReaderNetwork(nn.Module):
    """Each hop, counted from the topic, attends to its own words and matches them to the relations' texts.

    Relations enter only as text, so the same weights can go on to learn other relations.
    """

    def __init__(self, width: int, dim: int, hops: int) -> None:
        super().__init__()
        self.project = nn.Linear(2 * width, dim)
        self.reader = nn.LSTM(dim, dim // 2, num_layers=2, batch_first=True, bidirectional=True)
        self.attend = nn.Linear(dim, hops)
        self.length = nn.Linear(dim, hops + 1)
        self.hop = nn.Linear(2 * dim, dim)
        self.step = nn.Sequential(nn.Linear(width, dim), nn.GELU(), nn.Linear(dim, 2 * dim))
        self.direction = nn.Linear(dim, 2)

    def forward(self, tokens: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the length `[B, hops + 1]`, where 0 is no path, and of the steps `[B, hops, 2 * R]`.

        `tokens` is `[B, T, 2, width]` with no padding, and `relations` is `[R, width]` with unit rows.
        Step `2 * r` follows relation `r` from head to tail, and `2 * r + 1` from tail to head.
        """
        width = relations.shape[1]
        inputs = functional.layer_norm(tokens, (width,)).flatten(2)
        inputs = functional.dropout1d(inputs.mT, _CHANNEL_DROPOUT, self.training).mT
        words = functional.dropout1d(self.project(inputs), _TOKEN_DROPOUT, self.training)
        states = self.reader(words)[0]
        attention = self.attend(states).softmax(dim=1).mT  # [B, hops, T]
        pooled = attention @ states
        steps = self.step(relations * width**0.5).view(-1, words.shape[2])
        learned = self.hop(torch.cat([pooled, attention @ words], dim=2)) @ steps.T / steps.shape[1] ** 0.5
        similar = attention @ functional.normalize(tokens[:, :, 1], dim=2) @ relations.T
        prior = _SIMILARITY_SCALE * similar[..., None] + self.direction(pooled)[:, :, None]
        return self.length(states.amax(dim=1)), learned + prior.flatten(2)
