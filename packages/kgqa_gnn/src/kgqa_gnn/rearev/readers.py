"""Two ways to read a text: over a frozen transformer's states, or with an LSTM over words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgqa_gnn.data.arrays import Ints, offsets_of
from kgqa_gnn.paths.tokens import MOST_TOKENS, Tokens

MASKED = -1e9

_ROWS_AT_ONCE = 512
_WORD = re.compile(r"'s|\w+(?:-\w+)*")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())[:MOST_TOKENS]


class WordEncoder:
    """Texts as word ids. An unknown word, or an empty text, takes the id after the last."""

    def __init__(self, words: Sequence[str]) -> None:
        self._ids = {word: at for at, word in enumerate(words)}
        self._unknown = len(words)

    def encode(self, texts: Sequence[str]) -> Tokens:
        ids = [[self._ids.get(word, self._unknown) for word in words_of(text) or [""]] for text in texts]
        counts = np.array([len(row) for row in ids], dtype=np.int64)
        return Tokens(torch.tensor([word for row in ids for word in row]), offsets_of(counts)[:-1], counts)


class _RowProducts(torch.autograd.Function):
    """`frozen[rows] @ vector`, without ever holding all those rows."""

    @staticmethod
    def forward(ctx: Any, frozen: Tensor, rows: Tensor, vector: Tensor) -> Tensor:
        ctx.save_for_backward(frozen, rows)
        parts = rows.flatten().split(_ROWS_AT_ONCE)
        return torch.cat([frozen.index_select(0, part) @ vector for part in parts]).view(rows.shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        frozen, rows = ctx.saved_tensors
        weights = gradient.reshape(1, -1)
        return (
            None,
            None,
            functional.embedding_bag(rows.view(1, -1), frozen, mode="sum", per_sample_weights=weights)[0],
        )


class TransformerReader(nn.Module):
    def __init__(self, width: int, dim: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, dim)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """A vector a token `[texts, tokens, dim]`, and one a text, from `[CLS]`."""
        tokens = self.project(states)
        return tokens, tokens[:, 0]

    def pool(self, tokens: Tokens, texts: Ints, attention: nn.Linear) -> Tensor:
        """`[texts, dim]`: each text's vectors, weighted by `attention`.

        The projection is linear, so it can follow the pooling, and act once a text and not once a token.
        """
        states = tokens.values
        positions = replace(tokens, values=torch.arange(len(states)))
        rows, mask = positions.padded(texts, states.device)
        scores = _RowProducts.apply(states, rows, attention.weight[0] @ self.project.weight)
        weights = scores.masked_fill(~mask, MASKED).softmax(dim=1)
        pooled: Tensor = self.project(
            functional.embedding_bag(rows, states, mode="sum", per_sample_weights=weights)
        )
        return pooled


class LstmReader(nn.Module):
    def __init__(self, words: int, width: int, dim: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(words + 1, width, padding_idx=words)
        self.drop = nn.Dropout(dropout)
        self.lstm = nn.LSTM(width, dim, batch_first=True)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """A vector a word `[texts, words, dim]`, and one a text, from its last word."""
        states, _ = self.lstm(self.drop(self.words(ids)))
        return states, states[torch.arange(len(ids)), mask.sum(dim=1) - 1]

    def pool(self, tokens: Tokens, texts: Ints, attention: nn.Linear) -> Tensor:
        """`[texts, dim]`: each text's vectors, weighted by `attention`."""
        ids, mask = tokens.padded(texts, tokens.values.device)
        states, _ = self(ids, mask)
        return attend(attention(states), states, mask)


Reader = TransformerReader | LstmReader


def attend(scores: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    """`[texts, dim]` from scores `[texts, tokens, 1]` and vectors `[texts, tokens, dim]`."""
    weights = functional.softmax(scores.masked_fill(~mask[..., None], MASKED), dim=1)
    return (weights * tokens).sum(dim=1)
