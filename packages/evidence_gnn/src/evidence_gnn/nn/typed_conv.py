"""The graph layer of every network in the package."""

from typing import Any

import torch
from torch import Tensor, nn

from evidence_gnn.nn.pyg import MessagePassing, degree


class TypedConv(MessagePassing):
    """A relational graph convolution with edge features: a weight matrix and a mean for each edge type.

    Without edge features it equals PyG's `RGCNConv`. It propagates all types at once, which matters on
    graphs this small.

    Args:
        width: The width of a node's state, in and out.
        edge_types: How many types of edge there are.
        edge_features: How many features an edge has; may be 0.
    """

    def __init__(self, width: int, edge_types: int, edge_features: int) -> None:
        super().__init__(aggr="sum")
        self.edge_types = edge_types
        self.root = nn.Linear(width, width)
        self.by_type = nn.Parameter(torch.randn(width, edge_types * width) / (2 * width))
        self.by_feature = nn.Parameter(torch.zeros(edge_features, width))

    def forward(self, nodes: Tensor, edge_index: Tensor, edge_type: Tensor, edge_attr: Tensor) -> Tensor:
        """Pass one round of messages.

        Args:
            nodes: `[N, width]` states.
            edge_index: `[2, E]` sources and targets.
            edge_type: `[E]` types, from 0.
            edge_attr: `[E, edge_features]`.

        Returns:
            `[N, width]`: each node's own term plus, for each type, the mean of its incoming messages.
        """
        # Row `n * edge_types + t` is what node `n` sends along edges of type `t`.
        senders = (nodes @ self.by_type).view(-1, nodes.shape[1])
        sender, typed_target = edge_index * self.edge_types + edge_type
        in_degree = degree(typed_target, len(senders))[typed_target]
        edges = torch.stack([sender, edge_index[1]])
        size = (len(senders), len(nodes))
        received = self.propagate(edges, size, x=(senders, None), edge_attr=edge_attr, in_degree=in_degree)
        updated: Tensor = self.root(nodes) + received
        return updated

    def message(self, x_j: Tensor, edge_attr: Tensor, in_degree: Tensor) -> Tensor:
        """Weigh what each edge carries, so that summing gives a mean for each type.

        Args:
            x_j: `[E, width]`: the source's state, transformed for the edge's type.
            edge_attr: `[E, edge_features]`.
            in_degree: `[E]`: how many edges of the same type reach the edge's target.

        Returns:
            `[E, width]` messages.
        """
        if edge_attr.shape[1]:
            x_j = x_j + edge_attr @ self.by_feature
        return x_j / in_degree[:, None]

    def propagate(self, *args: Any, **kwargs: Any) -> Any:
        """PyG's own `propagate`, with its arguments and its result.

        For a class that does not define it, PyG generates code and leaves it in the temporary folder, once
        for every process.
        """
        return super().propagate(*args, **kwargs)
