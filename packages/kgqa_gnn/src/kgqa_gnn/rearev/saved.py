"""A model as a folder: `model.json`, `weights.safetensors` and, for ReaRev, the parts that it rests on."""

import logging
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder
from evigraph_common.saved import Format, load_arrays, save_arrays
from evigraph_common.schemas import validate
from kgqa_gnn.data.dataset import RETRIEVER_FOLDER
from kgqa_gnn.data.kb import KbVocabulary
from kgqa_gnn.data.settings import EngineName
from kgqa_gnn.paths.model import PathCard, PathModel
from kgqa_gnn.rearev.model import ReaRevCard, ReaRevModel

logger = logging.getLogger(__name__)

Model = PathModel | ReaRevModel

MODEL_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
ENCODER_FOLDER = "encoder"
STATE_FILES = ("training.json", "training.safetensors")
CURVES_FILE = "curves.png"
# What an earlier model may have left in a folder that a new one replaces.
MODEL_PARTS = (RETRIEVER_FOLDER, ENCODER_FOLDER, *STATE_FILES, CURVES_FILE)

_FORMAT = Format("kgqa-model", 1)


def write_model(model: Model, folder: Path, weights: Mapping[str, Tensor] | None = None) -> None:
    """Write into a folder that the caller makes atomic. `weights` stand in for the network's present ones."""
    _FORMAT.write(folder / MODEL_FILE, model.card.model_dump())
    tensors = weights or model.network.state_dict()
    save_arrays(folder / WEIGHTS_FILE, {name: tensor.cpu().numpy() for name, tensor in tensors.items()})
    if isinstance(model, ReaRevModel):
        if model.retriever.paths:
            write_model(model.retriever.paths, folder / RETRIEVER_FOLDER)
        if model.own_encoder:
            for part in model.own_encoder.pretrained:
                part.save_pretrained(folder / ENCODER_FOLDER)


def save_model(model: Model, folder: StrPath) -> None:
    with atomic_folder(folder, MODEL_FILE, MODEL_PARTS) as new:
        write_model(model, new)


def load_model(folder: StrPath, device: str | None = None, engine: EngineName = "torch") -> Model:
    home = Path(folder)
    if not (home / MODEL_FILE).is_file():
        raise InputError(f"is no model folder: it has no {MODEL_FILE}", folder)
    fields = _FORMAT.read(home / MODEL_FILE)
    model: Model
    if fields.get("model") == "paths":
        model = PathModel(validate(PathCard, fields, home / MODEL_FILE), device)
    else:
        card = validate(ReaRevCard, fields, home / MODEL_FILE)
        paths = (
            load_path_model(home / RETRIEVER_FOLDER, device) if card.retrieval.retriever == "paths" else None
        )
        encoder = home / ENCODER_FOLDER
        model = ReaRevModel(card, device, engine, paths, encoder if encoder.is_dir() else None)
    weights = {name: torch.from_numpy(array) for name, array in load_arrays(home / WEIGHTS_FILE).items()}
    try:
        model.network.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(f"does not fit {MODEL_FILE}", home / WEIGHTS_FILE) from error
    return model


def load_path_model(folder: StrPath, device: str | None = None) -> PathModel:
    model = load_model(folder, device)
    if not isinstance(model, PathModel):
        raise InputError("holds ReaRev in place of a path model", folder)
    return model


def warn_of_new_relations(model: Model, vocabulary: KbVocabulary) -> None:
    known = set(model.card.relations)
    if new := [relation for relation in vocabulary.relation_ids if relation not in known]:
        logger.warning("The model was not trained on the relations %s; it goes by their names", preview(new))
