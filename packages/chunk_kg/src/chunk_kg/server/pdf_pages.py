"""The pages of a stored PDF, drawn from its file. A store keeps only the text and the file's path."""

import io
import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from PIL.Image import Image

from chunk_kg.graph.graph import Graph
from chunk_kg.records.sources import is_concealed
from chunk_kg.server.browsing import require_document
from chunk_kg.server.pdf_marks import find_boxes, letters_of, page_letters
from chunk_kg.server.schemas import PageMarks
from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import read_bytes

_LONGER_SIDE_PIXELS = 2000
_SHARE_OF_TEXT_FOUND = 0.8  # The reader repeats spanning cells, and joins words over a page break.
_RUN_LETTERS = 6
_pdfium_turn = threading.Lock()  # PDFium allows one call at a time in a process.


class _StoredPage(NamedTuple):
    start: int
    text: str


def draw_page(graph: Graph, document: str, number: int) -> bytes:
    """A page as a PNG picture."""
    with _open_page(graph, document, number) as (page, _):
        scale = _LONGER_SIDE_PIXELS / max(page.get_size())
        with closing(page.render(scale=scale)) as bitmap:
            picture: Image = bitmap.to_pil().copy()
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()


def mark_page(graph: Graph, document: str, number: int, start: int, end: int) -> PageMarks:
    """The boxes around the part of the document's `start:end` that stands on a page."""
    with _open_page(graph, document, number) as (page, stored):
        boxes = find_boxes(page, stored.text, max(start - stored.start, 0), max(end - stored.start, 0))
        return PageMarks(aspect=page.get_width() / page.get_height(), boxes=boxes)


@contextmanager
def _open_page(graph: Graph, document: str, number: int) -> Iterator[tuple[Any, _StoredPage]]:
    source, pages = _stored_pdf(graph, document)
    if not 1 <= number <= len(pages):
        raise InputError(f"has pages 1 to {len(pages)}, and no page {number}", document)
    changed = InputError("its file has changed since it was read; ingest it again to see its pages", document)
    try:
        content = read_bytes(source, limits.DOCUMENT_BYTES)
        with _pdfium_turn, closing(pdfium.PdfDocument(content)) as pdf:
            # A page without text proves nothing, so the fullest one must fit too.
            fullest = max(range(len(pages)), key=lambda index: len(pages[index].text))
            if len(pdf) != len(pages) or not letters_of(pages[fullest].text):
                raise changed
            if not all(_holds(pdf, index, pages[index].text) for index in {number - 1, fullest}):
                raise changed
            with closing(pdf[number - 1]) as page:
                yield page, pages[number - 1]
    except pdfium.PdfiumError as error:
        raise changed from error


def _stored_pdf(graph: Graph, name: str) -> tuple[Path, list[_StoredPage]]:
    fields = ["file_type", "source", "text", "page_starts"]
    node = graph.store.read(lambda: require_document(graph, name, fields))
    if node["file_type"] != "pdf" or not node["source"]:
        raise InputError(f"{preview([name])} was not read from a PDF file")
    if is_concealed(node["source"]):
        raise InputError("came from an export, which has no paths; ingest its file to see its pages", name)
    if not Path(node["source"]).is_file():
        raise InputError("its file has moved since it was read; ingest it again to see its pages", name)
    bounds = pairwise([*json.loads(node["page_starts"]), len(node["text"])])
    return Path(node["source"]), [_StoredPage(start, node["text"][start:end]) for start, end in bounds]


def _holds(pdf: Any, index: int, stored_text: str) -> bool:
    """Whether a page has the stored text. Another file may lie at the path now, or an import may name one."""
    with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
        on_page, _ = page_letters(layer)
    stored = _runs(letters_of(stored_text))
    return (stored & _runs(on_page)).total() >= _SHARE_OF_TEXT_FOUND * stored.total()


def _runs(letters: str) -> Counter[str]:
    return Counter(letters[at : at + _RUN_LETTERS] for at in range(len(letters) - _RUN_LETTERS + 1))
