"""A graph network with all that it needs to read questions, relations and subgraphs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from evigraph_common import limits
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError, preview
from evigraph_common.schemas import Schema
from kgqa_gnn.data.arrays import Floats, offsets_of
from kgqa_gnn.data.candidates import kept_candidates
from kgqa_gnn.data.dataset import Dataset, Retrieval, Split
from kgqa_gnn.data.kb import KbVocabulary, KnowledgeBase
from kgqa_gnn.data.queries import Query, Span, mask_topics
from kgqa_gnn.data.settings import EPS, EngineName, NetworkName, Settings
from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.paths.model import PathModel
from kgqa_gnn.paths.retriever import Retrieved, Retriever
from kgqa_gnn.paths.tokens import QUESTIONS_PER_ENCODING, PaddedText, TokenEncoder, Tokens
from kgqa_gnn.rearev.backbone import GraphNetwork, RelationTexts, Shape
from kgqa_gnn.rearev.engines import EngineFactory, engine_named
from kgqa_gnn.rearev.folded import FoldedReaRev
from kgqa_gnn.rearev.graftnet import GraftNet
from kgqa_gnn.rearev.network import ReaRev
from kgqa_gnn.rearev.nsm import Nsm
from kgqa_gnn.rearev.packing import PackedGraphs
from kgqa_gnn.rearev.readers import LstmReader, Reader, TransformerReader, WordEncoder
from kgqa_gnn.rearev.texts import TextEncoder
from kgqa_gnn.retrieve.outcome import Distribution, Outcome
from kgqa_gnn.retrieve.routes import Hop, routes_from_topics

ENTITY_VECTORS = "entity_emb_100d.npy"
RELATION_VECTORS = "relation_emb_100d.npy"

_NETWORKS: dict[NetworkName, type[GraphNetwork]] = {"rearev": ReaRev, "nsm": Nsm, "graftnet": GraftNet}
_NODES_PER_BATCH = 32_000  # Enough to spread the cost of each call of torch, in a few MiB of node states.
_RELATIONS_PER_READING = 512
_PUBLISHED_SUBGRAPH_ENTITIES = 2_000

# Gives probabilities `[nodes]` after each layer. The last argument holds the nodes' embeddings by id.
Predictor = Callable[[PackedGraphs, PaddedText, EngineFactory, Tensor | None], list[Tensor]]


class ReaRevCard(Schema):
    """All that a graph network's model holds beside its weights."""

    model: NetworkName = "rearev"
    settings: Settings
    shape: Shape
    width: int  # Of the transformer's states, or of the LSTM's word vectors.
    retrieval: Retrieval
    relations: list[str]
    topics_may_answer: bool = False
    topics_as_x: bool = False
    sees_padding: bool = False
    dotted_relations: bool = False
    words: list[str] | None = None
    entities_digest: str | None = None


def pagerank_retrieval(settings: Settings, layers: int) -> Retrieval:
    """For a model from GNN-RAG's folders, which say nothing of how to cut subgraphs from a KB."""
    return Retrieval(
        retriever="pagerank",
        hops=settings.hops or min(layers, limits.KGQA_HOPS),
        entities=settings.subgraph_entities or _PUBLISHED_SUBGRAPH_ENTITIES,
    )


@dataclass(frozen=True)
class VocabularyInputs:
    """What is the same for all questions over one vocabulary. The self-loop is the last relation."""

    relation_tokens: Tokens
    relation_embeddings: Tensor | None
    entity_embeddings: NDArray[np.floating] | None

    @property
    def self_loop(self) -> int:
        return len(self.relation_tokens.counts) // 2 - 1

    def relation_texts(self, relations: Tensor) -> RelationTexts:
        """What a network reads the relations with these ids from."""
        ids, embeddings = relations.numpy(), self.relation_embeddings
        texts = np.concatenate([2 * ids, 2 * ids + 1])
        return RelationTexts(
            self.relation_tokens, texts, None if embeddings is None else embeddings[relations]
        )


