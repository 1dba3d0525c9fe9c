"""Telling whether a folder's spreadsheet is a document, without opening one that has not changed."""

import json

from chunk_kg.intake.stamps import stamp_of
from evigraph_common.cache import ContentCache
from evigraph_common.documents import FoundFile, reader_version
from evigraph_common.documents.folders import SheetLook, look_at_sheet

_VERSION = 1


class RememberedLooks:
    """What the spreadsheets under one `key` were found to be, kept in the cache."""

    def __init__(self, key: str) -> None:
        self._cache = ContentCache("sheet-looks", f"version {_VERSION}")
        self._key = key
        self._earlier = json.loads(self._cache.get([key]).get(key, b"{}"))
        self._current: dict[str, list[object]] = {}

    def look(self, file: FoundFile) -> SheetLook:
        if (stamp := stamp_of(file)) is None:
            return look_at_sheet(file)
        state = json.dumps([file.name, stamp, reader_version(file.path)])
        look = SheetLook(*self._earlier[state]) if state in self._earlier else look_at_sheet(file)
        self._current[state] = list(look)
        return look

    def save(self) -> None:
        if self._current != self._earlier:
            self._cache.put({self._key: json.dumps(self._current).encode()})
