"""What may be done with a SQLite store's files: the database, and the log of its latest changes."""

import os
from pathlib import Path
from typing import NamedTuple

_LOG_SUFFIXES = ("-wal", "-journal")


class FileState(NamedTuple):
    """Whatever another process writes changes one of these."""

    inode: int
    size: int
    changed_ns: int
    has_log: bool
    """Whether a log may hold changes that the database lacks."""


def file_state(file: Path) -> FileState:
    status = file.stat()
    return FileState(status.st_ino, status.st_size, status.st_mtime_ns, bool(filled_logs(file)))


def filled_logs(file: Path) -> list[Path]:
    return [log for suffix in _LOG_SUFFIXES if _size(log := Path(f"{file}{suffix}"))]


def delete_store(file: Path) -> None:
    """The logs go first, or a new database of that name would take them for its own."""
    for suffix in (*_LOG_SUFFIXES, "-shm", ""):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def write_obstacle(file: Path) -> str | None:
    """Why this user cannot write the store, whose log is made beside it. None if they can."""
    if not os.access(file.parent, os.W_OK):
        return "its folder is read-only"
    if file.exists() and not os.access(file, os.W_OK):
        return "it is read-only"
    return None


def why_not_opened(file: Path) -> str | None:
    """The cause behind SQLite's "unable to open database file", where the files show one."""
    if file.exists() and not os.access(file, os.R_OK):
        return "this user may not read it"
    obstacle = write_obstacle(file)
    if obstacle and (logs := filled_logs(file)):
        return (
            f"{logs[0].name} holds its latest changes, which cannot be read while {obstacle}; "
            "copy both files to where you may write them"
        )
    return obstacle


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0
