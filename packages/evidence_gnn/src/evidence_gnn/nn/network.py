"""The network: typed message passing that corrects the first stage, and the no-evidence gate."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from evidence_gnn.config import NetworkConfig
from evidence_gnn.data.arrays import Ints
from evidence_gnn.nn.graphs import Graphs
from evidence_gnn.nn.pyg import Data
from evidence_gnn.nn.typed_conv import TypedConv

# Stands for minus infinity, whose gradients are not numbers.
_ABSENT = -1e4
_MOST_DEVIATIONS = 8


class NetworkShape(NamedTuple):
    features: int
    embedding: int
    edge_types: int
    edge_features: int
    criteria: int
    width: int
    layers: int
    conditioned: int

    @classmethod
    def of(cls, graphs: Graphs, config: NetworkConfig) -> "NetworkShape":
        return cls(
            graphs.features.shape[2],
            0 if graphs.embeddings is None else graphs.embeddings.table.shape[1],
            graphs.adjacency.shape[1],
            0 if graphs.edge_features is None else graphs.edge_features.shape[3],
            int(graphs.criterion.max()) + 1,
            config.width,
            config.layers,
            config.conditioned,
        )


def collate(graphs: Graphs, queries: Ints) -> Data:
    """The given graphs as one, in which node `k` of the `b`-th graph is number `b * K + k`."""
    mask = graphs.mask[queries]
    graph, edge_type, source, target = np.nonzero(graphs.adjacency[queries])
    embeddings, edges = graphs.embeddings, graphs.edge_features
    embedding = (
        np.zeros((*mask.shape, 0)) if embeddings is None else embeddings.table[embeddings.rows[queries]]
    )
    edge_attr = np.zeros((len(graph), 0)) if edges is None else edges[queries[graph], source, target]
    return Data(
        x=torch.as_tensor(graphs.features[queries], dtype=torch.float32),
        embedding=torch.as_tensor(embedding, dtype=torch.float32),
        logit=torch.as_tensor(np.where(mask, graphs.logit[queries], 0), dtype=torch.float32),
        mask=torch.as_tensor(mask),
        criterion=torch.as_tensor(graphs.criterion[queries]),
        edge_index=torch.as_tensor(np.stack([source, target]) + graph * mask.shape[1]),
        edge_type=torch.as_tensor(edge_type),
        edge_attr=torch.as_tensor(edge_attr, dtype=torch.float32),
    )


class GraphNetwork(nn.Module):
    """Maps a collated batch to node logits `[B, K]` and gate logits `[B]`."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, shape: NetworkShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("mean", torch.zeros(shape.features))
        self.register_buffer("deviation", torch.ones(shape.features))
        self.read = nn.Linear(shape.features + shape.embedding, shape.width)
        self.criterion = nn.Embedding(shape.criteria, 2 * shape.width)
        self.convs = nn.ModuleList(
            TypedConv(shape.width, shape.edge_types, shape.edge_features) for _ in range(shape.layers)
        )
        self.dropout = nn.Dropout(dropout)
        self.node_head = nn.Linear(shape.width, 1)
        self.gate_head = nn.Linear(2 * shape.width, 1)
        # Training starts from the first stage's own answer, so a few labels cannot do much harm.
        for start_at_zero in (self.criterion, self.node_head, self.gate_head):
            for parameter in start_at_zero.parameters():
                nn.init.zeros_(parameter)

    def fit_scaler(self, features: Tensor) -> None:
        """`features` is `[nodes, F]`. One that never varies in training is ignored afterwards."""
        deviation = features.std(dim=0, correction=0)
        self.mean.copy_(features.mean(dim=0))
        self.deviation.copy_(torch.where(deviation > 1e-6, deviation, torch.inf))

    def forward(self, batch: Data) -> tuple[Tensor, Tensor]:
        scaled = ((batch.x - self.mean) / self.deviation).clamp(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        hidden = self.read(torch.cat([scaled, batch.embedding], dim=2))
        if self.shape.conditioned:
            gain, shift = self.criterion(batch.criterion).unsqueeze(1).chunk(2, dim=2)
            hidden = hidden * (1 + gain) + shift
        hidden = self.dropout(hidden.relu())
        for conv in self.convs:
            update = conv(hidden.flatten(0, 1), batch.edge_index, batch.edge_type, batch.edge_attr)
            hidden = hidden + update.relu().view_as(hidden)
        nodes = self.node_head(hidden).squeeze(2) + self.shape.conditioned * batch.logit
        nodes = nodes.masked_fill(~batch.mask, _ABSENT)
        # The gate's loss may shape the hidden states, but must not bend the nodes' logits.
        fixed, evenly = nodes.detach(), batch.mask / batch.mask.sum(dim=1, keepdim=True).clamp(1)
        pooled = torch.stack([fixed.softmax(dim=1), evenly], dim=1) @ hidden
        return nodes, fixed.logsumexp(dim=1) + self.gate_head(pooled.flatten(1)).squeeze(1)
