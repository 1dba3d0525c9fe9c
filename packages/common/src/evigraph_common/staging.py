"""Hidden folders in which outputs are made, and the clearing of those that killed processes left.

A writer holds a lock for as long as its folder exists. The system frees the lock however the process ends, so
whoever can take it knows that the folder is abandoned. A process id would not tell that across containers.
"""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

NEW, OLD = "new", "old"
"""Where a staging folder holds an output folder, and under its own name the one that it replaces."""

# Earlier releases put the output's name after the token, and took no lock.
_LEFTOVER = re.compile(r"(\.partial-[0-9a-f]{8}(?:-.+)?)|(\.partial-[0-9a-f]{8})\.lock", re.DOTALL)
_IDLE_SECONDS_WITHOUT_LOCK = 24 * 3600


@contextmanager
def staging_beside(target: Path) -> Iterator[Path]:
    """An empty folder on `target`'s file system, which is removed after the block."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    clear_leftovers(target.parent)
    staging = target.with_name(f".partial-{secrets.token_hex(4)}")
    with ExitStack() as stack:
        stack.callback(_remove_file, _lock_of(staging))
        with suppress(OSError):  # A file system without locks must still take outputs.
            stack.enter_context(FileLock(_lock_of(staging)))
        try:
            staging.mkdir()
        except OSError as error:
            error.filename = str(target)
            raise
        stack.callback(_discard, staging)
        yield staging


def clear_leftovers(folder: Path) -> None:
    """Remove what dead writers left in `folder`. What cannot be removed stays, and stops nothing."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 - Path's is slower, and a folder may have thousands.
    except OSError:
        return
    for match in filter(None, map(_LEFTOVER.fullmatch, names)):
        with suppress(OSError):  # Such as the time-out of a lock that a live writer holds.
            _clear_if_abandoned(folder / (match[1] or match[2]))


def _clear_if_abandoned(staging: Path) -> None:
    from filelock import FileLock

    lock = _lock_of(staging)
    if lock.exists():
        with FileLock(lock, timeout=0):
            _discard(staging)
        _remove_file(lock)
        return
    changed = max(path.lstat().st_mtime for path in [staging, *staging.rglob("*")])
    if time.time() - changed > _IDLE_SECONDS_WITHOUT_LOCK:
        _discard(staging)
        _remove_file(staging)


def _discard(staging: Path) -> None:
    if (staging / NEW).is_dir():  # If it stopped between two renames, the earlier output exists only here.
        for earlier in staging.glob(f"{OLD}/*"):
            if not (home := staging.with_name(earlier.name)).exists():
                earlier.rename(home)
    shutil.rmtree(staging, ignore_errors=True)


def _lock_of(staging: Path) -> Path:
    return staging.with_name(f"{staging.name}.lock")


def _remove_file(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
