"""ReaRev's graph layers, on PyTorch Geometric's `MessagePassing`."""

import warnings
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import Engine, EngineFactory

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*torch.jit.script")
    from torch_geometric import EdgeIndex
    from torch_geometric.nn import MessagePassing


class Edges(NamedTuple):
    """A bipartite graph from the rows of a table of messages to their targets, and its engine."""

    edge_index: Tensor
    engine: Engine

    @classmethod
    def of(cls, engine: EngineFactory, rows: Tensor, targets: Tensor, size: tuple[int, int]) -> Self:
        """`targets` must ascend. `size` counts the rows and the targets."""
        edge_index = EdgeIndex(torch.stack([rows, targets]), sparse_size=size, sort_order="col")
        return cls(edge_index, engine(rows, targets, *size))


class WeightedSum(MessagePassing):
    """out[target] = Σ over its edges of weight · table[row]. The engine fuses that into one pass."""

    SUPPORTS_FUSED_EDGE_INDEX = True

    def forward(self, edges: Edges, table: Tensor, weights: Tensor) -> Tensor:
        sums: Tensor = self.propagate(edges.edge_index, table=table, weights=weights, engine=edges.engine)
        return sums

    def message(self, table_j: Tensor, weights: Tensor) -> Tensor:
        return weights[:, None] * table_j

    def message_and_aggregate(self, _index: Tensor, table: Tensor, weights: Tensor, engine: Engine) -> Tensor:
        return engine(table, weights)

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
            sums = drop(messages) @ for_table.flatten(0, 1)
        else:  # E is linear, so it can act on the small table in place of every node's messages.
            sums = super().forward(edges, (table @ for_table).flatten(0, 1), weights)
        for_nodes = self.weight[:, :dim].T.contiguous()
        updated: Tensor
        if targets is None:
            updated = sums.addmm_(drop(nodes), for_nodes)
        else:
            updated = (drop(nodes) @ for_nodes).index_add_(0, targets, sums)
        return updated.add_(self.bias).relu_()
