"""PDF files: the text layer's lines, with their type and place on the page."""

import ctypes
import datetime as dt
import logging
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evigraph_common import limits
from evigraph_common.documents.document import Document
from evigraph_common.documents.pdf_layout import Line, lay_out
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, read_bytes

logger = logging.getLogger(__name__)

# PDFium ends a line with CR LF or, where a word is broken, with U+0002 in place of the hyphen.
_LINE = re.compile("[^\\s\x02][^\r\n\x02]*\x02?")
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|demi")
_BOLD_WEIGHT = 600
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\0": None})


def read_pdf(path: StrPath) -> Document:
    try:
        with closing(pdfium.PdfDocument(read_bytes(path, limits.DOCUMENT_BYTES))) as pdf:
            if len(pdf) > limits.DOCUMENT_PAGES:
                raise InputError(f"has more than the limit of {limits.DOCUMENT_PAGES:,} pages", path)
            pages, scanned = _read_pages(pdf, path)
            metadata = pdf.get_metadata_dict()
    except pdfium.PdfiumError as error:
        raise InputError(f"is not a readable PDF: {error}", path) from error
    if not any(pages):
        raise InputError("has no text layer; run OCR on it first", path)
    if scanned:
        logger.warning(
            "%s: page %s holds a picture and no text layer, and was not read", path, preview(scanned)
        )
    text, blocks, page_starts = lay_out(pages)
    return Document(text, blocks, "pdf", page_starts, metadata.get("Title") or None, _created(metadata))


def _created(metadata: dict[str, str]) -> dt.date | None:
    with suppress(ValueError):
        return dt.date.fromisoformat(metadata.get("CreationDate", "").removeprefix("D:")[:8])
    return None


def _read_pages(pdf: Any, path: StrPath) -> tuple[list[list[Line]], list[int]]:
    pages, scanned, characters = [], [], 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
            if characters > limits.DOCUMENT_CHARACTERS:
                raise InputError(
                    f"has more than the limit of {limits.DOCUMENT_CHARACTERS:,} characters", path
                )
            pages.append(list(_lines(layer, index, page.get_height())))
            if not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(index + 1)
    return pages, scanned


def _lines(layer: Any, page: int, height: float) -> Iterator[Line]:
    # One character an index, which `get_text_range` does not promise.
    codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars()))
    characters = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    for printed in _printed_rows(layer, characters):
        first, middle, last = printed[0], printed[len(printed) // 2], printed[-1]
        paired = characters[first : last + 1].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text := " ".join(paired.translate(_LIGATURES).split()):
            bottom = layer.get_charbox(middle, loose=True)[1]
            yield Line(
                text=text,
                page=page,
                size=sorted(_size(layer, index) for index in (first, middle, last))[1],
                bold=all(_is_bold(layer, index) for index in (first, middle, last)),
                left=layer.get_charbox(first, loose=True)[0],
                right=layer.get_charbox(last, loose=True)[2],
                bottom=bottom,
                height_share=bottom / max(height, 1),
            )


def _printed_rows(layer: Any, characters: str) -> Iterator[list[int]]:
    """The indices of each line's visible characters. PDFium leaves some line ends unmarked."""
    for match in _LINE.finditer(characters):
        printed = [index for index in range(*match.span()) if not characters[index].isspace()]
        start = 0
        if _is_lower(layer, printed[-1], printed[0]):
            for end in range(1, len(printed)):
                if _is_lower(layer, printed[end], printed[end - 1]):
                    yield printed[start:end]
                    start = end
        yield printed[start:]


def _is_lower(layer: Any, index: int, other: int) -> bool:
    _, bottom, _, top = layer.get_charbox(index, loose=True)
    return bool((bottom + top) / 2 < layer.get_charbox(other, loose=True)[1] - (top - bottom) / 4)


def _size(layer: Any, index: int) -> float:
    """The size as printed, to half a point: many writers scale a 1-point font with the text matrix."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer.raw, index, matrix)
    size: float = raw.FPDFText_GetFontSize(layer.raw, index) * abs(complex(matrix.c, matrix.d))
    return max(round(size * 2) / 2, 0.5)


def _is_bold(layer: Any, index: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(layer.raw, index, name, len(name), None)
    return bool(_BOLD_FONT.search(name.value)) or raw.FPDFText_GetFontWeight(layer.raw, index) >= _BOLD_WEIGHT
