"""The store in the user's cache that mirrors `--docs`. It only saves time, so it never stops a question."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from chunk_kg.store import DEFAULT_GROUP
from chunk_kg.store.sqlite import SqliteStore
from chunk_kg.store.sqlite_files import delete_store, file_state, filled_logs, write_obstacle
from evigraph_common.cache import ContentCache, warn_of_unusable_cache
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.saved import cache_folder

logger = logging.getLogger(__name__)

_CHECKS_VERSION = 1


@contextmanager
def cached_store(paths: Sequence[Path], ontology: StrPath | None) -> Iterator[Path]:
    """A store for these documents that is sound and can be written, or the place for a new one."""
    names = sorted(str(path.resolve()) for path in paths)
    key = repr([names, ontology and str(Path(ontology).resolve())])
    name = f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.db"
    try:
        kept = cache_folder("documents") / name
        obstacle = write_obstacle(kept)
    except OSError as error:
        kept, obstacle = None, f"{error.filename}: {error.strerror}"
    if kept is not None and obstacle is None:
        _discard_if_damaged(kept)
        yield kept
        return

    warn_of_unusable_cache(obstacle)
    with tempfile.TemporaryDirectory(prefix="evigraph-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder, name)
        if kept is not None:
            _copy_store(kept, copy)
        _discard_if_damaged(copy)
        yield copy


def _copy_store(store: Path, copy: Path) -> None:
    """What the cache holds already need not be read again."""
    try:
        for file in (store, *filled_logs(store)):
            shutil.copyfile(file, copy.with_name(file.name))
    except OSError:
        delete_store(copy)


def _discard_if_damaged(store: Path) -> None:
    """A check reads the whole file, so one that passed is not checked again until it changes."""
    passed = ContentCache("store-checks", f"version {_CHECKS_VERSION}")
    with suppress(FileNotFoundError):
        state = file_state(store)
        record = {store.name: json.dumps(state).encode()}
        if not state.has_log and passed.get(record) == record:
            return
        if _is_sound(store):
            passed.put(record)
        elif store.stat().st_ino == state.inode:  # Else another process has begun a new one.
            logger.warning(
                "The cached graph of the documents is damaged, or of a later release; building it again"
            )
            delete_store(store)


def _is_sound(store: Path) -> bool:
    try:
        with closing(SqliteStore(str(store), DEFAULT_GROUP, create=False)) as opened:
            return opened.is_intact()
    except (InputError, UnicodeDecodeError):  # SQLite's message on a damaged schema quotes it.
        return False
