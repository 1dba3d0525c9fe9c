"""A file as `ingest` reads and cuts it, without a store or a model."""

import datetime as dt
from pathlib import Path

from chunk_kg.intake.chunking import chunk_document, reading_version
from chunk_kg.intake.sources.datelines import find_date
from chunk_kg.records.documents import ChunkKind
from evigraph_common.documents import Block, BlockKind, Document, read_document
from evigraph_common.documents.document import CELL_SEPARATOR
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.schemas import Schema


class TableView(Schema):
    """A table's grid. A cell that spans stands in its first column, in every row that it covers."""

    caption: str
    header_rows: int
    rows: tuple[tuple[str, ...], ...]


class BlockView(Schema):
    """A block, whose `text` stands at `start:end` of the file's text and begins on `page`."""

    kind: BlockKind
    start: int
    end: int
    page: int | None
    text: str
    heading_level: int
    table: TableView | None


class ChunkPlace(Schema):
    """Where a chunk is cut from the file's text, and what it is stored with."""

    kind: ChunkKind
    start: int
    end: int
    page: int | None
    header_path: str
    lead: str


class FileView(Schema):
    """All that `chunk-kg show` prints."""

    file: str
    file_type: str
    reader: str
    title: str | None
    document_date: dt.date | None
    text: str
    page_starts: tuple[int, ...]
    blocks: tuple[BlockView, ...]
    chunks: tuple[ChunkPlace, ...]


def view_file(path: StrPath) -> FileView:
    """Read one file and cut it into chunks. What `ingest` would refuse raises an `InputError`."""
    path = Path(path)
    if path.is_dir():
        raise InputError("is a folder; name one of its files", path)
    document = read_document(path)
    if not (chunks := chunk_document(document)):
        raise InputError("has no text", path)
    return FileView(
        file=str(path).encode(errors="backslashreplace").decode(),
        file_type=document.file_type,
        reader=reading_version(path),
        title=document.title,
        document_date=find_date(document.text, path.name, document.created),
        text=document.text,
        page_starts=document.page_starts,
        blocks=tuple(_view_block(document, block) for block in document.blocks),
        chunks=tuple(
            ChunkPlace(**chunk.model_dump(include=set(ChunkPlace.model_fields))) for chunk in chunks
        ),
    )


def _view_block(document: Document, block: Block) -> BlockView:
    text = document.text[block.start : block.end]
    table = None
    if block.table:
        rows = tuple(tuple(line.split(CELL_SEPARATOR)) for line in text.split("\n"))
        table = TableView(caption=block.table.caption, header_rows=block.table.header_rows, rows=rows)
    return BlockView(
        kind=block.kind,
        start=block.start,
        end=block.end,
        page=document.page_at(block.start),
        text=text,
        heading_level=block.heading_level,
        table=table,
    )
