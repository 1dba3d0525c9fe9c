"""The training loop: early stopping, exact resumption, and several processes under torchrun."""

import logging
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, distributed, nn

from evigraph_common.errors import InputError
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import Ints, T
from kgqa_gnn.data.records import Epoch
from kgqa_gnn.data.settings import Settings
from kgqa_gnn.train.state import TrainingState

logger = logging.getLogger(__name__)


class Task(Protocol):
    """What a model gives the loop."""

    settings: Settings
    network: nn.Module

    def epoch_order(self, random: np.random.Generator) -> Ints:
        """The training examples of one epoch."""

    def loss(self, network: nn.Module, examples: Ints, random: np.random.Generator) -> Tensor: ...

    def validate(self) -> tuple[float, float]:
        """Hits@1 and the score to raise, on the dev questions."""

    def finish(self) -> None:
        """Called once the network holds its best weights."""


def training_and_dev(train: Sequence[T], dev: Sequence[T], seed: int) -> tuple[Sequence[T], Sequence[T]]:
    """Without dev questions, a tenth of `train` is held out. Of fewer than ten, all do both jobs."""
    if dev:
        return train, dev
    order = np.random.default_rng(seed).permutation(len(train))
    held, kept = (sorted(part) for part in np.split(order, [len(train) // 10]))
    return [train[at] for at in kept], [train[at] for at in held] or train


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


@contextmanager
def process_group(device: str | None) -> Iterator[str | None]:
    """Join the other processes of a torchrun launch, if this is one. Yields this process's device."""
    if process_count() == 1:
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
    state: TrainingState | None = None,
    after_epoch: Callable[[TrainingState], None] | None = None,
) -> TrainingState:
    """Train until the dev score stalls, and leave the best weights in the task's network."""
    settings = task.settings
    assert settings.epochs and settings.patience, "the task sets the defaults"
    state = state or TrainingState()
    network = task.network
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(trained, fused=True, eps=settings.adam_epsilon)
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
        hit, score = _validate(task)
        state.history.append(Epoch(epoch=number, loss=loss, dev_hit=hit, dev_score=score))
        state.weights = {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}
        state.optimizer = optimizer.state_dict()["state"]
        if state.best.epoch == number:
            state.best_weights = state.weights
        if after_epoch and is_main_process():
            after_epoch(state)
            logger.info("Epoch %d: loss %.4f, dev Hits@1 %.4f", number, loss, hit)
    network.load_state_dict(state.best_weights)
    task.finish()
    return state


def _run_epoch(
    task: Task, network: nn.Module, optimizer: torch.optim.Optimizer, settings: Settings, number: int
) -> float:
    assert settings.batch_size and settings.learning_rate and settings.learning_rate_decay
    optimizer.param_groups[0]["lr"] = settings.learning_rate * settings.learning_rate_decay ** (number - 1)
    rank, world = 0, 1
    if distributed.is_initialized():
        rank, world = distributed.get_rank(), distributed.get_world_size()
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
    mean = torch.stack(losses).mean()
    if world > 1:
        distributed.all_reduce(mean)
    return float(mean) / world


def _validate(task: Task) -> tuple[float, float]:
    """One process validates, so that all stop at the same epoch."""
    if not distributed.is_initialized():
        return task.validate()
    scores = [task.validate() if is_main_process() else (0.0, 0.0)]
    distributed.broadcast_object_list(scores)
    return scores[0]
