"""Other words for a relation's words, from the encoder's own vocabulary: "wrote" for "written"."""

import re
from collections.abc import Iterable

import torch
from torch.nn import functional

from kgqa_gnn.paths.tokens import TokenEncoder

_CONTENT_WORD = re.compile(r"[a-z]{4,}")
_COMMON_WORDS = 10_000
_MOST_RELATED = 8
_LEAST_COSINE = 0.45


def related_words(words: Iterable[str], encoder: str) -> dict[str, list[str]]:
    """A word goes only to the nearest of `words`, so two relations never share one."""
    tokenizer, model = TokenEncoder(encoder, torch.device("cpu")).pretrained
    ids = tokenizer.get_vocab()
    own = sorted({word for word in words if word in ids and _CONTENT_WORD.fullmatch(word)})
    if not own:
        return {}
    common = sorted(filter(_CONTENT_WORD.fullmatch, ids), key=ids.__getitem__)[:_COMMON_WORDS]
    vectors = model.get_input_embeddings().weight[[ids[word] for word in own + common]]
    vectors = functional.normalize(vectors - vectors.mean(dim=0), dim=1)
    cosines, nearest = (vectors[len(own) :] @ vectors[: len(own)].T).max(dim=1)
    related: dict[str, list[str]] = {}
    for at in cosines.argsort(descending=True, stable=True)[: int((cosines > _LEAST_COSINE).sum())].tolist():
        related.setdefault(own[nearest[at]], []).append(common[at])
    return {word: others[:_MOST_RELATED] for word, others in related.items()}
