"""Setting paragraphs and tables as one text, and finding where in it each page starts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from evigraph_common.documents.document import Block, CellPiece, Document, Piece, Table, TablePiece, lay_out
from evigraph_common.documents.pdf.flow import Part
from evigraph_common.documents.pdf.layout import find_parts
from evigraph_common.documents.pdf.line_ends import LineJoiner
from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Sheet
from evigraph_common.documents.pdf.paragraphs import Paragraph
from evigraph_common.documents.pdf.tables import PrintedTable

_PRIVATE_BULLET = re.compile("^[\ue000-\uf8ff](?= )")
_WIDEST_INDENT = 200


def assemble(sheets: Sequence[Sheet]) -> tuple[str, tuple[Block, ...], tuple[int, ...]]:
    """The text, its blocks, and the offset at which each page starts."""
    parts = find_parts(sheets)
    joiner = LineJoiner([line.text for part in parts for line in part.lines])
    pieces: list[Piece | TablePiece] = []
    written: list[tuple[Part, list[str]]] = []
    for part in parts:
        texts: list[str] = []
        if isinstance(part, PrintedTable):
            pieces.append(_table_piece(part, joiner))
        else:
            texts = _code_lines(part.lines) if part.kind == "code" else _prose_lines(part, joiner)
            if not "".join(texts).strip():
                continue
            pieces.append(Piece("".join(texts), part.kind, part.heading_level))
        written.append((part, texts))
    text, blocks = lay_out(pieces)

    page_starts: list[int] = []
    for (part, texts), block in zip(written, blocks, strict=True):
        for page, offset in _page_offsets(part, texts, block):
            page_starts += [offset] * (page + 1 - len(page_starts))
    return text, blocks, tuple(page_starts)


def _page_offsets(part: Part, texts: list[str], block: Block) -> list[tuple[int, int]]:
    """The page and the offset of each line of a paragraph, or each cell of a table."""
    if isinstance(part, Paragraph):
        offsets = accumulate(map(len, texts), initial=block.start)
        return [(line.page, offset) for line, offset in zip(part.lines, offsets, strict=False)]
    pages = {cell.row: cell.lines[0].page for cell in part.grid.cells}
    cells = block.table.cells if block.table else ()
    return [(pages.get(cell.row, part.page), cell.start) for cell in cells]


def _prose_lines(paragraph: Paragraph, joiner: LineJoiner) -> list[str]:
    first, *rest = (line.text for line in paragraph.lines)
    return joiner.pieces([_PRIVATE_BULLET.sub("•", first), *rest])


def _code_lines(lines: list[Line]) -> list[str]:
    """Lines of fixed pitch, with the spaces and blank lines that their places show."""
    longest = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    pitch = max((longest.right - longest.left) / len(longest.text), 1)
    margins: dict[int, float] = {}
    for line in lines:
        margins[line.page] = min(line.left, margins.get(line.page, line.left))
    texts = []
    for line, following in pairwise([*lines, lines[-1]]):
        text = _spaces(line.left - margins[line.page], pitch) + line.words[0].text
        for before, word in pairwise(line.words):
            text += (_spaces(word.left - before.right, pitch) or " ") + word.text
        texts.append(text + ("\n\n" if following.baseline - line.baseline > 1.9 * line.size else "\n"))
    return texts


def _spaces(width: float, pitch: float) -> str:
    return " " * min(round(width / pitch), _WIDEST_INDENT)


def _table_piece(table: PrintedTable, joiner: LineJoiner) -> TablePiece:
    cells = []
    for cell in table.grid.cells:
        text = joiner.join([line.text for line in cell.lines])
        cells.append(CellPiece(text, cell.row, cell.column, column_span=cell.column_span))
    return TablePiece(cells, table.grid.header_rows)


def carry_captions(document: Document) -> Document:
    """A table that directly follows one of its width goes on from it, and so has the same caption."""
    blocks, above = [], None
    for block in document.blocks:
        table = block.table
        if table and above and not table.caption and _width(table) == _width(above):
            table = table._replace(caption=above.caption)
        if block.kind not in ("running_line", "footnote"):
            above = table
        blocks.append(block._replace(table=table))
    return replace(document, blocks=tuple(blocks))


def _width(table: Table) -> int:
    return max(cell.column + cell.column_span for cell in table.cells)
