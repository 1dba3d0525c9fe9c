"""Users' files as chunked, dated documents."""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from chunk_kg.intake.chunking import CHUNK_CHARACTERS, chunk_document, reading_version
from chunk_kg.intake.sources.datelines import find_date
from chunk_kg.intake.sources.json_lines import count_documents, read_json_lines
from chunk_kg.intake.sources.metadata import MetadataTable
from chunk_kg.records.documents import DocumentRecord
from evigraph_common.documents import DOCUMENT_SUFFIXES, FoundFile, find_documents, read_document
from evigraph_common.documents.folders import SheetLook
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix

__all__ = ["DatedDocument", "MetadataTable", "SourceReader", "find_sources", "is_json_lines"]

_JSON_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (*DOCUMENT_SUFFIXES, *_JSON_LINES)


class DatedDocument(NamedTuple):
    document: DocumentRecord
    date_is_given: bool
    """Whether the date is the user's, and not one that the document or its name suggests."""
    has_row: bool
    created: dt.date | None = None
    """The date in the file's metadata."""


def is_json_lines(file: FoundFile) -> bool:
    return format_suffix(file.path) in _JSON_LINES


def find_sources(
    paths: Iterable[StrPath],
    exclude: Collection[StrPath] = (),
    look: Callable[[FoundFile], SheetLook] | None = None,
) -> list[FoundFile]:
    """The files to read. One that is given alone is read even if it is in `exclude`."""
    paths = list(paths)
    is_one_file = len(paths) == 1 and Path(paths[0]).is_file()
    if not (files := find_documents(paths, _SUFFIXES, () if is_one_file else exclude, look)):
        raise InputError(f"holds no document ({', '.join(_SUFFIXES)})", ", ".join(map(str, paths)))
    return files


@dataclass(frozen=True)
class SourceReader:
    """A row of `table` outranks a line's own date, and both outrank `date`."""

    date: dt.date | None = None
    table: MetadataTable | None = None
    chunk_characters: int = CHUNK_CHARACTERS

    def count(self, file: FoundFile) -> int:
        """The number of documents in a file. JSON Lines are checked on the way."""
        if any("\ud800" <= character <= "\udfff" for character in str(file.path.resolve())):
            raise InputError("has a name that is not UTF-8; rename it", ascii(str(file.path)))
        if format_suffix(file.path) not in _SUFFIXES:
            raise InputError(f"is not a document; its name must end in {', '.join(_SUFFIXES)}", file.path)
        return count_documents(file) if is_json_lines(file) else 1

    def read(self, file: FoundFile) -> Iterator[DatedDocument]:
        if is_json_lines(file):
            yield from map(self.dated, read_json_lines(file, self.chunk_characters))
            return
        document = read_document(file.path)
        record = DocumentRecord(
            name=file.name,
            source=str(file.path.resolve()),
            text=document.text,
            chunks=chunk_document(document, self.chunk_characters),
            file_type=document.file_type,
            page_starts=document.page_starts,
            reader=reading_version(file.path),
        )
        yield self.dated(record, document.created)

    def dated(self, document: DocumentRecord, created: dt.date | None = None) -> DatedDocument:
        row = self.table.row_for(document.name, document.source) if self.table else None
        given = (row.date if row else None) or document.document_date or self.date
        update = {
            "document_date": given or find_date(document.text, document.name, created),
            "metadata": document.metadata | (row.fields if row else {}),
        }
        return DatedDocument(document.model_copy(update=update), given is not None, row is not None, created)
