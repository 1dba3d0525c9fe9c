"""Cutting a table between its rows, so that each chunk with its lead is a table that can be read alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chunk_kg.intake.chunking.cuts import Cut, cut_paragraph, even_size, is_fragment, text_lines
from evigraph_common.documents import Block, Cell, Document, Table
from evigraph_common.documents.document import CELL_SEPARATOR

TABLE_CHARACTERS = 1200
"""For a chunk with its lead: about as much as the encoders read."""

_FEWEST_CHARACTERS = 600
_LONGEST_CAPTION = 500
_LONGEST_HEADER = 4000
_LONGEST_SECTION = 200


class _Row(NamedTuple):
    start: int
    end: int
    page: int | None
    is_section: bool
    """Whether it has a label and no values, and so names the rows below it."""


def is_grid(block: Block) -> bool:
    """Whether a table has columns. One that has a single column only frames its text."""
    return block.table is not None and any(cell.column for cell in block.table.cells)


def stands_in_caption(text: str, block: Block, table: Block) -> bool:
    """Whether a block is a short title, lead-in or unit line that the table's caption repeats."""
    words = _caption_words(text, block)
    is_repeated = table.table is not None and words in table.table.caption
    return is_repeated and "|" not in words and is_fragment(text, block.start, block.end)


def cut_table(document: Document, blocks: Sequence[Block], most: int) -> Iterator[Cut]:
    """The chunks of the last of `blocks`, which is a table. Any others are lines of its caption."""
    text = document.text
    *titles, block = blocks
    table = block.table or Table("", 0, ())
    rows = _read_rows(document, block, table)
    header_count = min(table.header_rows, len(rows) - 1)
    header, body = rows[:header_count], rows[header_count:]
    caption = table.caption.replace("|", "¦")[:_LONGEST_CAPTION]
    header_lines = text[block.start : header[-1].end] if header else ""
    if len(header_lines) > _LONGEST_HEADER:
        header_lines = ""
    room = min(most, max(TABLE_CHARACTERS - len(caption) - len(header_lines), _FEWEST_CHARACTERS))

    section = ""
    for group in _group_rows(body, room):
        start, end = group[0].start, group[-1].end
        lead = _lines(caption, header_lines, "" if group[0].is_section else section)
        if group[0] is body[0] and end - blocks[0].start <= most:
            start, lead = blocks[0].start, _without(caption, [_caption_words(text, t) for t in titles])
        elif group[0] is body[0] and (titles or header):
            above = cut_paragraph(text, blocks[0].start, start - 1, most)
            yield from (Cut(*span, "text") for span in above)
        if end - start <= most:
            yield Cut(start, end, "table", lead)
        else:
            # A piece of a row has lost its columns, so it gets no header to be read against.
            label = text[start : min(end, start + _LONGEST_SECTION)].partition(CELL_SEPARATOR)[0]
            lead = _lines(caption, label.strip())
            yield from (Cut(*span, "text", lead) for span in cut_paragraph(text, start, end, most))
        section = next((text[row.start : row.end] for row in reversed(group) if row.is_section), section)


def _read_rows(document: Document, block: Block, table: Table) -> list[_Row]:
    filled: dict[int, list[Cell]] = defaultdict(list)
    for cell in table.cells:
        if cell.end > cell.start:
            for row in range(cell.row, cell.row + cell.row_span):
                filled[row].append(cell)
    rows = []
    for number, (start, end) in enumerate(text_lines(document.text, block)):
        cells = filled[number]
        is_label = len(cells) == 1 and (cells[0].column == 0 or cells[0].column_span > 1)
        is_section = is_label and cells[0].end - cells[0].start <= _LONGEST_SECTION
        rows.append(_Row(start, end, document.page_at(end - 1), is_section))
    return rows


def _group_rows(rows: Sequence[_Row], room: int) -> Iterator[Sequence[_Row]]:
    first = 0
    while first < len(rows):
        end = _end_of_group(rows, first, room)
        yield rows[first:end]
        first = end


def _end_of_group(rows: Sequence[_Row], first: int, room: int) -> int:
    """Cut at a page's end, else before a section that starts near the middle, else into even parts."""
    start = rows[first].start
    limit = first + 1
    while limit < len(rows) and rows[limit].end - start <= room and rows[limit].page == rows[first].page:
        limit += 1
    if limit == len(rows) or rows[limit].page != rows[first].page:
        return limit
    ends = [end for end in range(first + 1, limit + 1) if not rows[end - 1].is_section]
    sections = [end for end in ends if rows[end].is_section and rows[end].start - start >= room / 3]
    target = start + even_size(rows[-1].end - start, room)
    return min(sections or ends, key=lambda end: abs(rows[end].start - target), default=limit)


def _caption_words(text: str, block: Block) -> str:
    return " ".join(text[block.start : block.end].split()).strip("*_")


def _without(caption: str, titles: Sequence[str]) -> str:
    for title in titles:
        caption = caption.replace(title, "", 1)
    return " ".join(caption.split())


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
