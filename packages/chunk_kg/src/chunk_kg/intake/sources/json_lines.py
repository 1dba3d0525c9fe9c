"""JSON Lines of documents, or of chunks that another tool has cut."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from chunk_kg.intake.chunking import chunk_document, join_chunks, reading_version
from chunk_kg.records.dates import DateColumn
from chunk_kg.records.documents import ChunkRecord, DocumentRecord, digest
from chunk_kg.records.extraction import HEADING_SEPARATOR
from evigraph_common import limits
from evigraph_common.documents import FoundFile, parse_markdown, parse_text
from evigraph_common.errors import InputError
from evigraph_common.files import read_jsonl
from evigraph_common.schemas import validate
from evigraph_common.text.names import column_key

_NO_SUBHEADING = "Body"


def _date_text(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _without_nan(value: Any) -> Any:
    """Python writes a missing number as NaN, which is no JSON, and must not become the text "nan"."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and math.isnan(value) else value


def _unless_null(default: object) -> BeforeValidator:
    return BeforeValidator(lambda value: default if value is None else value)


_DateText = Annotated[str | None, BeforeValidator(_date_text)]
_Name = Annotated[str, Field(min_length=1, max_length=limits.GRAPH_NAME_CHARACTERS)]


class _Line(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)

    document_date: _DateText = None

    @model_validator(mode="before")
    @classmethod
    def _known_fields_in_any_spelling(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        known = {column_key(name): name for name in cls.model_fields} | {"date": "document_date"}
        renamed = {key: known.get(column_key(key), key) for key in value}
        return {key if name in value else name: value[key] for key, name in renamed.items()}


class _DocumentLine(_Line):
    doc_id: _Name | None = None
    text: str | None = Field(None, max_length=limits.DOCUMENT_CHARACTERS)
    markdown: str | None = Field(None, max_length=limits.DOCUMENT_CHARACTERS)
    header_path: str | None = None
    metadata: Annotated[dict[str, Any], _unless_null({})] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.text is None and self.markdown is None:
            raise ValueError("has no `text` or `markdown` (a document) and no `body` (a chunk)")
        return self


class _ChunkMetadata(_Line):
    page_numbers: Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], _unless_null([])] = Field(
        default_factory=list
    )
    origin_filename: str | None = None


class _ChunkLine(_Line):
    doc_id: _Name
    body: str = Field(max_length=limits.READY_CHUNK_CHARACTERS)
    header_path: str | None = None
    breadcrumbs: list[str] | None = None
    heading: str | None = None
    subheading: str | None = None
    metadata: Annotated[_ChunkMetadata, _unless_null({})] = Field(default_factory=_ChunkMetadata)

    @property
    def headings(self) -> str:
        if self.header_path is not None:
            return self.header_path
        crumbs = self.breadcrumbs or [self.heading or "", self.subheading or ""]
        # The older format fills a missing subheading with this word.
        return HEADING_SEPARATOR.join(crumb for crumb in crumbs if crumb and crumb != _NO_SUBHEADING)


def _lines(file: FoundFile) -> Iterator[tuple[int, _DocumentLine | _ChunkLine]]:
    for number, record in read_jsonl(file.path):
        if "format_version" in record:
            raise InputError("is an export of a graph; `chunk-kg import` reads it", file.path)
        record = _without_nan(record)
        if "body" in (keys := set(map(column_key, record))) and keys.isdisjoint(("text", "markdown")):
            yield number, validate(_ChunkLine, record, file.path, number)
        else:
            yield number, validate(_DocumentLine, record, file.path, number)


def _written_date(line: _DocumentLine | _ChunkLine) -> str | None:
    return line.document_date or (line.metadata.document_date if isinstance(line, _ChunkLine) else None)


def _date_column(file: FoundFile) -> DateColumn:
    dates = ((number, _written_date(line)) for number, line in _lines(file))
    return DateColumn(((number, date) for number, date in dates if date), file.path)


def count_documents(file: FoundFile) -> int:
    """Check every line, so that a broken file is refused before any of it is stored."""
    seen: dict[str | int, tuple[int, str]] = {}
    first_lines: dict[str, int] = {}
    for number, line in _lines(file):
        if date := _written_date(line):
            first_lines.setdefault(date, number)
        content = digest(line.model_dump(mode="json")) if isinstance(line, _DocumentLine) else "chunks"
        first, first_content = seen.setdefault(line.doc_id or number, (number, content))
        if content != first_content:
            cause = f"repeats the doc_id {line.doc_id!r} of line {first}; only chunks (`body`) share one"
            raise InputError(cause, file.path, number)
    if not seen:
        raise InputError("is empty", file.path)
    dates = DateColumn(((number, date) for date, number in first_lines.items()), file.path)
    for date, number in first_lines.items():
        dates.parse(date, number)
    dates.warn_of_mixed_orders()
    return len(seen)


def read_json_lines(file: FoundFile, chunk_characters: int) -> Iterator[DocumentRecord]:
    """Documents whose `document_date` is the one that their lines give, if any."""
    ready = defaultdict(list)
    dates: DateColumn | None = None
    ready_dates: dict[str, dt.date] = {}
    for number, line in _lines(file):
        date = None
        if written := _written_date(line):
            dates = dates or _date_column(file)  # It reads the whole file, which one without dates is spared.
            date = dates.parse(written, number)
        if isinstance(line, _ChunkLine):
            ready[line.doc_id].append(line)
            if date:
                ready_dates.setdefault(line.doc_id, date)
            continue
        document = parse_text(line.text or "") if line.markdown is None else parse_markdown(line.markdown)
        yield DocumentRecord(
            name=line.doc_id or f"{file.name}#{number}",
            source=None if line.doc_id else f"{file.path.resolve()}#{number}",
            text=document.text,
            chunks=chunk_document(document, chunk_characters, under=line.header_path or ""),
            file_type=document.file_type,
            reader=reading_version(f"line.{document.file_type}"),
            document_date=date,
            metadata=(line.model_extra or {}) | line.metadata,
        )
    for name, lines in ready.items():
        yield _from_chunks(name, lines, ready_dates.get(name))


def _from_chunks(name: str, lines: list[_ChunkLine], date: dt.date | None) -> DocumentRecord:
    origin = next((line.metadata.origin_filename for line in lines if line.metadata.origin_filename), None)
    filled = [line for line in lines if line.body.strip()]
    text, spans = join_chunks(line.body for line in filled)
    chunks = (
        ChunkRecord(
            start=start,
            end=end,
            header_path=line.headings,
            page=min(line.metadata.page_numbers, default=None),
        )
        for line, (start, end) in zip(filled, spans, strict=True)
    )
    return DocumentRecord(
        name=name,
        text=text,
        chunks=tuple(chunks),
        file_type=PurePosixPath(origin or "").suffix.lstrip(".").lower() or "jsonl",
        document_date=date,
        metadata={"origin_filename": origin} if origin else {},
    )
