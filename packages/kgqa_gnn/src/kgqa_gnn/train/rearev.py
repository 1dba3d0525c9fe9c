"""Training a graph network on a dataset's subgraphs."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError
from kgqa_gnn.data.arrays import Flags, Ints
from kgqa_gnn.data.dataset import Dataset, Preparation, Sample
from kgqa_gnn.data.gnn_rag import find_file, read_id_list
from kgqa_gnn.data.settings import EPS, Settings
from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.evaluate.splits import judge
from kgqa_gnn.paths.tokens import TokenEncoder
from kgqa_gnn.rearev.backbone import Shape
from kgqa_gnn.rearev.model import (
    ENTITY_VECTORS,
    RELATION_VECTORS,
    ReaRevCard,
    ReaRevModel,
    pagerank_retrieval,
)
from kgqa_gnn.rearev.packing import PackedGraphs
from kgqa_gnn.rearev.readers import words_of
from kgqa_gnn.rearev.saved import load_retriever
from kgqa_gnn.rearev.texts import relation_texts
from kgqa_gnn.train.loop import training_and_dev

logger = logging.getLogger(__name__)

_LAYERS = 3
_WORD_LIST = "vocab.txt"
_WORD_VECTORS = "word_emb.npy"
_LEARNED_WORD_WIDTH = 100


class ReaRevTask:
    """What the training loop needs for ReaRev, NSM or GraftNet."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.settings = _with_defaults(settings, dataset.preparation)
        dev = dataset.splits["dev"].samples() if "dev" in dataset.splits else []
        train, self._dev = training_and_dev(dataset.split("train").samples(), dev, settings.seed)
        torch.manual_seed(settings.seed)
        self.model = _new_model(dataset, train, self.settings)
        self.network: nn.Module = self.model.network
        self._train = [sample for sample in train if self._gold(sample).any()]
        if not self._train:
            raise InputError("no training question has an answer in its subgraph", dataset.folder)
        if idle := len(train) - len(self._train):
            message = "%d of %d training questions have no answer in their subgraph and teach nothing"
            logger.warning(message, idle, len(train))
        self._dataset = dataset
        self._inputs = self.model.vocabulary_inputs(dataset.vocabulary, dataset)
        self._train_tokens, self._dev_tokens = (
            self.model.question_tokens([(sample.text, sample.spans) for sample in part])
            for part in (self._train, self._dev)
        )

    def epoch_order(self, random: np.random.Generator) -> Ints:
        return random.permutation(len(self._train))

    def _gold(self, sample: Sample) -> Flags:
        gold = sample.is_answer
        if self.model.card.shape.mask_topics:
            gold[: sample.subgraph.topics] = False
        return gold

    def _with_facts_dropped(self, subgraph: Subgraph, random: np.random.Generator) -> Subgraph:
        if not self.settings.fact_dropout:
            return subgraph
        kept = random.random(len(subgraph.triples)) >= self.settings.fact_dropout
        return replace(subgraph, triples=subgraph.triples[kept])

    def loss(self, network: nn.Module, examples: Ints, random: np.random.Generator) -> Tensor:
        """KL from the uniform distribution over the gold answers to the last p."""
        model, inputs = self.model, self._inputs
        samples = [self._train[at] for at in examples]
        subgraphs = [self._with_facts_dropped(sample.subgraph, random) for sample in samples]
        graphs = PackedGraphs.of(subgraphs, inputs.self_loop, model.device)
        question = self._train_tokens.padded(examples, model.device)
        relations = inputs.relation_texts(graphs.relations)
        entities = model.entity_inputs(inputs, subgraphs)
        log_p = network(graphs, question, relations, model.engine, entities)[-1]
        target = np.concatenate([gold / gold.sum() for gold in map(self._gold, samples)])
        return nn.functional.kl_div(log_p, torch.from_numpy(target).to(log_p), reduction="sum") / len(samples)

    def validate(self) -> tuple[float, float]:
        model, subgraphs = self.model, [sample.subgraph for sample in self._dev]
        found = model.infer(self._inputs, self._dev_tokens, subgraphs)
        lines = list(judge(self._dataset, self._dev, found, model.topics_may_answer, EPS))
        hit, f1 = np.mean([(line.scores.hit, line.scores.f1) for line in lines], axis=0).tolist()
        return hit, (hit + f1) / 2

    def finish(self) -> None:
        """The best weights need no more work."""


