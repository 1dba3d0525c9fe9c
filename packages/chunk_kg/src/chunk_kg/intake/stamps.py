"""Telling that a file is as it was when its documents were stored, without reading it."""

import json
import os
import time
from collections.abc import Mapping
from typing import NamedTuple

from evigraph_common.cache import ContentCache
from evigraph_common.documents import FoundFile

Stamp = list[int]
Fingerprints = dict[str, str]
"""Documents' fingerprints, by name."""

_VERSION = 1
_SECOND_NS = 10**9
# A file that changes twice within one tick of its file system's clock keeps its times.
_FINE_TICK_NS, _COARSE_TICK_NS = _SECOND_NS // 20, 2 * _SECOND_NS


def stamp_of(file: FoundFile) -> Stamp | None:
    """What any change to the file changes. None if it is gone, or too fresh to tell."""
    try:
        status = os.stat(file.path)  # noqa: PTH116 - Path's is slower, and a folder has thousands.
    except OSError:
        return None
    now = time.time_ns()
    for changed in (status.st_mtime_ns, status.st_ctime_ns):
        if abs(now - changed) < (_FINE_TICK_NS if changed % _SECOND_NS else _COARSE_TICK_NS):
            return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


class _Entry(NamedTuple):
    stamp: Stamp | None
    documents: Fingerprints


class FileStamps:
    """The files that were read under one `key`, kept in the cache. Without it they are read again.

    Args:
        key: The store, the group and the paths.
        settings: All else that decides what a file's documents come out as.
        stored: The documents that the group has now. A file counts as unchanged only if its own are there.

    Attributes:
        ever_read: The stored documents that came from these paths in some run.
    """

    def __init__(self, key: str, settings: str, stored: Mapping[str, str]) -> None:
        self._cache = ContentCache("file-stamps", f"version {_VERSION}")
        self._key, self._settings, self._stored = key, settings, stored
        self._saved = json.loads(self._cache.get([key]).get(key, b"{}"))
        self._earlier = self._saved["files"] if self._saved.get("settings") == settings else {}
        self._entries: dict[str, _Entry] = {}
        self.ever_read: Fingerprints = dict(self._saved.get("ever_read", {}).items() & stored.items())

    def unchanged(self, file: FoundFile, stamp: Stamp | None) -> Fingerprints | None:
        """The file's documents, if it has the stamp that it had when they were stored."""
        earlier = _Entry(*self._earlier.get(os.fspath(file.path), (None, {})))
        is_same = stamp is not None and stamp == earlier.stamp
        return earlier.documents if is_same and earlier.documents.items() <= self._stored.items() else None

    def note(self, file: FoundFile, stamp: Stamp | None, documents: Fingerprints) -> None:
        """`stamp` was taken before the file was read. None has it read again."""
        self._entries[os.fspath(file.path)] = _Entry(stamp, documents)
        self.ever_read |= documents

    def save(self) -> None:
        files = {path: list(entry) for path, entry in self._entries.items()}
        current = {"settings": self._settings, "files": files, "ever_read": self.ever_read}
        if current != self._saved:
            self._cache.put({self._key: json.dumps(current).encode()})
