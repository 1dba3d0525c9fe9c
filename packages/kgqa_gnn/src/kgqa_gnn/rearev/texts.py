"""Questions and relations as tokens for a graph network's reader."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from evigraph_common.errors import preview
from kgqa_gnn.data.kb import KbVocabulary
from kgqa_gnn.data.wording import Wording
from kgqa_gnn.paths.tokens import TokenEncoder, Tokens
from kgqa_gnn.rearev.readers import WordEncoder

logger = logging.getLogger(__name__)

_SELF_LOOP = Wording("itself", "itself")
_MARKS = 2  # [CLS] and [SEP]


def relation_texts(wordings: Sequence[Wording]) -> list[str]:
    """Each relation's forward and backward text. With no backward wording, its words are reversed."""
    texts = []
    for wording in wordings:
        backward = wording.words[::-1] if wording.backward == wording.forward else [wording.backward]
        texts += [" ".join(wording.words), " ".join(backward)]
    return texts


def warn_of_undotted(relations: Sequence[str]) -> None:
    if undotted := [name for name in relations if "." not in name]:
        logger.warning(
            'As in GNN-RAG, this model reads a relation name without a dot as "UNK", so it cannot tell these'
            " apart: %s",
            preview(undotted),
        )


def _dotted_words(relation: str) -> list[str]:
    """The last two dotted fields, split at underscores and nowhere else."""
    fields = relation.split(".")
    return "_".join(fields[-2:]).split("_") if len(fields) > 1 else ["UNK"]


@dataclass(frozen=True)
class TextEncoder:
    """GNN-RAG's checkpoints were trained with both of the flags.

    With `sees_padding`, texts are padded to a length that counts words. With `dotted_relations`, a relation's
    words come from the dotted fields of its id, and not from its wording.
    """

    encoder: TokenEncoder | WordEncoder
    sees_padding: bool
    dotted_relations: bool = False

    def questions(self, texts: Sequence[str], most_words: int) -> Tokens:
        """`most_words` is the length of the longest question of the split."""
        if isinstance(self.encoder, WordEncoder) or not self.sees_padding:
            return self.encoder.encode(texts)
        return self.encoder.encode(texts, padded_to=most_words + _MARKS)

    def relations(self, vocabulary: KbVocabulary) -> Tokens:
        """Each relation's forward and backward text in turn, and the self-loop's after the last."""
        if self.dotted_relations:
            warn_of_undotted(vocabulary.relation_ids)
            words = [_dotted_words(relation) for relation in vocabulary.relation_ids]
            texts = [" ".join(own[::order]) for own in words for order in (1, -1)]
        else:
            words = [wording.words for wording in vocabulary.wordings]
            texts = relation_texts(vocabulary.wordings)
        texts += relation_texts([_SELF_LOOP])
        if isinstance(self.encoder, WordEncoder):
            return self.encoder.encode(texts)
        if not self.sees_padding:
            return self.encoder.encode(texts, cached=True)
        length = max([_MARKS, *map(len, words)])
        tokens = self.encoder.encode(texts[:-2], padded_to=length, cached=True)
        # The self-loop's text is all padding and is pooled evenly, so one mean state stands for it.
        return Tokens(
            torch.cat([tokens.values, self.encoder.padding_state(length)[None]]),
            np.append(tokens.starts, [len(tokens.values)] * 2),
            np.append(tokens.counts, [1, 1]),
        )
