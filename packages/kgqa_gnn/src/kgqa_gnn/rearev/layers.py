"""The graph layers, on PyTorch Geometric's `MessagePassing`."""

import warnings
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import Engine, EngineFactory
from kgqa_gnn.rearev.packing import PackedGraphs

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*torch.jit.script")
    from torch_geometric.nn import MessagePassing
    from torch_geometric.utils import softmax


class Edges(NamedTuple):
    """A bipartite graph from the rows of a table of messages to their targets, and its engine."""

    rows: Tensor
    targets: Tensor
    size: tuple[int, int]  # The numbers of rows and of targets.
    engine: Engine

    @classmethod
    def of(cls, engine: EngineFactory, rows: Tensor, targets: Tensor, size: tuple[int, int]) -> Self:
        """`targets` must ascend."""
        return cls(rows, targets, size, engine(rows, targets, *size))

    @classmethod
    def to_nodes(cls, engine: EngineFactory, graphs: PackedGraphs) -> Self:
        """Every edge of `graphs`, with both directions summed at a node."""
        return cls.of(engine, graphs.rows, graphs.slots >> 1, (2 * graphs.pairs, graphs.nodes))


def softmax_by_source(graphs: PackedGraphs, scores: Tensor) -> Tensor:
    """`[edges]`, over the edges that leave each node."""
    shares: Tensor = softmax(scores, graphs.sources, num_nodes=graphs.nodes)
    return shares


class WeightedSum(MessagePassing):
    """out[target] = Σ over its edges of weight · table[row].

    The engine does it in one pass. With `fuse` set to False, PyG builds each message, and its hooks see them.
    """

    def forward(self, edges: Edges, table: Tensor, weights: Tensor) -> Tensor:
        if self.fuse:  # Not through `propagate`, whose bookkeeping adds a tenth or more to inference.
            return self.message_and_aggregate(edges, table, weights)
        edge_index = torch.stack([edges.rows, edges.targets])
        sums: Tensor = self.propagate(edge_index, size=edges.size, table=table, weights=weights)
        return sums

    def message(self, table_j: Tensor, weights: Tensor) -> Tensor:
        return weights[:, None] * table_j

    def message_and_aggregate(self, edges: Edges, table: Tensor, weights: Tensor) -> Tensor:
        return edges.engine(table, weights)

    def _set_jittable_templates(self, raise_on_error: bool = False) -> None:
        """PyG would generate code for TorchScript here, and leave it in a temporary file for each process."""


class ReasoningLayer(WeightedSum):
    """h ← ReLU(E · dropout[h; messages]), where messages run over instruction and direction."""

    def __init__(self, inputs: int, dim: int) -> None:
        super().__init__()
        start = nn.Linear(inputs, dim)
        self.weight, self.bias = start.weight, start.bias

    def forward(  # type: ignore[override]
        self,
        edges: Edges,
        table: Tensor,
        weights: Tensor,
        nodes: Tensor,
        drop: SharedDropout,
        targets: Tensor | None,
    ) -> Tensor:
        """`targets` are the nodes that `edges` reach, or None for all."""
        dim = nodes.shape[1]
        for_table = self.weight[:, dim:].unflatten(1, (-1, 2, dim)).permute(2, 1, 3, 0).flatten(1, 2)
        if drop.active:
            messages = super().forward(edges, table.flatten(0, 1), weights).view(-1, 2 * table.shape[2])
            sums = drop.add_product(
                nodes.new_zeros(len(messages), dim), messages, for_table.flatten(0, 1), spend=True
            )
        else:  # E is linear, so it can act on the small table in place of every node's messages.
            sums = super().forward(edges, (table @ for_table).flatten(0, 1), weights)
        if targets is None:
            sums = sums.add_(self.bias)
        else:
            sums = self.bias.repeat(len(nodes), 1).index_add_(0, targets, sums)
        return drop.add_product(sums, nodes, self.weight[:, :dim].T.contiguous()).relu_()