def _with_defaults(settings: Settings, prepared: Preparation | None) -> Settings:
    """The published settings, but larger batches and steps on the small subgraphs that paths give."""
    if settings.model in ("nsm", "graftnet"):
        settings = _with_one_walk(settings, prepared.retrieval.hops if prepared else _LAYERS)
    if prepared and prepared.retrieval.retriever == "paths":
        settings = settings.with_defaults(
            batch_size=32, learning_rate=3e-3, learning_rate_decay=0.85, patience=4
        )
    if prepared and prepared.retrieval.hops >= 3:
        settings = settings.with_defaults(num_iter=2, num_ins=3, num_gnn=prepared.retrieval.hops)
    settings = settings.with_defaults(batch_size=8, learning_rate=5e-4, learning_rate_decay=0.99)
    return settings.with_defaults(epochs=100, patience=10, dim=50, num_iter=3, num_ins=2, num_gnn=_LAYERS)


def _with_one_walk(settings: Settings, hops: int) -> Settings:
    """NSM and GraftNet take one hop a layer, once."""
    if settings.num_iter or settings.num_ins:
        raise InputError(f"num_iter and num_ins are ReaRev's; {settings.model} takes only num_gnn, its steps")
    settings = settings.with_defaults(num_gnn=settings.hops or hops)
    return settings.with_defaults(num_iter=1, num_ins=settings.num_gnn)


def _new_model(dataset: Dataset, train: Sequence[Sample], settings: Settings) -> ReaRevModel:
    prepared, vocabulary = dataset.preparation, dataset.vocabulary
    entities = dataset.vectors(ENTITY_VECTORS, len(dataset.entities)) if settings.entity_embeddings else None
    relations = (
        dataset.vectors(RELATION_VECTORS, len(dataset.relations)) if settings.relation_embeddings else None
    )
    never_returns = prepared is not None and not any(prepared.returns)
    shape = Shape(
        dim=settings.dim,
        iterations=settings.num_iter,
        instructions=0 if settings.model == "graftnet" else settings.num_ins,
        layers=settings.num_gnn,
        dropout=settings.dropout,
        mask_topics=never_returns if settings.mask_topics is None else settings.mask_topics,
        entity_width=0 if entities is None else entities.shape[1],
        relation_width=0 if relations is None else relations.shape[1],
    )
    words = word_vectors = None
    if settings.question_encoder == "lstm":
        words, word_vectors = _words(dataset, train)
        width = _LEARNED_WORD_WIDTH if word_vectors is None else word_vectors.shape[1]
    else:
        width = TokenEncoder(settings.encoder, choose_device(settings.device)).width
    card = ReaRevCard(
        model=settings.model or "rearev",
        settings=settings,
        shape=shape,
        width=width,
        retrieval=prepared.retrieval if prepared else pagerank_retrieval(settings, shape.layers),
        relations=vocabulary.relation_ids,
        topics_may_answer=prepared is not None and prepared.returns.at_end,
        topics_as_x=prepared is not None,
        words=words,
        entities_digest=None if entities is None else vocabulary.entities_digest,
    )
    paths = load_retriever(dataset.folder, card.retrieval, settings.device)
    model = ReaRevModel(card, settings.device, settings.engine, paths)
    if relations is not None:
        _fill(model.network.get_buffer("relation_table"), relations)
    if word_vectors is not None:
        _fill(model.network.get_parameter("reader.words.weight").requires_grad_(False), word_vectors)
    return model


def _words(dataset: Dataset, train: Sequence[Sample]) -> tuple[list[str], NDArray[Any] | None]:
    """The folder's words with their vectors or, where it has none, the words to learn vectors for."""
    if listed := find_file(dataset.folder, _WORD_LIST):
        words = read_id_list(listed).names.to_list()
        has_vectors = (dataset.folder / _WORD_VECTORS).exists()
        return words, dataset.vectors(_WORD_VECTORS, len(words)) if has_vectors else None
    questions = [sample.query(None).masked() for sample in train]
    texts = ["X", *questions, *relation_texts(dataset.vocabulary.wordings)]
    return sorted({word for text in texts for word in words_of(text)}), None


def _fill(table: Tensor, vectors: NDArray[Any]) -> None:
    """The last row, for the self-loop or an unknown word, stays zero."""
    table[:-1] = torch.from_numpy(np.array(vectors[: len(table) - 1], dtype=np.float32))
