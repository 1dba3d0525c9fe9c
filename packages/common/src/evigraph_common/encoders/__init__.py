"""Pretrained models, by hub name or from a folder. Importing this loads torch only when a model runs."""

from evigraph_common.encoders.hub import ENTAILMENT_MODEL, RERANKER_MODEL, SENTENCE_MODEL, load_pretrained
from evigraph_common.encoders.pairs import Entailment, PairScorer, Reranker
from evigraph_common.encoders.runtime import (
    choose_device,
    fast_dtype,
    length_batches,
    load_transformer,
)
from evigraph_common.encoders.sentences import SentenceEncoder

__all__ = [
    "ENTAILMENT_MODEL",
    "RERANKER_MODEL",
    "SENTENCE_MODEL",
    "Entailment",
    "PairScorer",
    "Reranker",
    "SentenceEncoder",
    "choose_device",
    "fast_dtype",
    "length_batches",
    "load_pretrained",
    "load_transformer",
]
