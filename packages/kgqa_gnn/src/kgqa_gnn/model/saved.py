"""A model as a folder: `model.json`, `weights.safetensors` and, for ReaRev, the parts that it rests on."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder
from evigraph_common.saved import Format, load_arrays, save_arrays
from evigraph_common.schemas import validate
from kgqa_gnn.model.paths import PathCard, PathModel

MODEL_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
_FORMAT = Format("kgqa-model", 1)


def save_model(model: PathModel, folder: StrPath) -> None:
    with atomic_folder(folder, MODEL_FILE) as new:
        _FORMAT.write(new / MODEL_FILE, {"model": "paths"} | model.card.model_dump())
        save_arrays(new / WEIGHTS_FILE, {k: v.cpu().numpy() for k, v in model.network.state_dict().items()})


def load_model(folder: StrPath, device: str | None = None) -> PathModel:
    fields = _FORMAT.read(Path(folder) / MODEL_FILE)
    fields.pop("model")
    model = PathModel(validate(PathCard, fields), device)
    model.network.load_state_dict(
        {k: torch.from_numpy(v) for k, v in load_arrays(Path(folder) / WEIGHTS_FILE).items()}
    )
    return model
