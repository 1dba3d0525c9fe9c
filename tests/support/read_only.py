"""Stores that really cannot be written."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

_NOBODY = 65534


@contextmanager
def read_only_copy(path, *, folder_too=False):
    """A write-protected copy of a file. Import all that the block needs before it: it may lose its rights."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        copy.chmod(0o444)
        copy.parent.chmod(0o555 if folder_too else 0o777)
        is_root = os.geteuid() == 0  # Whom no permission binds.
        if is_root:
            os.setresuid(_NOBODY, _NOBODY, 0)
        try:
            yield copy
        finally:
            if is_root:
                os.setresuid(0, 0, 0)


@contextmanager
def read_only_server(server):
    server.restart("server.databases.default_to_read_only=true")
    try:
        yield
    finally:
        server.restart()
