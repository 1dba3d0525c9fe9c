"""Cutting a document into chunks that respect its blocks, each under the path of its headings."""

from collections.abc import Iterable, Iterator

from chunk_kg.intake.chunking.cuts import Cut, cut_lines, cut_prose
from chunk_kg.intake.chunking.lead_ins import LeadIns
from chunk_kg.intake.chunking.runs import Run, find_runs
from chunk_kg.intake.chunking.sections import find_sections
from chunk_kg.intake.chunking.tables import cut_table
from chunk_kg.records.documents import ChunkRecord
from chunk_kg.records.extraction import HEADING_SEPARATOR
from evigraph_common.documents import Document, parse_text, reader_version
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.limits import DOCUMENT_CHUNKS

CHUNK_CHARACTERS = 2400

# Raise it when the same blocks give other chunks.
_VERSION = 2
_CHUNK_SEPARATOR = "\n\n"
_LONGEST_LETTERHEAD = 300


def chunk_document(
    document: Document, most: int = CHUNK_CHARACTERS, under: str = ""
) -> tuple[ChunkRecord, ...]:
    """Cut a document into exact slices, none of which crosses a heading or holds a running line.

    Args:
        document: The text and its blocks.
        most: The most characters in a chunk.
        under: A path of headings above the document's own.

    Returns:
        The chunks, in reading order.

    Raises:
        InputError: They are more than the limit.
    """
    chunks: list[ChunkRecord] = []
    for own_path, blocks in find_sections(document):
        header_path = HEADING_SEPARATOR.join(filter(None, (under, own_path)))
        lead_ins = LeadIns(document.text, blocks)
        for run in find_runs(document.text, blocks, most):
            for cut in _cut_run(document, run, most):
                lead = cut.lead if run.kind == "table" else lead_ins.above(cut.start)
                if not chunks and not lead and cut.kind == "text":
                    lead = _letterhead(document, cut.start)
                place = {"header_path": header_path, "page": document.page_at(cut.start)}
                chunks.append(ChunkRecord.model_validate(cut._asdict() | place | {"lead": lead}))
                _check_chunk_count(len(chunks))
    return tuple(chunks)


def reading_version(path: StrPath) -> str:
    """The versions of a file's reader and of this chunker, such as `pdf/2 chunks/2`."""
    return f"{reader_version(path)} chunks/{_VERSION}"


def join_chunks(contents: Iterable[str]) -> tuple[str, list[tuple[int, int]]]:
    """One text for chunks that came without one, and the place of each in it."""
    texts = [parse_text(content).text for content in contents]
    _check_chunk_count(len(texts))
    spans, start = [], 0
    for text in texts:
        spans.append((start, start + len(text)))
        start += len(text) + len(_CHUNK_SEPARATOR)
    return _CHUNK_SEPARATOR.join(texts), spans


def _cut_run(document: Document, run: Run, most: int) -> Iterator[Cut]:
    if run.kind == "table":
        return cut_table(document, run.blocks, most)
    if run.kind in ("text", "footnote"):
        return cut_prose(document.text, run.blocks, run.kind, most)
    return cut_lines(document.text, run.blocks, run.kind, most)


def _letterhead(document: Document, body_start: int) -> str:
    """A page's head above all the text may be the only place that says who wrote it, and when."""
    lines = []
    for block in document.blocks:
        if block.start >= body_start:
            break
        words = document.text[block.start : block.end]
        if block.kind == "running_line" and any(map(str.isalpha, words)):
            lines += words.replace("|", " ").split()
    return " ".join(lines)[:_LONGEST_LETTERHEAD]


def _check_chunk_count(count: int) -> None:
    if count > DOCUMENT_CHUNKS:
        raise InputError(f"a document has more than the limit of {DOCUMENT_CHUNKS:,} chunks; split it")
