"""A file's blocks and chunks as lines for a terminal.

Each line of the file stands to the right of a margin, so none can pass for one of the lines that describe it.
"""

import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest

from rich.cells import cell_len

from chunk_kg.views.reading import BlockView, FileView, TableView
from evigraph_common.cli import printable
from evigraph_common.documents.document import CELL_SEPARATOR

_MARGIN = len("p1000 running line")
_BORDER = " │ "
_NARROWEST_COLUMN = 14
_WIDEST_COLUMN = 80


def render_file(view: FileView, width: int | None = None) -> Iterator[str]:
    """The lines that show a file. With a `width`, prose is wrapped and tables are narrowed to it."""
    room = None if width is None else max(width - _MARGIN - len(_BORDER), _NARROWEST_COLUMN)
    cuts = [chunk.start for chunk in view.chunks]
    for block in view.blocks:
        if block.kind == "heading":
            yield ""
        inner_cuts = cuts[bisect_right(cuts, block.start) : bisect_left(cuts, block.end)]
        rows = _table_rows(block, block.table, room) if block.table else {}
        for start, end in pairwise([block.start, *inner_cuts, block.end]):
            number = bisect_left(cuts, start)
            if number < len(cuts) and cuts[number] == start:
                yield from _chunk_opening(view, number, room)
            if block.table:
                lines = [line for offset, row in rows.items() if start <= offset < end for line in row]
            else:
                lines = _wrapped(view.text[start:end].rstrip(), None if block.kind == "code" else room)
            kind = f"heading {block.heading_level}" if block.heading_level else block.kind.replace("_", " ")
            page = bisect_right(view.page_starts, start)
            yield from _beside(f"p{page}" if page else "", kind, lines)


def _chunk_opening(view: FileView, number: int, room: int | None) -> Iterator[str]:
    chunk = view.chunks[number]
    yield f"{'─' * (_MARGIN + 1)}┼─ chunk {number + 1}: {chunk.kind}, {chunk.end - chunk.start:,} characters"
    if chunk.lead:
        yield from _beside("", "(lead)", _wrapped(chunk.lead, room))


def _beside(page: str, label: str, lines: Sequence[str]) -> Iterator[str]:
    margin = page + label.rjust(_MARGIN - len(page))
    for line in lines:
        yield f"{margin}{_BORDER}{line}".rstrip()
        margin = " " * _MARGIN


def _wrapped(text: str, room: int | None) -> list[str]:
    lines = printable(text).split("\n")
    if room is None:
        return lines
    return [part for line in lines for part in textwrap.wrap(line, room, break_on_hyphens=False) or [""]]


def _table_rows(block: BlockView, table: TableView, room: int | None) -> dict[int, list[str]]:
    """The lines of each row, by the offset at which it starts. A rule stands under the header."""
    rows = [[printable(cell) for cell in row] for row in table.rows]
    columns = list(zip_longest(*rows, fillvalue=""))
    widths = _column_widths(columns, room)
    of_figures = [_holds_figures(column[table.header_rows :]) for column in columns]
    offsets = accumulate((len(line) + 1 for line in block.text.split("\n")), initial=block.start)
    drawn = {}
    for number, (offset, row) in enumerate(zip(offsets, rows, strict=False), 1):
        lines = []
        for parts in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            lines.append(CELL_SEPARATOR.join(map(_padded, parts, widths, of_figures)))
        if number == table.header_rows:
            lines.append("-+-".join("-" * width for width in widths))
        drawn[offset] = lines
    return drawn


def _column_widths(columns: Sequence[Sequence[str]], room: int | None) -> list[int]:
    """The widest columns give way first."""
    widths = [max(1, *map(cell_len, column)) for column in columns]
    borders = len(CELL_SEPARATOR) * (len(widths) - 1)
    widest = _WIDEST_COLUMN
    while room and widest > _NARROWEST_COLUMN and borders + sum(min(w, widest) for w in widths) > room:
        widest -= 1
    return [min(width, widest) for width in widths]


def _holds_figures(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(any(map(str.isalpha, cell)) for cell in filled) < len(filled)


def _padded(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if to_the_right else text + padding
