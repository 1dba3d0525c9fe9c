"""GNN-RAG's ReaRev checkpoints as model folders."""

import logging
import pickle
import re
import tempfile
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor

from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, open_bytes
from evigraph_common.outputs import check_output_folder
from kgqa_gnn.data.dataset import Dataset
from kgqa_gnn.data.settings import Settings
from kgqa_gnn.paths.tokens import TokenEncoder
from kgqa_gnn.rearev.backbone import Shape
from kgqa_gnn.rearev.model import ReaRevCard, ReaRevModel, pagerank_retrieval
from kgqa_gnn.rearev.saved import MODEL_FILE, save_model
from kgqa_gnn.rearev.texts import warn_of_undotted

logger = logging.getLogger(__name__)

_TRANSFORMER = "instruction.node_encoder."
_UNUSED_NAMED = 20
_THEIR_NAMES = {
    r"reader\.project": "instruction.question_emb",
    r"question_views\.(\d+)": r"instruction.question_linear\1",
    r"context": "instruction.cq_linear",
    r"word_attention": "instruction.ca_linear",
    r"relation_attention": "self_att_r.attn_linear",
    r"initial": "type_layer.kb_self_linear",
    r"relation_layers\.(\d+)": r"reasoning.rel_linear\1",
    r"updates\.(\d+)": r"reasoning.e2e_linear\1",
    r"score": "reasoning.score_func",
    r"revisions\.(\d+)\.proposal": r"reform\1.fusion.r",
    r"revisions\.(\d+)\.gate": r"reform\1.fusion.g",
}


def import_checkpoint(
    checkpoint: StrPath,
    dataset: StrPath,
    out: StrPath,
    *,
    num_iter: int,
    settings: Settings | None = None,
    relation_word_emb: bool | None = None,
    normalized_gnn: bool | None = None,
) -> Shape:
    """Convert a ReaRev checkpoint of GNN-RAG to a model folder.

    The file does not record every option of its training. A warning names those that were not given, with
    the values assumed, and another the tensors that are left out.

    Args:
        checkpoint: The `.ckpt` file.
        dataset: The folder that it was trained on.
        out: The model folder to write.
        num_iter: Its `--num_iter` in training, which the file does not hold.
        settings: `encoder` names the transformer that it was trained with, and `mask_topics` says
            whether topic entities were kept out of its softmax.
        relation_word_emb: Its `--relation_word_emb` in training. Only True is supported.
        normalized_gnn: Its `--normalized_gnn` in training. Only False is supported.

    Returns:
        The sizes found in the checkpoint.

    Raises:
        InputError: The file is no such checkpoint, was trained with an option that is not supported or
            does not fit the encoder, or `out` holds other files.
        ServiceError: The pretrained encoder cannot be loaded.
    """
    settings = settings or Settings()
    check_output_folder(out, MODEL_FILE)
    if relation_word_emb is False:
        raise _unsupported("--relation_word_emb False", checkpoint)
    if normalized_gnn:
        raise _unsupported("--normalized_gnn True", checkpoint)
    tensors, data = _read(checkpoint), Dataset(dataset)
    _check_network(tensors, checkpoint)
    dim, width = _tensor(tensors, "instruction.question_emb.weight", checkpoint).shape
    layers = max(sum(bool(re.fullmatch(r"reasoning\.e2e_linear\d+\.weight", name)) for name in tensors), 1)
    shape = Shape(
        dim=dim,
        iterations=num_iter,
        instructions=(_tensor(tensors, "reasoning.e2e_linear0.weight", checkpoint).shape[-1] // dim - 1) // 2,
        layers=layers,
        dropout=settings.dropout,
        mask_topics=bool(settings.mask_topics),
    )
    card = ReaRevCard(
        settings=settings,
        shape=shape,
        width=width,
        retrieval=pagerank_retrieval(settings, layers),
        relations=data.vocabulary.relation_ids,
        sees_padding=True,
        dotted_relations=True,
    )
    with tempfile.TemporaryDirectory() as scratch:
        tuned = _save_if_tuned(tensors, settings.encoder, width, Path(scratch), checkpoint)
        model = ReaRevModel(card, "cpu", own_encoder=Path(scratch) if tuned else None)
        model.network.load_state_dict(_weights(tensors, model.network.state_dict(), checkpoint))
        save_model(model, out)
    _warn_of_assumptions(relation_word_emb, normalized_gnn, settings.mask_topics)
    _warn_of_unused(tensors, model.network.state_dict())
    warn_of_undotted(card.relations)
    return shape


def _unsupported(option: str, path: StrPath) -> InputError:
    cause = f"was trained with {option}, which is not supported: the imported model would give other answers"
    return InputError(f"{cause}. Train a model on its dataset with `kgqa-gnn train`", path)


def _check_network(tensors: Mapping[str, Tensor], path: StrPath) -> None:
    if f"{_TRANSFORMER}weight_ih_l0" in tensors:
        raise _unsupported("--lm lstm", path)
    if by_position := [name for name in tensors if name.startswith("reasoning.pos_emb")]:
        raise _unsupported(f"--pos_emb (it holds {preview(by_position, 1)})", path)
    for name in ("instruction.question_emb.weight", "reform0.fusion.r.weight"):
        _tensor(tensors, name, path)
    if checkpoint_name("initial.weight") not in tensors:
        raise _unsupported("entity embeddings in place of a type_layer", path)


def _warn_of_assumptions(
    relation_word_emb: bool | None, normalized_gnn: bool | None, mask_topics: bool | None
) -> None:
    given = {
        "--relation-word-emb True": relation_word_emb,
        "--normalized-gnn False": normalized_gnn,
        "--no-mask-topics": mask_topics,
    }
    assumed = [option for option, value in given.items() if value is None]
    logger.warning(
        "A checkpoint does not record how it was trained, so this import assumed %s. If that is wrong, the"
        " model gives other answers than in GNN-RAG: compare the figures of `evaluate` with its own.",
        ", ".join([*assumed, "GNN-RAG's default for any option that cannot be given here"]),
    )


def _warn_of_unused(tensors: Mapping[str, Tensor], ours: Mapping[str, Tensor]) -> None:
    left = tensors.keys() - map(checkpoint_name, ours)
    if modules := sorted({name.rsplit(".", 1)[0] for name in left if not name.startswith(_TRANSFORMER)}):
        logger.warning(
            "Left out, since ReaRev does not use them under these options: %s",
            preview(modules, _UNUSED_NAMED),
        )


def _read(path: StrPath) -> Mapping[str, Tensor]:
    with open_bytes(path) as stream:
        try:
            stored = torch.load(stream, map_location="cpu", weights_only=True)  # type: ignore[arg-type]
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError, ValueError) as error:
            cause = "is damaged, or holds more than tensors and is not safe to open"
            raise InputError(cause, path) from error
    tensors = stored.get("model_state_dict") if isinstance(stored, dict) else None
    if not isinstance(tensors, dict):
        raise InputError("has no 'model_state_dict', so it is no checkpoint of GNN-RAG", path)
    return {str(name): value for name, value in tensors.items() if isinstance(value, Tensor)}


