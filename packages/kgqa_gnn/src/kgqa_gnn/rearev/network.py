"""ReaRev (Mavromatis and Karypis, 2022): instructions read from a question steer a walk over its subgraph."""

import torch
from torch import Tensor, nn

from kgqa_gnn.rearev.backbone import Batch, GraphNetwork
from kgqa_gnn.rearev.layers import Edges, ReasoningLayer
from kgqa_gnn.rearev.packing import PackedGraphs


class Revision(nn.Module):
    """Gates each instruction towards what the topic entities have learned of their surroundings."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.proposal = nn.Linear(3 * dim, dim, bias=False)
        self.gate = nn.Linear(3 * dim, dim, bias=False)

    def forward(self, instruction: Tensor, topics: Tensor) -> Tensor:
        both = torch.cat([instruction, topics, instruction - topics], dim=-1)
        return torch.lerp(instruction, self.proposal(both), self.gate(both).sigmoid())


class ReaRev(GraphNetwork):
    """Reads instructions from a question, walks the subgraph by them, revises them and walks again."""

    def _add_layers(self) -> None:
        dim, count, layers = self.shape.dim, self.shape.instructions, self.shape.layers
        self.relation_layers = nn.ModuleList(nn.Linear(dim, dim) for _ in range(layers))
        self.updates = nn.ModuleList(ReasoningLayer((1 + 2 * count) * dim, dim) for _ in range(layers))
        self.score = nn.Linear(dim, 1)
        self.revisions = nn.ModuleList(Revision(dim) for _ in range(count))

    def _reason(self, batch: Batch, nodes: Tensor) -> list[Tensor]:
        graphs, question, vectors, engine, edges = batch
        instructions = self.instructions(question)
        drop = self._node_dropout(nodes, widest=2 * self.shape.instructions)
        # Dropout acts on each direction's sums, so then a node has a side for each.
        sides = 2 if drop.active else 1
        if drop.active:
            edges = Edges.of(engine, graphs.rows, graphs.slots, (2 * graphs.pairs, 2 * graphs.nodes))
        # A copy for each instruction, since broadcasting over rows this short is three times slower.
        tables = [layer(vectors).repeat(1, 1, self.shape.instructions) for layer in self.relation_layers]
        # A walk starts with all its probability on the topics, so its first layer needs only their edges.
        near = graphs.topic_edges()
        near_size = 2 * len(near.pairs), sides * len(near.targets)
        near_edges = Edges.of(engine, near.rows, near.slots * sides // 2, near_size)
        near_relations = tables[0].index_select(1, graphs.pair_relations[near.pairs])
        seed = graphs.seed(nodes.dtype).index_select(0, near.sources)
        first, *later = self.updates
        later_relations = [table.index_select(1, graphs.pair_relations) for table in tables[1:]]

        steps: list[Tensor] = []
        for iteration in range(self.shape.iterations):
            if iteration:
                instructions = self.revise(instructions, graphs, nodes)
            by_pair = instructions.flatten(1).index_select(0, graphs.pair_questions)
            messages = (near_relations * by_pair.index_select(0, near.pairs)).relu_()
            nodes = first(near_edges, messages, seed, nodes, drop, near.targets)
            steps.append(self._log_p(graphs, nodes, drop))
            for update, own_relations in zip(later, later_relations, strict=True):
                weights = steps[-1].exp().index_select(0, graphs.sources)
                nodes = update(edges, (own_relations * by_pair).relu_(), weights, nodes, drop, None)
                steps.append(self._log_p(graphs, nodes, drop))
        return steps

    def revise(self, instructions: Tensor, graphs: PackedGraphs, nodes: Tensor) -> Tensor:
        at_topics = nodes.index_select(0, graphs.topics)
        topics = torch.zeros_like(instructions[:, 0]).index_add(0, graphs.owners[graphs.topics], at_topics)
        revised = [revise(instructions[:, k], topics) for k, revise in enumerate(self.revisions)]
        return torch.stack(revised, dim=1)
