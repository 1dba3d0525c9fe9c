"""The weights that ship for finding facts. `tools/train_facts.py` fits them.

A change to the features that they weigh needs new weights.
"""

import hashlib
import logging
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evigraph_common.saved import Format, load_arrays, save_arrays

logger = logging.getLogger(__name__)

FORMAT = Format("evigraph fact verifier", 1)
FOLDER = Path(__file__).parent / "weights"

Arrays = dict[str, NDArray[np.float32]]

_BASE = "base"
_BFLOAT16_ERROR = 0.01


@cache
def load_part(name: str) -> Arrays:
    """One of `names`, `shortlist`, `adapter` and `calibration`."""
    FORMAT.read(FOLDER / "model.json")
    return {
        key: array.astype(np.float32) for key, array in load_arrays(FOLDER / f"{name}.safetensors").items()
    }


def save_part(name: str, arrays: Arrays, base: Any = None) -> None:
    """`base` is the pretrained model that the part belongs to."""
    arrays = arrays if base is None else arrays | {_BASE: _signature(base)}
    save_arrays(FOLDER / f"{name}.safetensors", {k: array.astype(np.float16) for k, array in arrays.items()})
    FORMAT.write(FOLDER / "model.json", {})
    load_part.cache_clear()


def part_for(name: str, model: Any) -> Arrays | None:
    """The part, if it was trained on this model. A copy in a folder has another name and the same weights."""
    arrays, own = load_part(name), _signature(model)
    if own.shape == arrays[_BASE].shape and np.allclose(own, arrays[_BASE], rtol=_BFLOAT16_ERROR, atol=1e-4):
        return {key: array for key, array in arrays.items() if key != _BASE}
    logger.warning("%s runs without the weights trained for the default model", model.name_or_path)
    return None


@cache
def weights_digest() -> str:
    return hashlib.sha256(
        b"".join(file.read_bytes() for file in sorted(FOLDER.glob("*.safetensors")))
    ).hexdigest()


def _signature(model: Any) -> NDArray[np.float32]:
    last_matrix = [weight for weight in model.parameters() if weight.dim() > 1][-1]
    return np.asarray(last_matrix[0].detach().float().cpu())
