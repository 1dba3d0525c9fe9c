"""What we store: JSON and safetensors, stamped with a format and its version. Nothing is unpickled."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evigraph_common.checksums import arrays_checksum, check_plausible
from evigraph_common.errors import DamagedError, InputError
from evigraph_common.files import StrPath, read_bytes, read_json
from evigraph_common.limits import STREAM_BYTES
from evigraph_common.outputs import write_blocks, write_json

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CHECKSUM = "arrays_sha256"
_HEADER_LENGTH_BYTES = 8


@dataclass(frozen=True)
class Format:
    """A stored format, with the newest version that this release reads and the one that it writes."""

    name: str
    version: int

    @property
    def stamp(self) -> dict[str, Any]:
        """The fields that mark stored data as this format and version."""
        return {"format": self.name, "format_version": self.version}

    def check(self, stored: object, source: StrPath) -> int:
        """The version in a stored stamp. Another format, or a newer version, is refused."""
        if not isinstance(stored, Mapping) or not str(stored.get("format_version")).isdecimal():
            raise InputError(f"has no format version, so it is no {self.name}", source)
        if stored.get("format") != self.name:
            raise InputError(f"has the format {stored.get('format')!r}, not {self.name!r}", source)
        version = int(stored["format_version"])
        if version > self.version:
            cause = f"has {self.name} version {version}, and this release reads up to {self.version}"
            raise InputError(f"{cause}; upgrade Evigraph", source)
        return version

    def write(self, path: StrPath, fields: Mapping[str, object]) -> None:
        """Write `fields` as a JSON object, with the stamp."""
        write_json(path, self.stamp | dict(fields))

    def read(self, path: StrPath) -> dict[str, Any]:
        """The fields that `write` stored, without the stamp."""
        stored = read_json(path)
        self.check(stored, path)
        return {name: value for name, value in stored.items() if name not in self.stamp}


def save_arrays(path: StrPath, arrays: "Mapping[str, NDArray[Any]]") -> None:
    """Write named arrays as a safetensors file. Their checksum is metadata, which readers may ignore."""
    import numpy as np
    from safetensors.numpy import save

    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_blocks(path, [save(contiguous, {_CHECKSUM: arrays_checksum(contiguous)})])


def load_arrays(path: StrPath) -> "dict[str, NDArray[Any]]":
    """The named arrays of a safetensors file. A damaged one is a `DamagedError`."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    content = read_bytes(path, STREAM_BYTES)
    try:
        arrays = load(content)
    except (SafetensorError, KeyError) as error:  # The second is for a type that numpy lacks.
        raise DamagedError(str(error), path) from error
    checksum = _metadata(content).get(_CHECKSUM)
    if checksum is None:
        check_plausible(arrays, content, path)
    elif checksum != arrays_checksum(arrays):
        raise DamagedError("its checksum does not match", path)
    return arrays


def _metadata(content: bytes) -> dict[str, str]:
    """The library gives it only for a file on disk, which another process may have replaced by now."""
    length = int.from_bytes(content[:_HEADER_LENGTH_BYTES], "little")
    header = json.loads(content[_HEADER_LENGTH_BYTES : _HEADER_LENGTH_BYTES + length])
    return header.get("__metadata__") or {}


def cache_root() -> Path:
    """`EVIGRAPH_CACHE`, or our folder in the user's cache. It may not exist."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("EVIGRAPH_CACHE") or user_cache_path("evigraph"))


def cache_folder(name: str) -> Path:
    """A folder for results that can be computed again, under `EVIGRAPH_CACHE` or the user's cache."""
    folder = cache_root() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
