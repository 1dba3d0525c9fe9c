"""Questions and relations as tokens for ReaRev's reader."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from kgqa_gnn.data.wording import Wording
from kgqa_gnn.paths.tokens import TokenEncoder, Tokens
from kgqa_gnn.rearev.readers import WordEncoder

_SELF_LOOP = Wording("itself", "itself")
_MARKS = 2  # [CLS] and [SEP]


def relation_texts(wordings: Sequence[Wording]) -> list[str]:
    """Each relation's forward and backward text. With no backward wording, its words are reversed."""
    texts = []
    for wording in wordings:
        backward = wording.words[::-1] if wording.backward == wording.forward else [wording.backward]
        texts += [" ".join(wording.words), " ".join(backward)]
    return texts


@dataclass(frozen=True)
class TextEncoder:
    """`sees_padding` is how GNN-RAG's checkpoints were trained: padded to a length that counts words."""

    encoder: TokenEncoder | WordEncoder
    sees_padding: bool

    def questions(self, texts: Sequence[str], most_words: int) -> Tokens:
        """`most_words` is the length of the longest question of the split."""
        if isinstance(self.encoder, WordEncoder) or not self.sees_padding:
            return self.encoder.encode(texts)
        return self.encoder.encode(texts, padded_to=most_words + _MARKS)

    def relations(self, wordings: Sequence[Wording]) -> Tokens:
        """Each relation's forward and backward text in turn, and the self-loop's after the last."""
        texts = relation_texts([*wordings, _SELF_LOOP])
        if isinstance(self.encoder, WordEncoder):
            return self.encoder.encode(texts)
        if not self.sees_padding:
            return self.encoder.encode(texts, cached=True)
        length = max([_MARKS, *(len(wording.words) for wording in wordings)])
        tokens = self.encoder.encode(texts[:-2], padded_to=length, cached=True)
        # The self-loop's text is all padding and is pooled evenly, so one mean state stands for it.
        return Tokens(
            torch.cat([tokens.values, self.encoder.padding_state(length)[None]]),
            np.append(tokens.starts, [len(tokens.values)] * 2),
            np.append(tokens.counts, [1, 1]),
        )
