"""The graph of one question: its candidate passages, and the links between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from evidence_gnn.nn.pyg import Data
from evigraph_common.errors import InputError


@dataclass(frozen=True)
class HopGraph:
    """The input of a `HopModel`. Every node needs an edge from itself.

    Attributes:
        node_features: The name of each column of `nodes`.
        edge_features: The name of each column of `edges`.
        nodes: An array of shape `[N, len(node_features)]`.
        edges: An array of shape `[E, len(edge_features)]`.
        edge_index: The source and the target of each edge, as an array of shape `[2, E]`.

    Raises:
        InputError: If an array has another shape, or an edge names a node that the graph lacks.
    """

    node_features: tuple[str, ...]
    edge_features: tuple[str, ...]
    nodes: NDArray[np.floating]
    edges: NDArray[np.floating]
    edge_index: NDArray[np.integer]

    def __post_init__(self) -> None:
        expected = {
            "nodes": (len(self.nodes), len(self.node_features)),
            "edges": (len(self.edges), len(self.edge_features)),
            "edge_index": (2, len(self.edges)),
        }
        for name, shape in expected.items():
            if (found := getattr(self, name).shape) != shape:
                raise InputError(f"the graph's {name} must have the shape {shape}, not {found}")
        # In a batch, such an edge would reach into the next question's graph.
        if ((self.edge_index < 0) | (self.edge_index >= len(self.nodes))).any():
            raise InputError(f"an edge names a node outside the graph's {len(self.nodes):,}")

    def without_edges(self) -> Self:
        """Cut the links between passages, to measure what they add.

        Returns:
            The same nodes, each with only the edge from itself.
        """
        is_loop = self.edge_index[0] == self.edge_index[1]
        return replace(self, edges=self.edges[is_loop], edge_index=self.edge_index[:, is_loop])


def collate(graphs: Sequence[HopGraph]) -> Data:
    """The graphs as one. `batch` holds the number of each node's graph."""
    sizes = np.array([len(graph.nodes) for graph in graphs])
    firsts = sizes.cumsum() - sizes
    shifted = [graph.edge_index.astype(np.int64) + first for graph, first in zip(graphs, firsts, strict=True)]
    return Data(
        x=torch.from_numpy(np.concatenate([graph.nodes for graph in graphs])).float(),
        edge_attr=torch.from_numpy(np.concatenate([graph.edges for graph in graphs])).float(),
        edge_index=torch.from_numpy(np.concatenate(shifted, axis=1)),
        batch=torch.from_numpy(np.repeat(np.arange(len(graphs)), sizes)),
    )
