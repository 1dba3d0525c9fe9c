"""The part of a document that an extractor reads: its sentences, and not its code, listings or figures."""

import re

from chunk_kg.intake.chunking.cuts import ends_sentence
from chunk_kg.records.documents import DocumentRecord
from chunk_kg.records.extraction import Passage
from evigraph_common.documents.document import CELL_SEPARATOR

_KINDS_WITHOUT_FACTS = ("code", "contents", "reference")
_FEWEST_WORDS = 3
_WORD = re.compile(r"[^\W\d_]{2,}")
_FIGURE = re.compile(r"(?!(?:19|20)\d\d\Z)\W*\d[\d,. ]*\W*")


def prose_passages(document: DocumentRecord) -> dict[int, Passage]:
    """A passage for each chunk that holds prose, by the chunk's position. Offsets into it fit the chunk."""
    passages = {}
    for position, chunk in enumerate(document.chunks):
        content = document.content_of(chunk)
        table = content if chunk.kind == "table" else ""
        if table:
            content = "\n".join(map(_prose_of_row, table.split("\n")))
        if chunk.kind not in _KINDS_WITHOUT_FACTS and (content.strip() or _may_list_names(table)):
            place = {"header_path": chunk.header_path, "document_date": document.document_date}
            passages[position] = Passage(content=content, lead=chunk.lead, table=table, **place)
    return passages


def _may_list_names(table: str) -> bool:
    """Whether a row below the first has words in two cells, or several words in its first."""
    rows = [row.split(CELL_SEPARATOR) for row in table.split("\n")[1:]]
    return any(len(_WORD.findall(" ".join(cells[:3]))) > 1 for cells in rows)


def _prose_of_row(line: str) -> str:
    """The line, with line breaks in place of all but its cells of prose. No sentence crosses a blank line."""
    cells = line.split(CELL_SEPARATOR)
    if len(cells) == 1:
        return line
    has_figures = any(map(_FIGURE.fullmatch, cells[1:]))
    kept = []
    for column, cell in enumerate(cells):
        is_label = column == 0 and has_figures and not ends_sentence(cell, 0, len(cell))
        is_prose = len(_WORD.findall(cell)) >= _FEWEST_WORDS and not is_label
        kept.append(cell if is_prose else "\n" * len(cell))
    return ("\n" * len(CELL_SEPARATOR)).join(kept)
