"""A training run's state after an epoch, stored in the model's folder so that it can be resumed."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from evigraph_common.errors import DamagedError, InputError, preview
from evigraph_common.saved import Format, load_arrays
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.data.records import Epoch
from kgqa_gnn.paths.weights import save_tensors
from kgqa_gnn.rearev.saved import STATE_FILES

_FORMAT = Format("kgqa-training", 1)
_CLEAR_GAIN = 5e-4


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


class _Progress(Schema):
    run: dict[str, object]
    history: list[Epoch]


def write_state(state: TrainingState, run: dict[str, object], folder: Path) -> None:
    """`run` holds whatever must be the same when training goes on."""
    progress, arrays = (folder / name for name in STATE_FILES)
    _FORMAT.write(progress, {"run": run, "history": state.history})
    tensors: dict[str, Tensor] = {}
    for group, part in [("last", state.weights), ("best", state.best_weights), *state.optimizer.items()]:
        tensors |= {f"{group}/{name}": tensor for name, tensor in part.items()}
    save_tensors(arrays, tensors)


def read_state(run: dict[str, object], folder: Path) -> TrainingState | None:
    path, arrays = (folder / name for name in STATE_FILES)
    if not path.is_file():
        return None
    progress = validate(_Progress, _FORMAT.read(path), path)
    if changed := [name for name, value in progress.run.items() if run.get(name) != value]:
        raise InputError(f"cannot be resumed: the run had another {preview(changed)}", folder)
    groups: dict[str, dict[str, Tensor]] = {}
    for key, array in load_arrays(arrays).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = torch.from_numpy(array).clone()
    weights, best_weights = groups.pop("last", {}), groups.pop("best", {})
    if not weights or weights.keys() != best_weights.keys() or not all(map(str.isdecimal, groups)):
        raise DamagedError("it holds no training state", arrays)
    optimizer = {int(at): moments for at, moments in groups.items()}
    return TrainingState(progress.history, weights, best_weights, optimizer)
