"""Writing results so that a reader sees the old ones or the new ones, and never a part."""

import errno
import gzip
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import to_json

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, is_gzipped
from evigraph_common.staging import NEW, OLD, clear_leftovers, staging_beside


def _flush(path: Path) -> None:
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())


@contextmanager
def atomic_file(path: StrPath) -> Iterator[Path]:
    """Write a file whole or not at all.

    Args:
        path: The file to make or replace.

    Yields:
        A temporary path with the same suffix, which replaces `path` if the block succeeds.

    Raises:
        InputError: `path` is a folder or a device.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError("is not a file, so it cannot take the output", path)
    try:
        with staging_beside(target) as staging:
            temporary = staging / target.name
            yield temporary
            _flush(temporary)
            temporary.replace(target)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # A failed write names no file.
            error.filename = str(path)
        raise


def check_output_folder(path: StrPath, marker: str) -> None:
    """Refuse a folder that holds something other than an earlier output, known by its file `marker`.

    Call it before long work, so that the refusal comes first.
    """
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file, and the output is a folder", path)
    clear_leftovers(folder)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / marker).exists():
        raise InputError(f"holds other files and no {marker}; choose a new or empty folder", path)


@contextmanager
def atomic_folder(path: StrPath, marker: str, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Write a folder whole or not at all. What else lay in the old folder is the user's, and is kept.

    Args:
        path: The folder to make or replace.
        marker: The name of a file that every such output holds.
        stale: Patterns for the old output's entries that must not be kept.

    Yields:
        An empty folder, which replaces `path` if the block succeeds.

    Raises:
        InputError: `path` holds something other than an earlier output.
    """
    check_output_folder(path, marker)
    target = Path(path).resolve()
    with staging_beside(target) as staging:
        new = staging / NEW
        new.mkdir()
        yield new
        if target.exists():
            _carry_over(target, new, tuple(stale))
        for entry in new.rglob("*"):
            if entry.is_file() and os.access(entry, os.W_OK):
                _flush(entry)
        if target.exists():
            (staging / OLD).mkdir()
            target.rename(staging / OLD / target.name)
        new.rename(target)


def _carry_over(old: Path, new: Path, stale: tuple[str, ...]) -> None:
    for entry in old.iterdir():
        if (new / entry.name).exists() or any(entry.match(pattern) for pattern in stale):
            continue
        if entry.is_dir():
            shutil.copytree(entry, new / entry.name, symlinks=True)
        else:
            shutil.copy2(entry, new / entry.name, follow_symlinks=False)


def write_blocks(path: StrPath, blocks: Iterable[bytes]) -> None:
    """Write a file whole or not at all, gzipped if its name ends in `.gz`."""
    with atomic_file(path) as temporary, temporary.open("wb") as stream:
        if is_gzipped(path):
            with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed:
                packed.writelines(blocks)
        else:
            stream.writelines(blocks)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 text, as `write_blocks` does."""
    write_blocks(path, [text.encode()])


def json_bytes(value: object, indent: int | None = None) -> bytes:
    """JSON for plain values, pydantic models, dataclasses, dates and paths. NaN becomes null."""
    return to_json(value, indent=indent, inf_nan_mode="null")


def write_json(path: StrPath, value: object) -> None:
    """Write one indented JSON value, as `write_blocks` does."""
    write_blocks(path, [json_bytes(value, indent=2), b"\n"])


def write_jsonl(path: StrPath, records: Iterable[object]) -> None:
    """Write one JSON value a line, as `write_blocks` does."""
    write_blocks(path, (json_bytes(record) + b"\n" for record in records))
