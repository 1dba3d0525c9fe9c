"""Message passing. Both engines compute out[target] = Σ over its edges of weight · table[row]."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from evigraph_common.errors import InputError
from kgqa_gnn.data.arrays import stable_order
from kgqa_gnn.data.settings import EngineName

Engine = Callable[[Tensor, Tensor], Tensor]  # From the table and the edges' weights.
# From each edge's row and target, sorted by target, and the numbers of rows and targets.
EngineFactory = Callable[[Tensor, Tensor, int, int], Engine]


def engine_named(name: EngineName) -> EngineFactory:
    if name == "dgl":
        _import_dgl()
        return DglEngine
    return TorchEngine


def _starts(groups: Tensor, count: int) -> Tensor:
    sizes = torch.bincount(groups, minlength=count)
    return sizes.cumsum(0) - sizes


class TorchEngine:
    """`embedding_bag` gathers, weighs and sums in one pass, with no tensor of messages in between."""

    def __init__(self, rows: Tensor, targets: Tensor, row_count: int, target_count: int) -> None:
        self._rows, self._targets, self._row_count = rows, targets, row_count
        self._starts = _starts(targets, target_count)

    def __call__(self, table: Tensor, weights: Tensor) -> Tensor:
        sums = functional.embedding_bag(
            self._rows, table.detach(), self._starts, mode="sum", per_sample_weights=weights
        )
        if table.requires_grad:
            sums = _TableGradient.apply(sums, table, weights.detach(), self)
        return sums

    @cached_property
    def _by_row(self) -> tuple[Tensor, Tensor, Tensor]:
        order = torch.from_numpy(stable_order(self._rows.cpu().numpy())).to(self._rows.device)
        return order, self._targets[order], _starts(self._rows, self._row_count)

    def transposed(self, values: Tensor, weights: Tensor) -> Tensor:
        """out[row] = Σ over its edges of weight · values[target]."""
        order, targets, starts = self._by_row
        return functional.embedding_bag(
            targets, values, starts, mode="sum", per_sample_weights=weights.index_select(0, order)
        )


class _TableGradient(torch.autograd.Function):
    """Passes the sums on, and gives the table its gradient without sorting the edges in every layer."""

    @staticmethod
    def forward(ctx: Any, sums: Tensor, table: Tensor, weights: Tensor, engine: TorchEngine) -> Tensor:
        ctx.engine = engine
        ctx.save_for_backward(weights)
        return sums.detach()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        gradient = gradient.contiguous()
        return gradient, ctx.engine.transposed(gradient, *ctx.saved_tensors), None, None


class DglEngine:
    """A bipartite graph from the table's rows to the targets."""

    def __init__(self, rows: Tensor, targets: Tensor, row_count: int, target_count: int) -> None:
        self._dgl = _import_dgl()
        if rows.device.type != "cpu":
            try:
                self._dgl.graph(([], [])).to(rows.device)
            except self._dgl.DGLError as error:
                cause = f"this build of DGL does not run on {rows.device}; use --device cpu"
                raise InputError(cause) from error
        edges = {("row", "sends", "target"): (rows, targets)}
        self._graph = self._dgl.heterograph(edges, {"row": row_count, "target": target_count})

    def __call__(self, table: Tensor, weights: Tensor) -> Tensor:
        sums: Tensor = self._dgl.ops.u_mul_e_sum(self._graph, table, weights[:, None])
        return sums


def _import_dgl() -> Any:
    os.environ.setdefault("DGLBACKEND", "pytorch")
    try:
        import dgl
    except ImportError as error:
        raise InputError("the dgl engine needs the extra `dgl`, which installs on Python 3.11") from error
    return dgl
