"""Caches on disk. They only save time, so damage or a folder that cannot be written costs one warning."""

import hashlib
import logging
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from evigraph_common.errors import InputError
from evigraph_common.outputs import atomic_file
from evigraph_common.saved import cache_folder, cache_root

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Part of the file's name, so that releases with different layouts share a folder without meeting.
_FORMAT_VERSION = 1
_LOCK_SECONDS = 60
_ENTRIES = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)"
# SQLite checks no value. A table of its own keeps the file open to releases that know no checksums.
_CHECKSUMS = "CREATE TABLE IF NOT EXISTS checksums (key BLOB PRIMARY KEY, checksum INTEGER) WITHOUT ROWID"
_DAMAGE_CODES = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
}

_first_failures: dict[Path, object] = {}


def warn_of_unusable_cache(cause: object) -> None:
    """Say that results cannot be kept: once in a process, whichever caches meet it."""
    root, this_call = cache_root(), object()
    if _first_failures.setdefault(root, this_call) is this_call:
        message = "The cache %s cannot be written (%s); going on without it. EVIGRAPH_CACHE names another."
        logger.warning(message, root, cause)


def _warn_of_damage(kind: str, cause: object) -> None:
    logger.warning("The %s cache is damaged (%s); building it again", kind, cause)


def cached_folder(kind: str, name: str, build: Callable[[Path], None], load: Callable[[Path], T | None]) -> T:
    """Something that is built once into a folder of the cache. Safe across processes.

    Args:
        kind: The cache's name.
        name: What tells this folder from the others of its kind.
        build: Fills an empty folder.
        load: Opens a folder, which may be deleted afterwards. It gives None for one that is absent,
            unfinished or outdated, and raises `InputError` for a damaged one.

    Returns:
        What `load` gave.
    """
    from filelock import FileLock

    try:
        folder = cache_folder(kind) / name
        with FileLock(f"{folder}.lock"):
            try:
                if (found := load(folder)) is not None:
                    return found
            except InputError as error:
                _warn_of_damage(kind, error)
            return _build_and_load(folder, build, load)
    except OSError as error:
        failure = error
    with suppress(InputError, OSError):  # A read-only cache may hold it already.
        if (found := load(cache_root() / kind / name)) is not None:
            return found
    warn_of_unusable_cache(failure)
    with tempfile.TemporaryDirectory(prefix="evigraph-", ignore_cleanup_errors=True) as scratch:
        return _build_and_load(Path(scratch, name), build, load)


def _build_and_load(folder: Path, build: Callable[[Path], None], load: Callable[[Path], T | None]) -> T:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        build(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    if (built := load(folder)) is None:
        raise InputError("changed while it was being built; run the command again", folder)
    return built


class _DamageFoundError(Exception):
    """A cache file that SQLite accepts, and that is not as it was written."""


class ContentCache:
    """Bytes by text, for one `producer` (a model and its settings). Safe across processes.

    What an earlier release stored for the same producer under the name `formerly` is read too.
    """

    def __init__(self, kind: str, producer: str, *, formerly: str | None = None) -> None:
        self._kind = kind
        self._former = ContentCache(kind, formerly) if formerly else None
        self._name = f"{_digest(producer).hex()}.v{_FORMAT_VERSION}.sqlite"

    @property
    def _path(self) -> Path:
        return cache_root() / self._kind / self._name

    def get(self, texts: Iterable[str]) -> dict[str, bytes]:
        """The stored values, for those of `texts` that have one."""
        texts = list(texts)
        found = self._get_own(texts)
        if self._former and (missing := [text for text in texts if text not in found]):
            found |= self._former.get(missing)
        return found

    def _get_own(self, texts: Iterable[str]) -> dict[str, bytes]:
        try:
            if self._path.exists():
                return self._use(lambda connection: _read(connection, texts)) or {}
        except (sqlite3.Error, OSError, InputError) as error:
            warn_of_unusable_cache(error)
        return {}

    def put(self, values: Mapping[str, bytes]) -> None:
        """Store values by their texts, in place of any earlier ones."""
        try:
            if not self._path.exists():
                self._start_anew(replacing=None)
            if self._use(lambda connection: _write(connection, values)) is None:
                self._use(lambda connection: _write(connection, values))
        except (sqlite3.Error, OSError, InputError) as error:
            warn_of_unusable_cache(error)

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """Do `work` in a transaction. None if the file was damaged, and has given way to an empty cache."""
        status = self._path.stat()
        try:
            if not status.st_size:
                raise _DamageFoundError("its file is empty")
            with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as connection, connection:
                return work(connection)
        except (sqlite3.Error, UnicodeDecodeError, _DamageFoundError) as error:
            # SQLite's message about a damaged schema quotes it, and so may be no UTF-8.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
            if code & 0xFF not in _DAMAGE_CODES:
                raise
            if self._start_anew(replacing=status.st_ino):
                _warn_of_damage(self._kind, error)
            return None

    def _start_anew(self, replacing: int | None) -> bool:
        """Put an empty cache in place of the file with that inode, or of none. False if another did."""
        from filelock import FileLock

        path = self._path
        with FileLock(cache_folder(self._kind) / "new.lock", timeout=_LOCK_SECONDS):
            if path.exists() and path.stat().st_ino != replacing:
                return False
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            with atomic_file(path) as new, closing(sqlite3.connect(new)) as connection:
                connection.executescript(f"PRAGMA synchronous = OFF; {_ENTRIES}; {_CHECKSUMS}")
        return True


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _read(connection: sqlite3.Connection, texts: Iterable[str]) -> dict[str, bytes]:
    connection.execute("BEGIN")
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if not tables:  # An earlier release is making the file.
        return {}
    checksum = "(SELECT checksum FROM checksums WHERE key = :key)" if "checksums" in tables else "NULL"
    query = f"SELECT value, {checksum} FROM entries WHERE key = :key"
    found = {}
    for text in texts:
        key = _digest(text)
        if row := connection.execute(query, {"key": key}).fetchone():
            value, expected = row
            if not isinstance(value, bytes) or expected not in (None, _checksum(key, value)):
                raise _DamageFoundError("a checksum does not match")
            found[text] = value
    return found


def _write(connection: sqlite3.Connection, values: Mapping[str, bytes]) -> int:
    """Returns the number of values."""
    rows = [(_digest(text), value) for text, value in values.items()]
    connection.execute(_ENTRIES)
    connection.execute(_CHECKSUMS)
    connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)
    checksums = ((key, _checksum(key, value)) for key, value in rows)
    connection.executemany("INSERT OR REPLACE INTO checksums VALUES (?, ?)", checksums)
    return len(rows)