class ReaRevModel:
    """ReaRev, NSM or GraftNet with its text encoder, engine and retriever."""

    def __init__(
        self,
        card: ReaRevCard,
        device: str | None = None,
        engine: EngineName = "torch",
        paths: PathModel | None = None,
        own_encoder: Path | None = None,
    ) -> None:
        """`paths` is the retriever's model. `own_encoder` holds a tuned copy of the card's transformer."""
        self.card = card
        self.device = choose_device(device)
        self.engine = engine_named(engine)
        self.retriever = Retriever(card.retrieval, paths)
        self.most_topics = paths.most_topics if paths else 1
        self.topics_may_answer = card.topics_may_answer
        self.own_encoder = TokenEncoder(str(own_encoder), self.device) if own_encoder else None
        shape = card.shape
        reader: Reader
        if card.words is None:
            transformer = self.own_encoder or TokenEncoder(card.settings.encoder, self.device)
            self._texts = TextEncoder(transformer, card.sees_padding, card.dotted_relations)
            reader = TransformerReader(card.width, shape.dim)
        else:
            self._texts = TextEncoder(WordEncoder(card.words), sees_padding=False)
            reader = LstmReader(len(card.words), card.width, shape.dim, shape.dropout)
        self.network = _NETWORKS[card.model](reader, shape)
        if shape.relation_width:
            table = torch.zeros(len(card.relations) + 1, shape.relation_width)
            self.network.register_buffer("relation_table", table)
        self.network.to(self.device)
        self._last_read: tuple[KbVocabulary, Tokens] | None = None

    def vocabulary_inputs(self, vocabulary: KbVocabulary, dataset: Dataset | None = None) -> VocabularyInputs:
        relations = entities = None
        if self.card.shape.relation_width:
            rows = {relation: row for row, relation in enumerate(self.card.relations)}
            if new := [relation for relation in vocabulary.relation_ids if relation not in rows]:
                cause = (
                    f"the model was trained with embeddings by relation id, and has none for {preview(new)}"
                )
                raise InputError(cause)
            chosen = [*(rows[relation] for relation in vocabulary.relation_ids), len(self.card.relations)]
            relations = self.network.get_buffer("relation_table")[chosen]
        if self.card.shape.entity_width:
            if dataset is None or vocabulary.entities_digest != self.card.entities_digest:
                raise InputError(
                    "the model was trained with embeddings by entity id, so it runs only on a dataset"
                    " with the same entities.txt"
                )
            entities = dataset.vectors(ENTITY_VECTORS, len(vocabulary.entities))
        return VocabularyInputs(self._relation_tokens(vocabulary), relations, entities)

    def _relation_tokens(self, vocabulary: KbVocabulary) -> Tokens:
        """Those of the last vocabulary are kept, since questions come many to a KB."""
        if self._last_read is None or self._last_read[0] is not vocabulary:
            tokens = self._texts.relations(vocabulary)
            self._last_read = vocabulary, replace(tokens, values=tokens.values.to(self.device))
        return self._last_read[1]

    def question_tokens(self, questions: Sequence[tuple[str, Sequence[Span]]], most_words: int = 0) -> Tokens:
        texts = [mask_topics(text, spans) if self.card.topics_as_x else text for text, spans in questions]
        return self._texts.questions(texts, most_words or _most_words(texts))

    def entity_inputs(self, inputs: VocabularyInputs, subgraphs: Sequence[Subgraph]) -> Tensor | None:
        if inputs.entity_embeddings is None:
            return None
        vectors = inputs.entity_embeddings[np.concatenate([subgraph.nodes for subgraph in subgraphs])]
        return torch.from_numpy(np.asarray(vectors, dtype=np.float32)).to(self.device)

    @torch.no_grad()
    def predictor(self, inputs: VocabularyInputs) -> Predictor:
        """The network as it infers under its present weights, with all relations read once."""
        network = self.network.eval()
        parts = torch.arange(inputs.self_loop + 1).split(_RELATIONS_PER_READING)
        vectors = torch.cat([network.read_relations(inputs.relation_texts(part)) for part in parts], dim=1)
        folded = FoldedReaRev(network, vectors) if isinstance(network, ReaRev) else None

        def predict(
            graphs: PackedGraphs, question: PaddedText, engine: EngineFactory, entities: Tensor | None
        ) -> list[Tensor]:
            if folded and folded.pays_on(graphs):
                return folded(graphs, question, engine, entities)
            steps = network(graphs, question, vectors[:, graphs.relations], engine, entities)
            return [log_p.exp() for log_p in steps]

        return predict

    def infer(
        self,
        inputs: VocabularyInputs,
        tokens: Tokens,
        subgraphs: Sequence[Subgraph],
        *,
        predictor: Predictor | None = None,
        explain: bool = False,
    ) -> Iterator[Distribution]:
        """A distribution over each subgraph's nodes, in local order. `tokens` holds their questions."""
        predict = predictor or self.predictor(inputs)
        batch_of = offsets_of([len(subgraph.nodes) for subgraph in subgraphs])[:-1] // _NODES_PER_BATCH
        for start, end in pairwise([*np.unique(batch_of, return_index=True)[1], len(subgraphs)]):
            batch = subgraphs[start:end]
            graphs = PackedGraphs.of(batch, inputs.self_loop, self.device)
            with torch.inference_mode():
                question = tokens.padded(np.arange(start, end), self.device)
                entities = self.entity_inputs(inputs, batch)
                steps = predict(graphs, question, self.engine, entities)
                layers = torch.stack(steps if explain else steps[-1:]).cpu().numpy()
            bounds = offsets_of(graphs.sizes)[1:-1]
            for subgraph, own in zip(batch, np.split(layers, bounds, axis=1), strict=True):
                yield Distribution(subgraph.nodes, own[-1], self._carriers(subgraph, own) if explain else [])

    def _carriers(self, subgraph: Subgraph, layers: Floats) -> list[int | None]:
        """A step of reasoning is a whole walk from the topics in ReaRev, and one layer in the others."""
        if self.card.model == "rearev":
            return [_carrier(subgraph, walk) for walk in np.split(layers, self.card.shape.iterations)]
        return [_carrier(subgraph, layers[: at + 1], first=at) for at in range(len(layers))]

    def distributions(
        self, dataset: Dataset, split: Split, *, explain: bool = False
    ) -> Iterator[Distribution]:
        inputs = self.vocabulary_inputs(dataset.vocabulary, dataset)
        predictor = self.predictor(inputs)
        most_words = _most_words(split.questions["text"].to_list())
        for samples in split.blocks(QUESTIONS_PER_ENCODING):
            tokens = self.question_tokens([(sample.text, sample.spans) for sample in samples], most_words)
            subgraphs = [sample.subgraph for sample in samples]
            yield from self.infer(inputs, tokens, subgraphs, predictor=predictor, explain=explain)

    def answer(
        self, kb: KnowledgeBase, queries: Sequence[Query], *, abstain: bool = True
    ) -> Iterator[Outcome]:
        inputs = self.vocabulary_inputs(kb.vocabulary)
        found = list(self.retriever.retrieve(kb, queries))
        tokens = self.question_tokens([(query.text, query.spans) for query in queries])
        inferred = self.infer(inputs, tokens, [f.subgraph for f in found])
        for retrieved, distribution in zip(found, inferred, strict=True):
            if abstain and retrieved.p_no_answer > 0.5:
                yield Outcome(retrieved.p_no_answer)
            else:
                yield self._outcome(retrieved, distribution.p)

    def _outcome(self, retrieved: Retrieved, p: Floats) -> Outcome:
        subgraph, rows, p_no_answer = retrieved
        barred = np.arange(len(p)) < (0 if self.topics_may_answer else subgraph.topics)
        kept = kept_candidates(p, barred, len(p), EPS)
        if not len(kept) or not len(rows):
            return Outcome(1.0)
        nodes, routes = subgraph.nodes, []
        for route in routes_from_topics(subgraph):
            routes.append([Hop(nodes[hop.sources], nodes[hop.targets], rows[hop.rows]) for hop in route])
        return Outcome(p_no_answer, nodes[kept], p[kept], routes)


def _most_words(texts: Sequence[str]) -> int:
    return max((len(text.split(" ")) for text in texts), default=0)


def _carrier(subgraph: Subgraph, layers: Floats, first: int = 0) -> int | None:
    """The relation that moved most probability from the layer `first` on, given p after each of a walk."""
    if not len(subgraph.triples):
        return None
    seed = (np.arange(layers.shape[1]) < subgraph.topics) / max(subgraph.topics, 1)
    before = np.concatenate([seed[None], layers[:-1]])
    heads, relations, tails = subgraph.triples.T
    flow = (before[:, heads] * layers[:, tails] + before[:, tails] * layers[:, heads])[first:].sum(axis=0)
    return int(np.bincount(relations, flow).argmax()) if flow.any() else None
