"""How a trained model is stored: a folder with a card in JSON, and the arrays of its parts by dotted name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder
from evigraph_common.saved import Format, load_arrays, save_arrays
from evigraph_common.schemas import Schema

CARD_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
WEIGHTS_FOLDER = Path(__file__).parent
"""Holds the models that ship trained, one in each folder."""

Arrays = dict[str, NDArray[Any]]
T = TypeVar("T")


def save_model(folder: StrPath, card_format: Format, card: Schema, arrays: Arrays) -> None:
    """Write both files of a model's folder, or neither."""
    with atomic_folder(folder, CARD_FILE) as temporary:
        save_arrays(temporary / WEIGHTS_FILE, arrays)
        card_format.write(temporary / CARD_FILE, card.model_dump())


def load_weights(folder: StrPath, assemble: Callable[[Arrays], T]) -> T:
    """What `assemble` makes of a model's arrays. If it cannot, the error names their file."""
    path = Path(folder, WEIGHTS_FILE)
    arrays = load_arrays(path)
    try:
        return assemble(arrays)
    except InputError:
        raise
    except (LookupError, OverflowError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"does not fit {CARD_FILE}, or is damaged ({error!r})", path) from error


def nest(prefix: str, arrays: Arrays) -> Arrays:
    """`arrays`, with `prefix` and a dot before each name."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that `nest` put under `prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


class StoredPart:
    """A dataclass of arrays and further parts. Its fields' names are stored, so they cannot change freely."""

    def arrays(self) -> Arrays:
        """Every field but the lists of texts, which belong in the card."""
        arrays: Arrays = {}
        for name, value in vars(self).items():
            if isinstance(value, StoredPart):
                arrays |= nest(name, value.arrays())
            elif not isinstance(value, list):
                arrays[name] = np.asarray(value)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, **fields: object) -> Self:
        """The reverse of `arrays`. `fields` are those that the card held."""
        for name, kind in get_type_hints(cls).items():
            if hasattr(kind, "from_arrays"):
                fields[name] = kind.from_arrays(unnest(name, arrays))
            elif name not in fields:
                fields[name] = arrays[name].item() if kind is int else arrays[name]
        return cls(**fields)
