"""Dropout for the large tensors of one forward pass, fused with the linear map that follows it."""

from typing import Any

import torch
from torch import Tensor, nn

_SHIFTS = 2**16
_CPU_BLOCK = 2**17  # A block of this many values stays in the processor's cache, with its mask.
_GPU_BLOCK = 2**22


class SharedDropout:
    """Draws one mask, and gives each block of rows a window of it at a random shift.

    A mask of its own for each layer's node states would take a quarter of the time to train.
    """

    def __init__(self, rate: float, most_values: int, like: Tensor) -> None:
        """`most_values` is the size of the largest tensor to come, which spares a small batch a long mask."""
        self.active = rate > 0
        if self.active:
            self._block = min(most_values, _CPU_BLOCK if like.is_cpu else _GPU_BLOCK)
            self._mask = like.new_empty(self._block + _SHIFTS).uniform_().ge_(rate).div_(1 - rate)

    def add_product(self, onto: Tensor, values: Tensor, weight: Tensor, *, spend: bool = False) -> Tensor:
        """`onto += dropout(values) @ weight`, in place. `spend` saves a pass by overwriting `values`."""
        if not self.active:
            return onto.addmm_(values, weight)
        blocks = values.detach().split(max(self._block // values.shape[1], 1))
        masks = []
        for block, shift in zip(blocks, torch.randint(_SHIFTS, (len(blocks),)).tolist(), strict=True):
            masks.append(self._mask[shift : shift + block.numel()].view(block.shape))
        summed: Tensor = _MaskedProduct.apply(onto, values, weight, masks, spend)
        return summed

    def linear(self, layer: nn.Linear, *parts: Tensor) -> Tensor:
        """`layer(dropout(cat(parts)))`, without joining the parts."""
        sums = layer.bias.repeat(len(parts[0]), 1)
        weights = layer.weight.T.split([part.shape[1] for part in parts])
        for part, weight in zip(parts, weights, strict=True):
            sums = self.add_product(sums, part, weight)
        return sums


class _MaskedProduct(torch.autograd.Function):
    """Works a block of rows at a time in both directions, so the masked values never go out to memory."""

    @staticmethod
    def forward(
        ctx: Any, onto: Tensor, values: Tensor, weight: Tensor, masks: list[Tensor], spend: bool
    ) -> Tensor:
        ctx.masks, ctx.spent = masks, spend
        ctx.save_for_backward(values, weight)
        ctx.mark_dirty(onto)
        rows = [len(mask) for mask in masks]
        for sums, block, mask in zip(onto.split(rows), values.split(rows), masks, strict=True):
            sums.addmm_(block.mul_(mask) if spend else block * mask, weight)
        return onto

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        values, weight = ctx.saved_tensors
        transposed = weight.T.contiguous()
        for_values, for_transposed = values.new_empty(values.shape), torch.zeros_like(transposed)
        rows = [len(mask) for mask in ctx.masks]
        blocks = (whole.split(rows) for whole in (gradient, values, for_values))
        for incoming, block, outgoing, mask in zip(*blocks, ctx.masks, strict=True):
            for_transposed.addmm_(incoming.T, block if ctx.spent else block * mask)
            torch.mm(incoming, transposed, out=outgoing).mul_(mask)
        return gradient, for_values, for_transposed.T, None, None
