"""Questions and relations as tokens for ReaRev's reader."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch

from kgqa_gnn.data.wording import Wording
from kgqa_gnn.paths.tokens import TokenEncoder, Tokens
from kgqa_gnn.rearev.readers import WordEncoder

_SELF_LOOP = Wording("itself", "itself")
_MARKS = 2  # [CLS] and [SEP]


class Texts(Protocol):
    def questions(self, texts: Sequence[str], most_words: int) -> Tokens:
        """`most_words` is the length of the longest question of the split."""

    def relations(self, wordings: Sequence[Wording]) -> Tokens:
        """Each relation's forward and backward text in turn, and the self-loop's after the last."""


def relation_texts(wordings: Sequence[Wording]) -> list[str]:
    """A relation with no backward wording of its own is read backward with its words reversed."""
    return [
        " ".join(words)
        for w in wordings
        for words in (w.words, w.words[::-1] if w.backward == w.forward else [w.backward])
    ]


class PlainTexts:
    """A text's tokens depend on that text alone."""

    def __init__(self, encoder: TokenEncoder | WordEncoder) -> None:
        self._encoder = encoder

    def questions(self, texts: Sequence[str], most_words: int) -> Tokens:
        return self._encoder.encode(texts)

    def relations(self, wordings: Sequence[Wording]) -> Tokens:
        texts = relation_texts([*wordings, _SELF_LOOP])
        if isinstance(self._encoder, TokenEncoder):
            return self._encoder.encode(texts, cached=True)
        return self._encoder.encode(texts)


class PaddedTexts:
    """As GNN-RAG's checkpoints were trained: the transformer sees padding, whose length counts words."""

    def __init__(self, encoder: TokenEncoder) -> None:
        self._encoder = encoder

    def questions(self, texts: Sequence[str], most_words: int) -> Tokens:
        return self._encoder.encode(texts, padded_to=most_words + _MARKS)

    def relations(self, wordings: Sequence[Wording]) -> Tokens:
        length = max([_MARKS, *(len(wording.words) for wording in wordings)])
        tokens = self._encoder.encode(relation_texts(wordings), padded_to=length, cached=True)
        # The self-loop's text is all padding and is pooled evenly, so one mean state stands for it.
        return Tokens(
            torch.cat([tokens.values, self._encoder.padding_state(length)[None]]),
            np.append(tokens.starts, [len(tokens.values)] * 2),
            np.append(tokens.counts, [1, 1]),
        )
