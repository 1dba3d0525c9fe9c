"""A model as a folder: `model.json`, `weights.safetensors` and the parts that a graph network rests on."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from torch import Tensor

from evigraph_common.checksums import verify_checksums, write_checksums
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder
from evigraph_common.saved import Format, load_arrays
from evigraph_common.schemas import validate
from kgqa_gnn.data.dataset import RETRIEVER_FOLDER, Retrieval
from kgqa_gnn.data.kb import KbVocabulary
from kgqa_gnn.data.settings import EngineName
from kgqa_gnn.paths.model import PathCard, PathModel
from kgqa_gnn.paths.weights import WEIGHTS_FILE, load_weights, save_tensors
from kgqa_gnn.programs.model import ProgramModel
from kgqa_gnn.programs.ranker import RANKER_FILE, Ranker

if TYPE_CHECKING:
    from kgqa_gnn.rearev.model import ReaRevModel

logger = logging.getLogger(__name__)

Model: TypeAlias = "PathModel | ReaRevModel"

MODEL_FILE = "model.json"
ENCODER_FOLDER = "encoder"
STATE_FILES = ("training.json", "training.safetensors")
CURVES_FILE = "curves.png"
# What an earlier model may have left in a folder that a new one replaces.
MODEL_PARTS = (RETRIEVER_FOLDER, ENCODER_FOLDER, *STATE_FILES, CURVES_FILE, RANKER_FILE)

_FORMAT = Format("kgqa-model", 2)


def write_model(model: Model, folder: Path, weights: Mapping[str, Tensor] | None = None) -> None:
    """Write into a folder that the caller makes atomic. `weights` stand in for the network's present ones."""
    _FORMAT.write(folder / MODEL_FILE, model.card.model_dump())
    save_tensors(folder / WEIGHTS_FILE, weights or model.network.state_dict())
    if isinstance(model, PathModel):
        if model.programs:
            model.programs.ranker.save(folder / RANKER_FILE)
    else:
        if model.retriever.paths:
            write_model(model.retriever.paths, folder / RETRIEVER_FOLDER)
        if model.own_encoder:
            for part in model.own_encoder.pretrained:
                part.save_pretrained(folder / ENCODER_FOLDER)
            write_checksums(folder / ENCODER_FOLDER)


def save_model(model: Model, folder: StrPath) -> None:
    with atomic_folder(folder, MODEL_FILE, MODEL_PARTS) as new:
        write_model(model, new)


def load_model(folder: StrPath, device: str | None = None, engine: EngineName = "torch") -> Model:
    """Open a model of either kind."""
    path, encoder = Path(folder, MODEL_FILE), Path(folder, ENCODER_FOLDER)
    if not path.is_file():
        raise InputError(f"is no model folder: it has no {MODEL_FILE}", folder)
    fields = _FORMAT.read(path)
    model: Model
    if fields.get("model") == "paths":
        model = PathModel(validate(PathCard, fields, path), device)
        if (ranker := Path(folder, RANKER_FILE)).is_file():
            model.programs = ProgramModel(Ranker.load(ranker))
    else:
        from kgqa_gnn.rearev.model import ReaRevCard, ReaRevModel  # The path model needs no PyG.

        card = validate(ReaRevCard, fields, path)
        paths = load_retriever(folder, card.retrieval, device)
        if not verify_checksums(encoder):
            for weights in encoder.glob("*.safetensors"):
                load_arrays(weights)  # For its checks: transformers would end in a traceback.
        model = ReaRevModel(card, device, engine, paths, encoder if encoder.is_dir() else None)
    load_weights(model.network, path)
    return model


def load_retriever(home: StrPath, retrieval: Retrieval, device: str | None) -> PathModel | None:
    """The path model that cuts subgraphs for the dataset or model in `home`. PageRank needs none."""
    if retrieval.retriever != "paths":
        return None
    folder = Path(home, RETRIEVER_FOLDER)
    model = load_model(folder, device)
    if not isinstance(model, PathModel):
        raise InputError("holds a graph network in place of a path model", folder)
    return model


def warn_of_new_relations(model: Model, vocabulary: KbVocabulary) -> None:
    known = set(model.card.relations)
    if new := [relation for relation in vocabulary.relation_ids if relation not in known]:
        logger.warning("The model was not trained on the relations %s; it goes by their names", preview(new))
