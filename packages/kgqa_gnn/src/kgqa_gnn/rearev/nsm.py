"""NSM (He et al., 2021): a walk over the subgraph, with one instruction from the question for each step."""

from torch import Tensor, nn

from kgqa_gnn.rearev.backbone import Batch, GraphNetwork
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.layers import WeightedSum


class NsmLayer(WeightedSum):
    """h ← ReLU(E · dropout[h; m]), where m(v) sums p(u) · ReLU(W r * instruction) over the edges to v."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.relation = nn.Linear(dim, dim)
        self.combine = nn.Linear(2 * dim, dim)

    def forward(  # type: ignore[override]
        self, batch: Batch, instruction: Tensor, p: Tensor, nodes: Tensor, drop: SharedDropout
    ) -> Tensor:
        graphs = batch.graphs
        table = (batch.by_pair(self.relation) * instruction.index_select(0, graphs.pair_questions)).relu_()
        messages = super().forward(batch.edges, table.flatten(0, 1), p.index_select(0, graphs.sources))
        return drop.linear(self.combine, nodes, messages).relu_()


class Nsm(GraphNetwork):
    """The student network, trained on the answers alone. Its shape has an instruction for each layer."""

    def _add_layers(self) -> None:
        self.steps = nn.ModuleList(NsmLayer(self.shape.dim) for _ in range(self.shape.layers))
        self.score = nn.Linear(self.shape.dim, 1)

    def _reason(self, batch: Batch, nodes: Tensor) -> list[Tensor]:
        drop = self._node_dropout(nodes, widest=1)
        steps: list[Tensor] = []
        for step, instruction in zip(self.steps, self.instructions(batch.question).unbind(1), strict=True):
            p = steps[-1].exp() if steps else batch.graphs.seed(nodes.dtype)
            nodes = step(batch, instruction, p, nodes, drop)
            steps.append(self._log_p(batch.graphs, nodes, drop))
        return steps
