"""ReaRev (Mavromatis and Karypis, 2022): instructions read from a question steer a walk over its subgraph."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from evigraph_common.schemas import Schema
from kgqa_gnn.paths.tokens import PaddedText
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import EngineFactory
from kgqa_gnn.rearev.layers import Edges, ReasoningLayer, WeightedSum
from kgqa_gnn.rearev.packing import PackedGraphs

_MASKED = -1e9


class Shape(Schema):
    """The sizes of a ReaRev. Embeddings by id have the width 0 where they are not used."""

    dim: int
    iterations: int
    instructions: int
    layers: int
    dropout: float
    mask_topics: bool = False
    entity_width: int = 0
    relation_width: int = 0


class Revision(nn.Module):
    """Gates each instruction towards what the topic entities have learned of their surroundings."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.proposal = nn.Linear(3 * dim, dim, bias=False)
        self.gate = nn.Linear(3 * dim, dim, bias=False)

    def forward(self, instruction: Tensor, topics: Tensor) -> Tensor:
        both = torch.cat([instruction, topics, instruction - topics], dim=-1)
        return torch.lerp(instruction, self.proposal(both), self.gate(both).sigmoid())


class ReaRev(nn.Module):
    """Reads instructions from a question, walks the subgraph by them, revises them and walks again."""

    def __init__(self, reader: nn.Module, shape: Shape) -> None:
        super().__init__()
        dim, count = shape.dim, shape.instructions
        self.shape = shape
        self.reader = reader
        self.drop = nn.Dropout(shape.dropout)
        self.relation_attention = nn.Linear(dim, 1, bias=False)
        self.question_views = nn.ModuleList(nn.Linear(dim, dim) for _ in range(count))
        self.context = nn.Linear(4 * dim, dim)
        self.word_attention = nn.Linear(dim, 1)
        self.initial = nn.Linear(dim, dim)
        self.initial_sum = WeightedSum()
        self.relation_layers = nn.ModuleList(nn.Linear(dim, dim) for _ in range(shape.layers))
        self.updates = nn.ModuleList(ReasoningLayer((1 + 2 * count) * dim, dim) for _ in range(shape.layers))
        self.score = nn.Linear(dim, 1)
        self.revisions = nn.ModuleList(Revision(dim) for _ in range(count))
        self.entity_input = nn.Linear(shape.entity_width, dim) if shape.entity_width else None
        self.relation_input = nn.Linear(shape.relation_width, dim) if shape.relation_width else None

    def read_relations(self, text: PaddedText, embeddings: Tensor | None = None) -> Tensor:
        """`[2, relations, dim]` from the forward texts followed by the backward ones."""
        tokens, _ = self.reader(*text)
        vectors: Tensor = _attend(self.relation_attention(tokens), tokens, text.mask).unflatten(0, (2, -1))
        return vectors + self.relation_input(embeddings) if self.relation_input else vectors

    def forward(
        self,
        graphs: PackedGraphs,
        question: PaddedText,
        relations: Tensor | tuple[PaddedText, Tensor | None],
        engine: EngineFactory,
        entities: Tensor | None = None,
    ) -> list[Tensor]:
        """Log-probabilities `[nodes]` after each layer of each iteration. The last is the prediction.

        `relations` holds the vectors of `graphs.relations` or, in training, what to read them from.
        """
        vectors = relations if isinstance(relations, Tensor) else self.read_relations(*relations)
        instructions = torch.stack(list(self._instructions(question)), dim=1)
        to_nodes = Edges.of(engine, graphs.rows, graphs.slots // 2, (2 * graphs.pairs, graphs.nodes))
        table = self.initial(vectors[0]).index_select(0, graphs.pair_relations).repeat(2, 1)
        nodes = self.initial_sum(to_nodes, table, table.new_ones(len(graphs.rows))).relu()
        if self.entity_input:
            nodes = nodes + self.entity_input(entities)

        rate = self.shape.dropout if self.training else 0
        drop = SharedDropout(rate, 2 * self.shape.instructions * nodes.numel(), nodes)
        edges, sides = to_nodes, 1
        if rate:  # Dropout acts on each direction's sums, so they must stay apart.
            edges, sides = (
                Edges.of(engine, graphs.rows, graphs.slots, (2 * graphs.pairs, 2 * graphs.nodes)),
                2,
            )
        by_layer = [layer(vectors).index_select(1, graphs.pair_relations) for layer in self.relation_layers]
        # A walk starts with all its probability on the topics, so its first layer needs only their edges.
        near = graphs.topic_edges()
        near_size = 2 * len(near.pairs), sides * len(near.targets)
        near_edges = Edges.of(engine, near.rows, near.slots * sides // 2, near_size)
        near_relations = by_layer[0].index_select(1, near.pairs)
        seed = graphs.seed(nodes.dtype).index_select(0, near.sources)

        steps: list[Tensor] = []
        for iteration in range(self.shape.iterations):
            if iteration:
                instructions = self._revise(instructions, graphs, nodes)
            by_pair = instructions.index_select(0, graphs.pair_questions)
            for layer, update in enumerate(self.updates):
                if layer:
                    weights = steps[-1].exp().index_select(0, graphs.sources)
                    nodes = update(edges, _messages(by_layer[layer], by_pair), weights, nodes, drop, None)
                else:
                    table = _messages(near_relations, by_pair.index_select(0, near.pairs))
                    nodes = update(near_edges, table, seed, nodes, drop, near.targets)
                scores = drop(nodes) @ self.score.weight[0] + self.score.bias
                if self.shape.mask_topics:
                    scores = scores.index_fill(0, graphs.topics, _MASKED)
                steps.append(graphs.log_softmax(scores))
        return steps

    def _instructions(self, question: PaddedText) -> Iterator[Tensor]:
        tokens, summary = self.reader(*question)
        last = torch.zeros_like(summary)
        for view in self.question_views:
            seen = view(self.drop(summary))
            context = self.context(self.drop(torch.cat([last, seen, seen - last, seen * last], dim=-1)))
            last = _attend(self.word_attention(self.drop(context[:, None] * tokens)), tokens, question.mask)
            yield last

    def _revise(self, instructions: Tensor, graphs: PackedGraphs, nodes: Tensor) -> Tensor:
        at_topics = nodes.index_select(0, graphs.topics)
        topics = torch.zeros_like(instructions[:, 0]).index_add(0, graphs.owners[graphs.topics], at_topics)
        revised = [revise(instructions[:, k], topics) for k, revise in enumerate(self.revisions)]
        return torch.stack(revised, dim=1)


def _messages(relations: Tensor, instructions: Tensor) -> Tensor:
    """`[2, pairs, K * dim]` from `[2, pairs, dim]` and `[pairs, K, dim]`."""
    return (relations[:, :, None] * instructions).relu_().flatten(2)


def _attend(scores: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    weights = functional.softmax(scores.masked_fill(~mask[..., None], _MASKED), dim=1)
    return (weights * tokens).sum(dim=1)
