"""Dropout for the large tensors of one forward pass."""

import torch
from torch import Tensor

_SHIFTS = 2**16


class SharedDropout:
    """Draws one long mask, and gives each use a window of it at a random shift.

    A mask of its own for each layer's node states would take a quarter of the time to train.
    """

    def __init__(self, rate: float, most_values: int, like: Tensor) -> None:
        self.active = rate > 0
        if self.active:
            self._mask = like.new_empty(most_values + _SHIFTS).uniform_().ge_(rate).div_(1 - rate)

    def __call__(self, values: Tensor) -> Tensor:
        if not self.active:
            return values
        shift = int(torch.randint(_SHIFTS, ()))
        return values * self._mask[shift : shift + values.numel()].view(values.shape)
