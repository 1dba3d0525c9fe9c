"""A network's weights as a safetensors file."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from evigraph_common.errors import InputError
from evigraph_common.saved import load_arrays, save_arrays

WEIGHTS_FILE = "weights.safetensors"


def save_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    save_arrays(path, {name: tensor.cpu().numpy() for name, tensor in tensors.items()})


def load_weights(network: nn.Module, card: Path) -> None:
    """Fill the network that the file `card` describes from the weights beside that file."""
    path = card.with_name(WEIGHTS_FILE)
    try:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in load_arrays(path).items()})
    except RuntimeError as error:
        raise InputError(f"does not fit {card.name}", path) from error
