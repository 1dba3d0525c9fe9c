"""The network: attention over the links between passages, with a summary of the graph after each layer."""

from typing import Any

import torch
from torch import Tensor, nn

from evidence_gnn.nn.pyg import Data, MessagePassing, scatter, softmax
from evigraph_common.schemas import Schema

_MOST_DEVIATIONS = 6
_LEAST_DEVIATION = 0.05


class HopShape(Schema):
    width: int = 48
    heads: int = 4
    layers: int = 3


class HopConv(MessagePassing):
    """Attention in which the message, and so its weight, follows from both ends and from the link.

    `m_ji = relu(S h_j + T h_i + E e_ji)`. Each head takes a softmax of `a · m_ji` over the edges into `i`,
    and sums its own slice of the messages. It costs `O(edges * width²)`.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.heads = heads
        self.from_source = nn.Linear(width, width)
        self.from_target = nn.Linear(width, width, bias=False)
        self.from_edge = nn.Linear(width, width, bias=False)
        self.attention = nn.Linear(width, heads, bias=False)

    def forward(self, nodes: Tensor, edge_index: Tensor, edges: Tensor) -> Tensor:
        """`[N, width]` from `nodes` `[N, width]` and `edges` `[E, width]`."""
        received: Tensor = self.propagate(
            edge_index,
            sent=self.from_source(nodes),
            sought=self.from_target(nodes),
            link=self.from_edge(edges),
        )
        return received

    def message(self, sent_j: Tensor, sought_i: Tensor, link: Tensor, index: Tensor, size_i: int) -> Tensor:
        messages: Tensor = (sent_j + sought_i + link).relu()
        weights: Tensor = softmax(self.attention(messages), index, num_nodes=size_i)
        by_head: Tensor = messages.unflatten(1, (self.heads, -1))
        return (by_head * weights.unsqueeze(2)).flatten(1)

    def propagate(self, *args: Any, **kwargs: Any) -> Any:
        """Defined here so that PyG generates no code for it."""
        return super().propagate(*args, **kwargs)


class Scaler(nn.Module):
    """Standardises features, and clips those that lie far from anything in training."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("deviation", torch.ones(features))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.mean(dim=0))
        self.deviation.copy_(rows.std(dim=0, correction=0).clamp(min=_LEAST_DEVIATION))

    def forward(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean) / self.deviation).clamp(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


class HopLayer(nn.Module):
    """Updates each node from its links, and from the whole graph, whose passages compete with it."""

    def __init__(self, shape: HopShape, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.conv = HopConv(shape.width, shape.heads)
        self.update = _perceptron(3 * shape.width, 2 * shape.width, shape.width, dropout)

    def forward(self, nodes: Tensor, edges: Tensor, graph: Data) -> Tensor:
        own = self.norm(nodes)
        received = self.conv(own, graph.edge_index, edges)
        summary = scatter(own, graph.batch, reduce="max")[graph.batch]
        change: Tensor = self.update(torch.cat([own, received, summary], dim=1))
        return nodes + change


class HopNetwork(nn.Module):
    """Maps collated graphs to a logit for each node."""

    def __init__(self, node_features: int, edge_features: int, shape: HopShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.scale_nodes = Scaler(node_features)
        self.scale_edges = Scaler(edge_features)
        self.read_nodes = _perceptron(node_features, 2 * shape.width, shape.width, dropout)
        self.read_edges = nn.Linear(edge_features, shape.width)
        self.layers = nn.ModuleList(HopLayer(shape, dropout) for _ in range(shape.layers))
        self.head = _perceptron(shape.width, shape.width, 1, 0.0)

    def forward(self, graph: Data) -> Tensor:
        nodes = self.read_nodes(self.scale_nodes(graph.x))
        edges = self.read_edges(self.scale_edges(graph.edge_attr)).relu()
        for layer in self.layers:
            nodes = layer(nodes, edges, graph)
        logits: Tensor = self.head(nodes).squeeze(1)
        return logits


def _perceptron(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs)
    )
