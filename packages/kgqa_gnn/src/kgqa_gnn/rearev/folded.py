"""ReaRev's inference, rearranged so that most of a layer is matrix products."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from kgqa_gnn.paths.tokens import PaddedText
from kgqa_gnn.rearev.engines import EngineFactory
from kgqa_gnn.rearev.layers import Edges, ReasoningLayer
from kgqa_gnn.rearev.network import ReaRev
from kgqa_gnn.rearev.packing import PackedGraphs


class _Layer(NamedTuple):
    """States carry a last column of ones, which puts the bias inside `for_nodes`."""

    relations: Tensor  # [directions, relations, 2 * dim] each value's positive and negative part
    for_messages: Tensor  # [dim, instructions, directions * (dim + 1)]
    for_nodes: Tensor  # [dim + 1, dim + 1]


class _Table:
    """One layer's messages for some pairs, already multiplied by its E.

    ReLU(r * i) = r⁺ * i⁺ + r⁻ * i⁻, which is linear in the parts of r. So a question's instructions fold
    into E, and one product with its relations gives its rows: no message of an instruction is ever built.
    """

    def __init__(self, layer: _Layer, relations: Tensor, questions: Tensor, question_count: int) -> None:
        counts = torch.bincount(questions, minlength=question_count).tolist()
        own = layer.relations.index_select(1, relations)
        self._for_messages = layer.for_messages
        self._rows = own.new_empty(2, len(relations), len(layer.for_nodes))
        self._inputs = own.flatten(0, 1).split(2 * counts)  # By direction, and then by question.
        self._outputs = self._rows.flatten(0, 1).split(2 * counts)

    def under(self, instructions: Tensor) -> Tensor:
        """`[2 * pairs, dim + 1]` from the instructions' parts `[dim, 2, questions, instructions]`."""
        dim, _, questions, _ = instructions.shape
        folded = (instructions.flatten(1, 2) @ self._for_messages).view(2 * dim, questions, 2, dim + 1)
        weights = folded[:, :, 0].unbind(1) + folded[:, :, 1].unbind(1)
        for relations, weight, rows in zip(self._inputs, weights, self._outputs, strict=True):
            torch.mm(relations, weight, out=rows)
        return self._rows.flatten(0, 1)


class FoldedReaRev:
    """Gives what `network` gives without dropout, under its present weights and with no gradients."""

    @torch.no_grad()
    def __init__(self, network: ReaRev, vectors: Tensor) -> None:
        """`vectors` are those of all relations."""
        self._network = network
        self._initial = _widened(network.initial(vectors[0]))
        self._score = _widened(network.score.weight[0])  # The softmax cancels the score's bias.
        self._layers = []
        for relation_layer, update in zip(network.relation_layers, network.updates, strict=True):
            assert isinstance(update, ReasoningLayer)
            self._layers.append(_fold(relation_layer(vectors), update))

    def pays_on(self, graphs: PackedGraphs) -> bool:
        """A question's folded weights are larger than its messages where it has few relations."""
        return graphs.pairs >= 2 * self._network.shape.dim * len(graphs.sizes)

    @torch.no_grad()
    def __call__(
        self,
        graphs: PackedGraphs,
        question: PaddedText,
        engine: EngineFactory,
        entities: Tensor | None = None,
    ) -> list[Tensor]:
        """Probabilities `[nodes]` after each layer of each iteration."""
        network, add_up = self._network, self._network.initial_sum
        relations = graphs.relations.to(graphs.owners.device)[graphs.pair_relations]
        edges = Edges.to_nodes(engine, graphs)
        nodes = network.first_states(edges, self._initial.index_select(0, relations))
        if network.entity_input:
            nodes += _widened(network.entity_input(entities))
        nodes[:, -1] = 1

        near, count = graphs.topic_edges(), len(graphs.sizes)
        near_edges = Edges.of(engine, near.rows, near.slots >> 1, (2 * len(near.pairs), len(near.targets)))
        seed = graphs.seed(nodes.dtype).index_select(0, near.sources)
        first, *later = self._layers
        near_table = _Table(first, relations[near.pairs], graphs.pair_questions[near.pairs], count)
        tables = [_Table(layer, relations, graphs.pair_questions, count) for layer in later]

        instructions = network.instructions(question)
        steps: list[Tensor] = []
        for iteration in range(network.shape.iterations):
            if iteration:
                instructions = network.revise(instructions, graphs, nodes[:, :-1])
            parts = _parts(instructions).permute(2, 3, 0, 1).contiguous()
            sums = add_up(near_edges, near_table.under(parts), seed)
            nodes = (nodes @ first.for_nodes).index_add_(0, near.targets, sums).relu_()
            steps.append(self._p(graphs, nodes))
            for layer, table in zip(later, tables, strict=True):
                sums = add_up(edges, table.under(parts), steps[-1].index_select(0, graphs.sources))
                nodes = sums.addmm_(nodes, layer.for_nodes).relu_()
                steps.append(self._p(graphs, nodes))
        return steps

    def _p(self, graphs: PackedGraphs, nodes: Tensor) -> Tensor:
        scores = self._network.masked(graphs, nodes @ self._score)
        return torch.cat([own.softmax(dim=0) for own in scores.split(graphs.sizes)])


def _fold(relations: Tensor, update: ReasoningLayer) -> _Layer:
    dim = len(update.bias)
    for_nodes = _widened(torch.cat([update.weight[:, :dim].T, update.bias[None]]))
    for_nodes[-1, -1] = 1
    for_messages = update.weight[:, dim:].unflatten(1, (-1, 2, dim)).permute(3, 1, 2, 0)
    return _Layer(_parts(relations).flatten(2), _widened(for_messages).flatten(2), for_nodes)


def _parts(values: Tensor) -> Tensor:
    """`[..., 2]`: the positive part of each value, and that of its negation."""
    return torch.stack([values, -values], dim=-1).relu_()


def _widened(values: Tensor) -> Tensor:
    return functional.pad(values, (0, 1)).contiguous()
