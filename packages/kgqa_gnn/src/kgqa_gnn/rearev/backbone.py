"""What the graph networks share: how they read relations and questions, and start and score nodes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from evigraph_common.schemas import Schema
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.paths.tokens import PaddedText, Tokens
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import EngineFactory
from kgqa_gnn.rearev.layers import Edges, WeightedSum
from kgqa_gnn.rearev.packing import PackedGraphs
from kgqa_gnn.rearev.readers import MASKED, Reader, attend


class Shape(Schema):
    """The sizes of a graph network. Embeddings by id have the width 0 where they are not used."""

    dim: int
    iterations: int
    instructions: int
    layers: int
    dropout: float
    mask_topics: bool = False
    entity_width: int = 0
    relation_width: int = 0


class RelationTexts(NamedTuple):
    """Some relations' forward texts and then their backward ones, as positions in `tokens`."""

    tokens: Tokens
    texts: Ints
    embeddings: Tensor | None = None


# The vectors of a batch's `graphs.relations` or, in training, what to read them from.
Relations = Tensor | RelationTexts


class Batch(NamedTuple):
    """What stays the same through all layers of one pass."""

    graphs: PackedGraphs
    question: PaddedText
    relations: Tensor  # [directions, relations, dim]
    engine: EngineFactory
    edges: Edges  # All of them, with both directions summed at a node.

    def by_pair(self, relation_layer: nn.Linear) -> Tensor:
        """`[directions, pairs, dim]`: a layer's view of the relation of each of `graphs`' pairs."""
        seen: Tensor = relation_layer(self.relations)
        return seen.index_select(1, self.graphs.pair_relations)


class GraphNetwork(nn.Module):
    """Reads the relations and gives the nodes their first states. A subclass adds and runs the layers."""

    score: nn.Linear

    def __init__(self, reader: Reader, shape: Shape) -> None:
        """A stored run numbers its optimizer's moments by the order of these modules, so keep that order."""
        super().__init__()
        dim = shape.dim
        self.shape = shape
        self.reader = reader
        self.drop = nn.Dropout(shape.dropout)
        self.relation_attention = nn.Linear(dim, 1, bias=False)
        if shape.instructions:
            self.question_views = nn.ModuleList(nn.Linear(dim, dim) for _ in range(shape.instructions))
            self.context = nn.Linear(4 * dim, dim)
            self.word_attention = nn.Linear(dim, 1)
        self.initial = nn.Linear(dim, dim)
        self.initial_sum = WeightedSum()
        self._add_layers()
        self.entity_input = nn.Linear(shape.entity_width, dim) if shape.entity_width else None
        self.relation_input = nn.Linear(shape.relation_width, dim) if shape.relation_width else None

    def _add_layers(self) -> None:
        """Add the modules that are the network's own, and `score`."""
        raise NotImplementedError

    def _reason(self, batch: Batch, nodes: Tensor) -> list[Tensor]:
        """Run those modules from the nodes' first states."""
        raise NotImplementedError

    def forward(
        self,
        graphs: PackedGraphs,
        question: PaddedText,
        relations: Relations,
        engine: EngineFactory,
        entities: Tensor | None = None,
    ) -> list[Tensor]:
        """Log-probabilities `[nodes]` after each layer. The last is the prediction."""
        vectors, edges = self.read_relations(relations), Edges.to_nodes(engine, graphs)
        nodes = self.first_states(edges, self.initial(vectors[0]).index_select(0, graphs.pair_relations))
        if self.entity_input:
            nodes = nodes + self.entity_input(entities)
        return self._reason(Batch(graphs, question, vectors, engine, edges), nodes)

    def read_relations(self, relations: Relations) -> Tensor:
        """`[directions, relations, dim]`."""
        if isinstance(relations, Tensor):
            return relations
        pooled = self.reader.pool(relations.tokens, relations.texts, self.relation_attention)
        vectors: Tensor = pooled.unflatten(0, (2, -1))
        return vectors + self.relation_input(relations.embeddings) if self.relation_input else vectors

    def first_states(self, edges: Edges, by_pair: Tensor) -> Tensor:
        """A node starts from the relations of its edges, whichever way they run."""
        sums: Tensor = self.initial_sum(edges, by_pair.repeat(2, 1), by_pair.new_ones(len(edges.rows)))
        return sums.relu_()

    def _node_dropout(self, nodes: Tensor, widest: int) -> SharedDropout:
        """`widest` counts the states that the widest input of a layer joins."""
        return SharedDropout(self.shape.dropout if self.training else 0, widest * nodes.numel(), nodes)

    def instructions(self, question: PaddedText) -> Tensor:
        """`[questions, instructions, dim]`. Each attends to the words, given the one before it."""
        tokens, summary = self.reader(*question)
        last, instructions = torch.zeros_like(summary), []
        for view in self.question_views:
            seen = view(self.drop(summary))
            context = self.context(self.drop(torch.cat([last, seen, seen - last, seen * last], dim=-1)))
            last = attend(self.word_attention(self.drop(context[:, None] * tokens)), tokens, question.mask)
            instructions.append(last)
        return torch.stack(instructions, dim=1)

    def _log_p(self, graphs: PackedGraphs, nodes: Tensor, drop: SharedDropout) -> Tensor:
        return graphs.log_softmax(self.masked(graphs, drop.linear(self.score, nodes)[:, 0]))

    def masked(self, graphs: PackedGraphs, scores: Tensor) -> Tensor:
        return scores.index_fill(0, graphs.topics, MASKED) if self.shape.mask_topics else scores
