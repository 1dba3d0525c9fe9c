"""GraftNet (Sun et al., 2018) on a KB: states spread from the topics as a personalised PageRank does."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from kgqa_gnn.rearev.backbone import Batch, GraphNetwork
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.layers import Edges, WeightedSum, softmax_by_source
from kgqa_gnn.rearev.readers import MASKED

_MOVING_SHARE = 0.8  # Of a node's rank, in each layer.
_FACT_SCALE = 3


class Flow(NamedTuple):
    """The edges whose source has some rank, and how much of it each one carries."""

    edges: Edges  # A message depends on its source's state, so each edge is a row of the table.
    sources: Tensor
    relations: Tensor  # Rows of the pairs' table of relations.
    weights: Tensor


class GraftLayer(WeightedSum):
    """Updates each node from itself, the question and the facts that flow to it."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.relation = nn.Linear(dim, dim)
        self.source = nn.Linear(dim, dim)
        self.facts = nn.Linear(2 * dim, dim)
        self.question = nn.Linear(dim, dim)
        self.combine = nn.Linear(3 * dim, dim)

    def forward(  # type: ignore[override]
        self, batch: Batch, flow: Flow, query: Tensor, nodes: Tensor, drop: SharedDropout
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the `[nodes, 3 * dim]` that they were made from."""
        table = batch.by_pair(self.relation).flatten(0, 1)
        sent = drop.linear(self.source, nodes).index_select(0, flow.sources)
        messages = (table.index_select(0, flow.relations) + sent).relu_()
        facts = drop.linear(self.facts, nodes, super().forward(flow.edges, messages, flow.weights)).relu_()
        asked = drop.linear(self.question, query).index_select(0, batch.graphs.owners)
        gathered = torch.cat([nodes, asked, _FACT_SCALE * facts], dim=1)
        return drop.linear(self.combine, gathered).relu_(), gathered


class GraftNet(GraphNetwork):
    """A node shares its rank among its edges by how well their relations match the question's words.

    After a layer, the question's state is read anew from the nodes that hold the rank.
    """

    def _add_layers(self) -> None:
        dim, layers = self.shape.dim, self.shape.layers
        self.steps = nn.ModuleList(GraftLayer(dim) for _ in range(layers))
        self.query_updates = nn.ModuleList(nn.Linear(3 * dim, dim) for _ in range(layers - 1))
        self.score = nn.Linear(dim, 1)

    def _reason(self, batch: Batch, nodes: Tensor) -> list[Tensor]:
        """Only the last layer scores the nodes. The others give the log of the rank."""
        graphs, drop = batch.graphs, self._node_dropout(nodes, widest=3)
        words, query = self.reader(*batch.question)
        shares = _edge_shares(batch, words)
        rank, ranks = graphs.seed(nodes.dtype), []
        for at, step in enumerate(self.steps):
            flow = _flow(batch, shares, rank)
            nodes, gathered = step(batch, flow, query, nodes, drop)
            if at < len(self.query_updates):
                arrived = torch.zeros_like(rank).index_add(0, flow.edges.targets, flow.weights)
                rank = torch.lerp(rank, arrived, _MOVING_SHARE)
                ranks.append(rank.detach().log())
                update = self.query_updates[at]
                assert isinstance(update, nn.Linear)
                read = rank[:, None] * drop.linear(update, gathered)
                query = torch.zeros_like(query).index_add(0, graphs.owners, read)
        return [*ranks, self._log_p(graphs, nodes, drop)]


def _edge_shares(batch: Batch, words: Tensor) -> Tensor:
    """`[edges]`, a softmax over each node's outgoing edges. A relation attends to the words that suit it."""
    graphs, mask = batch.graphs, batch.question.mask
    relations = batch.relations.index_select(1, graphs.pair_relations).permute(1, 2, 0)
    matches = words.index_select(0, graphs.pair_questions) @ relations / words.shape[2] ** 0.5
    attention = matches.masked_fill(~mask[graphs.pair_questions, :, None], MASKED).softmax(dim=1)
    scores = (attention * matches).sum(dim=1).T.flatten().index_select(0, graphs.rows)
    return softmax_by_source(graphs, scores)


def _flow(batch: Batch, shares: Tensor, rank: Tensor) -> Flow:
    graphs = batch.graphs
    weights = shares * rank.index_select(0, graphs.sources)
    (live,) = weights.nonzero(as_tuple=True)
    rows = torch.arange(len(live), device=live.device)
    edges = Edges.of(batch.engine, rows, graphs.slots[live] >> 1, (len(live), graphs.nodes))
    return Flow(edges, graphs.sources[live], graphs.rows[live], weights[live])
