"""The blocks that stand under each path of headings."""

from collections.abc import Iterator

from chunk_kg.records.extraction import HEADING_SEPARATOR
from evigraph_common.documents import Block, Document

_LONGEST_HEADING = 300


def find_sections(document: Document) -> Iterator[tuple[str, list[Block]]]:
    """Each run of body blocks with its path. A heading with nothing under it is its own body."""
    headings: list[Block] = []
    body: list[Block] = []
    for block in document.blocks:
        if block.kind == "running_line" and not body:
            continue
        if not block.heading_level or len(block.heading) > _LONGEST_HEADING:
            body.append(block)
            continue
        is_closed = bool(headings) and headings[-1].heading_level >= block.heading_level
        if body or is_closed:
            yield _section(headings, body)
        headings = [heading for heading in headings if heading.heading_level < block.heading_level] + [block]
        body = []
    yield _section(headings, body)


def _section(headings: list[Block], body: list[Block]) -> tuple[str, list[Block]]:
    path = HEADING_SEPARATOR.join(heading.heading for heading in headings if heading.heading)
    return path, body or [heading for heading in headings[-1:] if heading.heading]
