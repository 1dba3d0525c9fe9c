"""Opening a PDF: its limits, its metadata, and the pages that have no text."""

import datetime as dt
import logging
from contextlib import closing, suppress
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evigraph_common import limits
from evigraph_common.documents.captions import add_captions
from evigraph_common.documents.document import Document, check_length
from evigraph_common.documents.pdf.assembly import assemble, carry_captions
from evigraph_common.documents.pdf.page import Sheet
from evigraph_common.documents.pdf.text_layer import read_sheets
from evigraph_common.documents.pdf.unseen import find_unseen
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, read_bytes

logger = logging.getLogger(__name__)


def read_pdf(path: StrPath) -> Document:
    """Read a PDF's text layer. A file that is damaged, encrypted or only scanned raises an `InputError`."""
    try:
        with closing(pdfium.PdfDocument(read_bytes(path, limits.DOCUMENT_BYTES))) as pdf:
            if len(pdf) > limits.DOCUMENT_PAGES:
                raise InputError(f"has more than the limit of {limits.DOCUMENT_PAGES:,} pages", path)
            sheets, scanned, with_unseen = _read_pages(pdf)
            metadata = pdf.get_metadata_dict()
    except pdfium.PdfiumError as error:
        raise InputError(f"is not a readable PDF: {error}", path) from error
    if with_unseen:
        cause = "holds white text or text beyond its edge, which was not read"
        logger.warning("%s: page %s %s", path, preview(with_unseen), cause)
    if not sheets:
        raise InputError("has no text layer; run OCR on it first", path)
    if scanned:
        logger.warning(
            "%s: page %s holds a picture and no text layer, and was not read", path, preview(scanned)
        )
    text, blocks, page_starts = assemble(sheets)
    document = Document(text, blocks, "pdf", page_starts, metadata.get("Title") or None, _created(metadata))
    return carry_captions(add_captions(document))


def _created(metadata: dict[str, str]) -> dt.date | None:
    with suppress(ValueError):
        return dt.date.fromisoformat(metadata.get("CreationDate", "").removeprefix("D:")[:8])
    return None


def _read_pages(pdf: Any) -> tuple[list[Sheet], list[int], list[int]]:
    """The sheets, the pages that are only a picture, and those that hold unseen text."""
    sheets, scanned, with_unseen, characters = [], [], [], 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
            check_length(characters)
            if unseen := find_unseen(page):
                with_unseen.append(index + 1)
            found = read_sheets(page, layer, index, unseen)
            if not found and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(index + 1)
            sheets += found
    return sheets, scanned, with_unseen
