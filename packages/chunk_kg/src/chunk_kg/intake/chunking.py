"""Cutting a document into chunks: a paragraph each, under the path of its headings."""

import re
from collections.abc import Iterable, Iterator

from chunk_kg.records.documents import ChunkRecord
from chunk_kg.records.extraction import HEADING_SEPARATOR
from evigraph_common.documents import Block, Document, parse_text
from evigraph_common.errors import InputError
from evigraph_common.limits import DOCUMENT_CHUNKS
from evigraph_common.text.sentences import split_sentences

CHUNK_CHARACTERS = 2400

_CHUNK_SEPARATOR = "\n\n"
_LONGEST_HEADING = 300
_FRAGMENT_CHARACTERS = 200
_SENTENCE_END = re.compile(r"[.!?…。][\"'”’)\]*_]*\Z")
_WORD = re.compile(r"\S+")


def chunk_document(
    document: Document, most: int = CHUNK_CHARACTERS, under: str = ""
) -> tuple[ChunkRecord, ...]:
    """Exact slices of at most `most` characters, none of which crosses a heading.

    A longer paragraph is cut between sentences. A short line that ends no sentence, as in a form or before
    a list, stays with what follows it. `under` is a path of headings above the document's own.
    """
    text = document.text
    chunks: list[ChunkRecord] = []
    for own_path, blocks in _sections(document):
        header_path = HEADING_SEPARATOR.join(filter(None, (under, own_path)))
        spans: list[tuple[int, int]] = []
        is_open = False
        for block in blocks:
            for start, end in _pieces(text, block.start, block.end, most):
                joins = is_open and end - spans[-1][0] <= most
                spans.append((spans.pop()[0] if joins else start, end))
                is_open = end - start < _FRAGMENT_CHARACTERS and not _SENTENCE_END.search(text, start, end)
                _check_chunk_count(len(chunks) + len(spans))
        chunks += [
            ChunkRecord(start=start, end=end, header_path=header_path, page=document.page_at(start))
            for start, end in spans
        ]
    return tuple(chunks)


def _check_chunk_count(count: int) -> None:
    if count > DOCUMENT_CHUNKS:
        raise InputError(f"a document has more than the limit of {DOCUMENT_CHUNKS:,} chunks; split it")


def join_chunks(contents: Iterable[str]) -> tuple[str, list[tuple[int, int]]]:
    """One text for chunks that came without one, and the place of each in it."""
    texts = [parse_text(content).text for content in contents]
    _check_chunk_count(len(texts))
    spans, start = [], 0
    for text in texts:
        spans.append((start, start + len(text)))
        start += len(text) + len(_CHUNK_SEPARATOR)
    return _CHUNK_SEPARATOR.join(texts), spans


def _sections(document: Document) -> Iterator[tuple[str, list[Block]]]:
    """Each run of body blocks with its path. A heading with nothing under it is its own body."""
    headings: list[Block] = []
    body: list[Block] = []

    def path() -> str:
        return HEADING_SEPARATOR.join(heading.heading for heading in headings if heading.heading)

    for block in document.blocks:
        if not block.heading_level or len(block.heading) > _LONGEST_HEADING:
            body.append(block)
            continue
        is_bare = (
            bool(headings and headings[-1].heading) and headings[-1].heading_level >= block.heading_level
        )
        yield path(), body or (headings[-1:] if is_bare else [])
        headings = [heading for heading in headings if heading.heading_level < block.heading_level] + [block]
        body = []
    yield path(), body or [heading for heading in headings[-1:] if heading.heading]


def _pieces(text: str, start: int, end: int, most: int) -> Iterator[tuple[int, int]]:
    if end - start <= most:
        if text[start:end].strip():
            yield start, end
        return
    # Pieces of like size, so that no last sentence is left without its context.
    target = (end - start) / -(-(end - start) // most)
    first = last = None
    for left, right in _units(text, start, end, most):
        if first is not None and last is not None and (right - first > most or last - first >= target):
            yield first, last
            first = None
        first, last = left if first is None else first, right
    if first is not None and last is not None:
        yield first, last


def _units(text: str, start: int, end: int, most: int) -> Iterator[tuple[int, int]]:
    """Sentences or, within one that is too long, words."""
    for left, right in split_sentences(text[start:end]):
        if right - left <= most:
            yield start + left, start + right
            continue
        for word in _WORD.finditer(text, start + left, start + right):
            yield from ((at, min(at + most, word.end())) for at in range(word.start(), word.end(), most))
