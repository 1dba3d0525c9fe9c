"""A cache on disk for model outputs, keyed by their input's content."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from evigraph_common.saved import cache_folder

logger = logging.getLogger(__name__)

# Part of the file's name, so that releases with different layouts share a folder without meeting.
_FORMAT_VERSION = 1
_LOCK_SECONDS = 60


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class ContentCache:
    """Bytes by text, for one `producer` (a model and its settings). Safe across processes.

    It only saves time, so a full disk or a damaged file costs a warning and a recomputation.
    """

    def __init__(self, kind: str, producer: str) -> None:
        self._kind = kind
        self._name = f"{_digest(producer).hex()}.v{_FORMAT_VERSION}.sqlite"

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        path = cache_folder(self._kind) / self._name
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")
            yield connection

    def get(self, texts: Iterable[str]) -> dict[str, bytes]:
        """The stored values, for those of `texts` that have one."""
        query = "SELECT value FROM entries WHERE key = ?"
        try:
            with self._connect() as connection:
                connection.execute("BEGIN")
                rows = ((text, connection.execute(query, [_digest(text)]).fetchone()) for text in texts)
                return {text: row[0] for text, row in rows if row}
        except (sqlite3.Error, OSError) as error:
            logger.warning("The %s cache cannot be read (%s); going on without it", self._kind, error)
            return {}

    def put(self, values: Mapping[str, bytes]) -> None:
        """Store values by their texts, in place of any earlier ones."""
        rows = ((_digest(text), value) for text, value in values.items())
        try:
            with self._connect() as connection:
                connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)
        except (sqlite3.Error, OSError) as error:
            logger.warning("The %s cache cannot be written (%s); going on without it", self._kind, error)
