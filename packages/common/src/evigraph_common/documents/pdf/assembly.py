"""Setting paragraphs and tables as one text, and finding where in it each page starts."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from evigraph_common.documents.document import Block, CellPiece, Piece, TablePiece, lay_out
from evigraph_common.documents.pdf.flow import Part
from evigraph_common.documents.pdf.layout import find_parts
from evigraph_common.documents.pdf.line_ends import LineJoiner
from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Sheet
from evigraph_common.documents.pdf.paragraphs import CAPTION, Paragraph
from evigraph_common.documents.pdf.tables import PrintedTable
from evigraph_common.text.sentences import split_sentences

_UNIT_LINE = re.compile(r"(?i)\(.*\)|.{0,30}\bin (thousands|millions|billions)\b.{0,80}")
_PRIVATE_BULLET = re.compile("^[\ue000-\uf8ff](?= )")
_LONGEST_CAPTION = 400


def assemble(sheets: Sequence[Sheet]) -> tuple[str, tuple[Block, ...], tuple[int, ...]]:
    """The text, its blocks, and the offset at which each page starts."""
    parts = find_parts(sheets)
    joiner = LineJoiner([line.text for part in parts for line in part.lines])
    pieces: list[Piece | TablePiece] = []
    written: list[tuple[Part, list[str]]] = []
    for part in parts:
        texts: list[str] = []
        if isinstance(part, PrintedTable):
            piece = _table_piece(part, joiner)
            pieces.append(piece._replace(caption=_caption(piece, pieces)))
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
        text = " " * round((line.left - margins[line.page]) / pitch) + line.words[0].text
        for before, word in pairwise(line.words):
            text += " " * max(round((word.left - before.right) / pitch), 1) + word.text
        texts.append(text + ("\n\n" if following.baseline - line.baseline > 1.9 * line.size else "\n"))
    return texts


def _table_piece(table: PrintedTable, joiner: LineJoiner) -> TablePiece:
    cells = []
    for cell in table.grid.cells:
        text = joiner.join([line.text for line in cell.lines]) or "-"
        cells.append(CellPiece(text, cell.row, cell.column, column_span=cell.column_span))
    return TablePiece(cells, table.grid.header_rows)


def _caption(table: TablePiece, before: Sequence[Piece | TablePiece]) -> str:
    """The title or sentence that leads into a table, and the line that gives its unit."""
    found: list[str] = []
    for piece in reversed(before[-4:]):
        if isinstance(piece, TablePiece):
            # The same table goes on, or the same one follows for another year.
            is_alike = _last_column(piece) == _last_column(table)
            return " ".join(found) or (piece.caption if is_alike else "")
        if piece.kind == "running_line":
            continue
        if _UNIT_LINE.fullmatch(piece.text) and not piece.text.endswith((":", ".")):
            found.insert(0, piece.text)
            continue
        return " ".join([_lead_in(piece), *found]).strip()
    return " ".join(found)


def _last_column(table: TablePiece) -> int:
    return max(cell.column for cell in table.cells)


def _lead_in(piece: Piece) -> str:
    if piece.kind in ("footnote", "code"):
        return ""
    is_title = piece.kind == "heading" or (len(piece.text) < 100 and not piece.text.endswith("."))
    if is_title or CAPTION.match(piece.text):
        return piece.text if len(piece.text) <= _LONGEST_CAPTION else piece.text[:_LONGEST_CAPTION].rpartition(" ")[0]
    sentences = [piece.text[start:end] for start, end in split_sentences(piece.text)]
    for sentence in reversed(sentences):
        if sentence.endswith(":") or re.search(r"(?i)\btables?\b|\bfollow(s|ing)\b", sentence):
            return sentence if len(sentence) <= _LONGEST_CAPTION else ""
    return ""
