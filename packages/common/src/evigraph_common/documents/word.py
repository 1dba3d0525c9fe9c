"""Word documents, read with their tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import LxmlError

from evigraph_common import limits
from evigraph_common.documents.document import CELL_SEPARATOR, Document, join_blocks, reads_as_heading
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_archive

_PARAGRAPH, _ROW, _TEXT = map(qn, ("w:p", "w:tr", "w:t"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Deleted and moved-away text, and the second copy of a text box that Word keeps for old readers.
_NOT_SHOWN = {
    qn("w:del"),
    qn("w:moveFrom"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_NOTE_PARTS = ("/word/footnotes.xml", "/word/endnotes.xml")
_BODY_TEXT_OUTLINE = 9


def read_word(path: StrPath) -> Document:
    archive = read_archive(path, limits.MARKUP_BYTES)
    try:
        word = docx.Document(archive)
        notes = [
            parse_xml(part.blob) for part in word.part.package.iter_parts() if part.partname in _NOTE_PARTS
        ]
    except (OpcError, LxmlError, zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"is not a readable Word document ({error})", path) from error
    levels = {style.style_id: _style_level(style) for style in word.styles}
    text, blocks = join_blocks(
        piece for root in (word.element.body, *notes) for piece in _pieces(root, levels)
    )
    properties = word.core_properties
    created = properties.created.date() if properties.created else None
    return Document(text, blocks, "docx", title=properties.title or None, created=created)


def _outline_level(element: Any) -> int | None:
    outline = element.find(f"{qn('w:pPr')}/{qn('w:outlineLvl')}")
    if outline is None or not outline.get(qn("w:val"), "").isdecimal():
        return None
    level = int(outline.get(qn("w:val")))
    return level + 1 if level < _BODY_TEXT_OUTLINE else 0


def _style_level(style: Any) -> int:
    if match := re.fullmatch(r"heading (\d)|title", style.name or "", re.IGNORECASE):
        return int(match[1] or 1)
    return _outline_level(style.element) or 0


def _pieces(parent: Any, levels: dict[str, int]) -> Iterator[tuple[str, int]]:
    for element in parent:
        if element.tag == _PARAGRAPH:
            text = _text(element)
            level = _outline_level(element)
            if level is None:
                level = levels.get(element.style, 0)
            yield text, level if reads_as_heading(text) else 0
        elif element.tag == _ROW:
            cells = (_text(cell).strip() for cell in element.xpath("w:tc | w:sdt/w:sdtContent/w:tc"))
            yield CELL_SEPARATOR.join(filter(None, cells)), 0
        elif element.tag not in _NOT_SHOWN:
            yield from _pieces(element, levels)


def _text(element: Any) -> str:
    if element.tag == _TEXT:
        return element.text or ""
    if element.tag in _NOT_SHOWN:
        return ""
    inner = _CHARACTERS.get(element.tag, "") + "".join(map(_text, element))
    return f"\n{inner}\n" if element.tag == _PARAGRAPH else inner