def _tensor(tensors: Mapping[str, Tensor], name: str, path: StrPath) -> Tensor:
    if name not in tensors:
        cause = f"has no tensor {name!r}, so it is no checkpoint of ReaRev"
        raise InputError(f"{cause}; those of NSM and GraftNet cannot be imported", path)
    return tensors[name]


def checkpoint_name(ours: str) -> str:
    """What GNN-RAG calls one of our tensors."""
    module, part = ours.rsplit(".", 1)
    matches = ((re.fullmatch(pattern, module), theirs) for pattern, theirs in _THEIR_NAMES.items())
    return next(f"{match.expand(theirs)}.{part}" for match, theirs in matches if match)


def _weights(tensors: Mapping[str, Tensor], ours: Mapping[str, Tensor], path: StrPath) -> dict[str, Tensor]:
    weights = {name: _tensor(tensors, checkpoint_name(name), path) for name in ours}
    for name, found in weights.items():
        if found.shape != ours[name].shape:
            shapes = f"{list(found.shape)}, not {list(ours[name].shape)}"
            raise InputError(f"{checkpoint_name(name)} has the shape {shapes}", path)
    return weights


def _save_if_tuned(
    tensors: Mapping[str, Tensor], encoder: str, width: int, folder: Path, path: StrPath
) -> bool:
    """Save the checkpoint's transformer in `folder` if it is not the published one."""
    tokenizer, published = TokenEncoder(encoder, torch.device("cpu")).pretrained
    known = published.state_dict()
    computed = dict(published.named_buffers()).keys() - known.keys()  # Older versions of it saved these.
    stored = {
        name.removeprefix(_TRANSFORMER): tensors[name] for name in tensors if name.startswith(_TRANSFORMER)
    }
    stored = {name: tensor for name, tensor in stored.items() if name not in computed}
    unlike = [
        name for name, tensor in stored.items() if name not in known or tensor.shape != known[name].shape
    ]
    if stored:
        unlike += [name for name in known if name not in stored and not name.startswith("pooler.")]
    if unlike or width != published.config.hidden_size:
        cause = f"was not trained with {encoder} ({preview(unlike or ['the width'], 1)} differs)"
        raise InputError(f"{cause}; name its transformer with --encoder", path)
    if all(torch.equal(tensor.float(), known[name]) for name, tensor in stored.items()):
        return False
    tuned = deepcopy(published)
    tuned.load_state_dict(stored, strict=False)
    tuned.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return True
