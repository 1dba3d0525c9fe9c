"""Stores that really cannot be written."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

_NOBODY = 65534


@contextmanager
def without_privileges():
    """No permission binds root. Import all that the block needs before it: it may lose the right to."""
    is_root = os.geteuid() == 0
    if is_root:
        os.setresuid(_NOBODY, _NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)


@contextmanager
def read_only_copy(path, *, folder_too=False, mode=0o444, beside=()):
    """A write-protected copy of a file, and of those with the endings `beside`, `without_privileges`."""
    with tempfile.TemporaryDirectory() as folder:
        for ending in ("", *beside):
            Path(shutil.copy(f"{path}{ending}", folder)).chmod(mode)
        Path(folder).chmod(0o555 if folder_too else 0o777)
        with without_privileges():
            yield Path(folder, Path(path).name)


@contextmanager
def as_owner(copy):
    """Have the right to write a `read_only_copy` for a while."""
    was_root = os.getresuid() == (_NOBODY, _NOBODY, 0)
    if was_root:
        os.setresuid(0, 0, 0)
    modes = {path: path.stat().st_mode for path in (copy, copy.parent)}
    for path, mode in modes.items():
        path.chmod(mode | 0o200)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
        if was_root:
            os.setresuid(_NOBODY, _NOBODY, 0)


@contextmanager
def read_only_server(server):
    server.restart("server.databases.default_to_read_only=true")
    try:
        yield
    finally:
        server.restart()
