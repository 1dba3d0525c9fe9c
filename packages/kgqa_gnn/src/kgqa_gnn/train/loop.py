"""The training loop: early stopping, exact resumption, and several processes under torchrun."""

import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, distributed, nn

from evigraph_common.errors import InputError
from evigraph_common.progress import track
from evigraph_common.schemas import Schema
from kgqa_gnn.config import Settings
from kgqa_gnn.data.arrays import Ints

logger = logging.getLogger(__name__)

_CLEAR_GAIN = 2e-4


class Epoch(Schema):
    """`dev_score` decides early stopping: the mean of Hits@1 and F1, or the right paths' probability."""

    epoch: int
    loss: float
    dev_hit: float
    dev_score: float


class Task(Protocol):
    """What a model gives the loop."""

    @property
    def network(self) -> nn.Module: ...

    def epoch_order(self, random: np.random.Generator) -> Ints:
        """The training examples of one epoch."""

    def loss(self, network: nn.Module, examples: Ints, random: np.random.Generator) -> Tensor: ...

    def validate(self) -> tuple[float, float]:
        """Hits@1 and the score to raise, on the dev questions."""


@dataclass
class TrainingState:
    """All that the next epoch depends on: each epoch seeds its own random numbers."""

    history: list[Epoch] = field(default_factory=list)
    weights: dict[str, Tensor] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    optimizer: dict[int, dict[str, Tensor]] = field(default_factory=dict)

    @property
    def best(self) -> Epoch:
        return max(reversed(self.history), key=lambda epoch: epoch.dev_score)

    def stalled(self, patience: int) -> bool:
        scores = [epoch.dev_score for epoch in self.history]
        return len(scores) > patience and max(scores[-patience:]) < max(scores[:-patience]) + _CLEAR_GAIN


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


@contextmanager
def process_group(device: str | None) -> Iterator[str | None]:
    """Join the other processes of a torchrun launch, if this is one. Yields this process's device."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield device
        return
    on_gpus = torch.cuda.is_available() and device in (None, "cuda")
    if on_gpus:
        device = f"cuda:{os.environ['LOCAL_RANK']}"
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if on_gpus else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def fit(
    task: Task,
    settings: Settings,
    state: TrainingState | None = None,
    after_epoch: Callable[[TrainingState], None] | None = None,
) -> TrainingState:
    """Train until the dev score stalls, and leave the best weights in the task's network."""
    assert settings.epochs and settings.patience and settings.learning_rate, "the task sets the defaults"
    state = state or TrainingState()
    network = task.network
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(trained, settings.learning_rate, fused=True)
    if state.history:
        network.load_state_dict(state.weights)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state.optimizer})
    shared = network
    if distributed.is_initialized():
        shared = nn.parallel.DistributedDataParallel(network, find_unused_parameters=True)

    while len(state.history) < settings.epochs and not state.stalled(settings.patience):
        number = len(state.history) + 1
        loss = _run_epoch(task, shared, optimizer, settings, number)
        if not math.isfinite(loss):
            raise InputError(f"the loss became {loss} in epoch {number}; lower learning_rate")
        hit, score = _from_main_process(task.validate)
        state.history.append(Epoch(epoch=number, loss=loss, dev_hit=hit, dev_score=score))
        state.weights = {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}
        state.optimizer = optimizer.state_dict()["state"]
        if state.best.epoch == number:
            state.best_weights = state.weights
        if after_epoch and is_main_process():
            after_epoch(state)
            logger.info("Epoch %d: loss %.4f, dev Hits@1 %.4f", number, loss, hit)
    network.load_state_dict(state.best_weights)
    return state


def _run_epoch(
    task: Task, network: nn.Module, optimizer: torch.optim.Optimizer, settings: Settings, number: int
) -> float:
    assert settings.batch_size
    rank, world = (
        (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    )
    order = task.epoch_order(np.random.default_rng([settings.seed, number]))
    # Every process must take as many steps as the others, so the order wraps around.
    order = np.resize(order, math.ceil(len(order) / world) * world)[rank::world]
    random = np.random.default_rng([settings.seed, number, rank + 1])
    torch.manual_seed(int(random.integers(2**63)))
    network.train()
    losses = []
    for start in track(range(0, len(order), settings.batch_size), f"Epoch {number}"):
        loss = task.loss(network, order[start : start + settings.batch_size], random)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), settings.gradient_clip, foreach=True)
        optimizer.step()
        losses.append(loss.detach())
    return float(torch.stack(losses).mean())


def _from_main_process(compute: Callable[[], tuple[float, float]]) -> tuple[float, float]:
    """One process validates, so that all stop at the same epoch."""
    if not distributed.is_initialized():
        return compute()
    on_gpus = distributed.get_backend() == "nccl"
    values: Any = compute() if is_main_process() else (0.0, 0.0)
    scores = torch.tensor(values, dtype=torch.float64, device="cuda" if on_gpus else "cpu")
    distributed.broadcast(scores, 0)
    return float(scores[0]), float(scores[1])
