"""Telling damaged weights and tables from sound ones."""

import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evigraph_common.errors import DamagedError, InputError
from evigraph_common.files import StrPath, open_bytes, read_json
from evigraph_common.outputs import write_json

if TYPE_CHECKING:
    from numpy.typing import NDArray

logger = logging.getLogger(__name__)

_FOLDER_CHECKSUMS = "checksums.json"
_LARGEST_NUMBER = 1e15
_LEAST_SUSPECT_ZEROS = 4096


def arrays_checksum(arrays: "Mapping[str, NDArray[Any]]") -> str:
    """The SHA-256 of contiguous arrays, with their names, types and shapes. It is stored, so it is fixed."""
    checksum = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        checksum.update(f"{name} {array.dtype.str} {list(array.shape)}\n".encode())
        checksum.update(array.reshape(-1).data)
    return checksum.hexdigest()


def check_plausible(arrays: "Mapping[str, NDArray[Any]]", content: bytes, path: StrPath) -> None:
    """For a file without a checksum. Junk reads as absurd numbers; zeros may be real, so they only warn."""
    import numpy as np

    for name, array in arrays.items():
        with np.errstate(invalid="ignore"):
            sizes = np.abs(array.astype(np.float64))
        if not ((sizes <= _LARGEST_NUMBER) | np.isinf(sizes)).all():  # NaN fails both.
            raise DamagedError(f"{name!r} holds numbers that no training gives", path)
    if bytes(max(len(content) // 3, _LEAST_SUSPECT_ZEROS)) in content:
        logger.warning("%s may be damaged: it has no checksum, and a third of it or more is zeros", path)


def write_checksums(folder: Path) -> None:
    """Note the SHA-256 of each file in a folder that another library wrote."""
    write_json(folder / _FOLDER_CHECKSUMS, {path.name: _sha256(path) for path in sorted(folder.iterdir())})


def verify_checksums(folder: Path) -> bool:
    """Raise `DamagedError` for a file that is not as `write_checksums` noted. False if it noted none."""
    listing = folder / _FOLDER_CHECKSUMS
    if not listing.exists():
        return False
    try:
        expected = dict(read_json(listing))
    except (InputError, TypeError, ValueError) as error:
        raise DamagedError("it is no list of checksums", listing) from error
    for name, checksum in expected.items():
        if not (folder / name).is_file():
            raise DamagedError(f"it lacks {name}", folder)
        if _sha256(folder / name) != checksum:
            raise DamagedError("its checksum does not match", folder / name)
    return True


def _sha256(path: Path) -> str:
    with open_bytes(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[arg-type]
