"""A model made ready for many small batches: what is the same for each batch is done once."""

import copy
import platform
from typing import Any

import torch
from torch import Tensor, nn

from evigraph_common.encoders.runtime import loaded_once


class _PackedLinear(nn.Module):
    """A linear layer whose weights oneDNN has laid out beforehand, which a plain one does at each call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight, None)
        self._bias = layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")
        return outputs


class _KnownProjection(nn.Module):
    """A layer that knows its result for one constant tensor."""

    def __init__(self, layer: nn.Module, constant: Tensor) -> None:
        super().__init__()
        self.layer = layer
        self._constant = constant
        self._result: Tensor = layer(constant)

    def forward(self, inputs: Tensor) -> Tensor:
        is_known = inputs.data_ptr() == self._constant.data_ptr() and inputs.shape == self._constant.shape
        return self._result if is_known else self.layer(inputs)


@loaded_once
def streamlined(model: Any) -> Any:
    """A copy of a transformer that computes the same, for inference alone. The two share their tensors."""
    shared = {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}
    copied = copy.deepcopy(model, shared)
    with torch.no_grad():
        if _can_pack(copied):
            _pack_linear_layers(copied)
        if copied.config.model_type == "deberta-v2" and getattr(copied.config, "share_att_key", False):
            _project_positions_once(copied.base_model.encoder)
    return copied


def _can_pack(model: Any) -> bool:
    is_plain = model.device.type == "cpu" and model.dtype == torch.float32
    # Other architectures may read a layer's weights without calling it.
    is_known = model.config.model_type in ("bert", "deberta-v2", "distilbert", "roberta")
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_plain and is_known and is_x86 and torch.backends.mkldnn.is_available()


def _pack_linear_layers(model: nn.Module) -> None:
    for name, layer in list(model.named_modules()):
        if type(layer) is nn.Linear:
            model.set_submodule(name, _PackedLinear(layer))


def _project_positions_once(encoder: Any) -> None:
    """Each of DeBERTa's layers projects hundreds of distances, which can outnumber a batch's tokens."""
    if (distances := encoder.get_rel_embedding()) is None:
        return
    encoder.get_rel_embedding = lambda: distances
    for layer in encoder.layer:
        attention = layer.attention.self
        attention.query_proj = _KnownProjection(attention.query_proj, distances[None])
        attention.key_proj = _KnownProjection(attention.key_proj, distances[None])
