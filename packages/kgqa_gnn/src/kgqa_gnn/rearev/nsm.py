"""NSM (He et al., 2021): a walk over the subgraph, with one instruction from the question for each step."""

from torch import Tensor, nn

from kgqa_gnn.paths.tokens import PaddedText
from kgqa_gnn.rearev.backbone import GraphNetwork, Relations
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import EngineFactory
from kgqa_gnn.rearev.layers import Edges, WeightedSum
from kgqa_gnn.rearev.packing import PackedGraphs


class NsmLayer(WeightedSum):
    """h ← ReLU(E · dropout[h; m]), where m(v) sums p(u) · ReLU(W r * instruction) over the edges to v."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.relation = nn.Linear(dim, dim)
        self.combine = nn.Linear(2 * dim, dim)

    def forward(  # type: ignore[override]
        self,
        graphs: PackedGraphs,
        edges: Edges,
        vectors: Tensor,
        instruction: Tensor,
        p: Tensor,
        nodes: Tensor,
        drop: SharedDropout,
    ) -> Tensor:
        relations = self.relation(vectors).index_select(1, graphs.pair_relations)
        table = (relations * instruction.index_select(0, graphs.pair_questions)).relu_()
        messages = super().forward(edges, table.flatten(0, 1), p.index_select(0, graphs.sources))
        return drop.linear(self.combine, nodes, messages).relu_()


class Nsm(GraphNetwork):
    """The student network, trained on the answers alone. Its shape has an instruction for each layer."""

    def _add_layers(self) -> None:
        self.steps = nn.ModuleList(NsmLayer(self.shape.dim) for _ in range(self.shape.layers))
        self.score = nn.Linear(self.shape.dim, 1)

    def forward(
        self,
        graphs: PackedGraphs,
        question: PaddedText,
        relations: Relations,
        engine: EngineFactory,
        entities: Tensor | None = None,
    ) -> list[Tensor]:
        """Log-probabilities `[nodes]` after each step. The last is the prediction."""
        vectors, edges = self.read_relations(relations), Edges.to_nodes(engine, graphs)
        nodes = self._start(graphs, edges, vectors, entities)
        drop = self._node_dropout(nodes, 1)
        steps: list[Tensor] = []
        for step, instruction in zip(self.steps, self.instructions(question).unbind(1), strict=True):
            p = steps[-1].exp() if steps else graphs.seed(nodes.dtype)
            nodes = step(graphs, edges, vectors, instruction, p, nodes, drop)
            steps.append(self._log_p(graphs, nodes, drop))
        return steps
