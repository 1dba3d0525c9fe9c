"""The user's table of dates and other facts about documents."""

import datetime as dt
import logging
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from chunk_kg.records.dates import DateColumn
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.text.names import column_key

logger = logging.getLogger(__name__)

_NAME_COLUMNS = ("document", "doc_id", "file", "filename", "path", "name")
_DATE_COLUMNS = ("document_date", "date")


class MetadataRow(NamedTuple):
    date: dt.date | None
    fields: dict[str, Any]


def _plain_path(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _has_name_column(header: Sequence[str]) -> bool:
    return not set(map(column_key, header)).isdisjoint(map(column_key, _NAME_COLUMNS))


class MetadataTable:
    """A row applies to the document that has its name, or whose name ends in it, with or without a suffix."""

    def __init__(self, path: StrPath) -> None:
        from evigraph_common.tables import LINE, read_table

        self._path = path
        self._rows: dict[str, MetadataRow] = {}
        self._used: set[str] = set()
        frame = read_table(path, optional=[*_NAME_COLUMNS, *_DATE_COLUMNS], is_header=_has_name_column)
        name_column = next((name for name in _NAME_COLUMNS if name in frame.columns), None)
        date_column = next((name for name in _DATE_COLUMNS if name in frame.columns), "")
        if name_column is None:
            found = preview(frame.drop(LINE).columns, 10)
            raise InputError(f"has no column 'document' with the documents' names; it has {found}", path)
        written = frame.select(LINE, date_column).drop_nulls().iter_rows() if date_column else ()
        dates = DateColumn(((line, str(date)) for line, date in written), path)
        for cells in frame.iter_rows(named=True):
            line, name, date = cells.pop(LINE), cells.pop(name_column), cells.pop(date_column, None)
            if not isinstance(name, str):
                raise InputError(f"has no single name under {name_column!r}", path, line)
            fields = {column: value for column, value in cells.items() if value is not None}
            row = MetadataRow(dates.parse(str(date), line) if date else None, fields)
            if self._rows.setdefault(_plain_path(name), row) != row:
                raise InputError(f"names {name!r} a second time, with other values", path, line)
        dates.warn_of_mixed_orders()

    def row_for(self, name: str, source: str | None) -> MetadataRow | None:
        for key in (*_endings(_plain_path(name)), *_endings(_plain_path(source or name))):
            if key in self._rows:
                self._used.add(key)
                return self._rows[key]
        return None

    def warn_of_unused_rows(self) -> None:
        if unused := [name for name in self._rows if name not in self._used]:
            logger.warning("%s: no document was read for %s", self._path, preview(unused, 10))


def _endings(name: str) -> Iterator[str]:
    parts = name.split("/")
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        yield ending
        yield ending.removesuffix(PurePosixPath(ending).suffix)
