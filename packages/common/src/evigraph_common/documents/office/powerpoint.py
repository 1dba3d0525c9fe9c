"""PowerPoint decks: a slide is a page, read from its title down, and then its speaker's notes."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from evigraph_common.documents.archive import Archive, Xml, attribute, flag, number
from evigraph_common.documents.document import AnyPiece, CellPiece, Document, Piece, lay_out
from evigraph_common.documents.grids import make_table
from evigraph_common.documents.numerals import format_number
from evigraph_common.documents.office.drawings import graphic_pieces
from evigraph_common.documents.office.equations import formula_text
from evigraph_common.documents.office.package import Part, main_part, office_document
from evigraph_common.documents.office.slide_shapes import (
    TITLES,
    Places,
    in_reading_order,
    layout_places,
    role_of,
)
from evigraph_common.documents.raised import lowered, opens_with_note_mark, raised, resolve_raised
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath

logger = logging.getLogger(__name__)

_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_NUMBER_STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}


def read_powerpoint(path: StrPath) -> Document:
    """Read a deck. A hidden slide keeps its number, and has no text."""
    archive = Archive(path)
    deck = main_part(archive, "presentation")
    layouts: dict[str | None, Places] = {}
    footers: set[str] = set()
    slides: list[list[AnyPiece]] = []
    hidden = []
    for entry in deck.root.iterfind("sldIdLst/sldId"):
        slide = deck.follow(attribute(entry, "id"))
        if slide is None:
            raise InputError(f"is damaged: it lacks slide {len(slides) + 1}")
        layout = slide.target(slide.link_of_kind("slideLayout"))
        if layout not in layouts:
            layouts[layout] = layout_places(archive.xml(layout)) if layout else {}
        if flag(slide.root, "show", default=True):
            slides.append(list(_slide_pieces(slide, layouts[layout], footers)))
        else:
            slides.append([])
            hidden.append(len(slides))
    if hidden:
        logger.warning("%s: slide %s is hidden, and is not read", path, preview(hidden))
    document = office_document(archive, (piece for pieces in slides for piece in pieces), "pptx")
    starts = [block.start for block in document.blocks] + [len(document.text)]
    first_blocks = accumulate((len(lay_out(pieces)[1]) for pieces in slides[:-1]), initial=0)
    return replace(document, page_starts=tuple(starts[index] for index in first_blocks))


def _slide_pieces(slide: Part, places: Places, footers: set[str]) -> Iterator[AnyPiece]:
    for tree in slide.root.iterfind("cSld/spTree"):
        for shape in in_reading_order(tree, places):
            role = role_of(shape)
            if role in TITLES:
                yield Piece(" ".join(_body_text(shape).split()), "heading", 1)
            elif role == "ftr" and (footer := _body_text(shape)) not in footers:
                footers.add(footer)
                yield Piece(footer, "running_line")
            elif role not in _FURNITURE:
                yield from _shape_pieces(shape, slide)
    notes = slide.related("notesSlide")
    for shape in notes.root.iter("sp") if notes else ():
        if role_of(shape) not in _FURNITURE:
            yield from (Piece(resolve_raised(_text(paragraph))) for paragraph in shape.iter("p"))


def _shape_pieces(shape: Xml, slide: Part) -> Iterator[AnyPiece]:
    counts: dict[int, int] = {}
    for paragraph in shape.iterfind("txBody/p"):
        text = _text(paragraph)
        if not text.strip():
            continue
        text = _next_label(paragraph, counts) + text
        has_bullet = role_of(shape) == "body" or paragraph.xpath("pPr/buChar | pPr/buAutoNum")
        is_item = has_bullet and paragraph.find("pPr/buNone") is None
        if opens_with_note_mark(text):
            yield Piece(resolve_raised(text), "footnote")
        else:
            yield Piece(resolve_raised(text), "list_item" if is_item else "paragraph")
    for table in shape.iter("tbl"):
        cells = []
        for row, line in enumerate(table.iterfind("tr")):
            for column, cell in enumerate(line.iterfind("tc")):
                if not (flag(cell, "hMerge") or flag(cell, "vMerge")):
                    spans = max(1, number(cell, "rowSpan")), max(1, number(cell, "gridSpan"))
                    cells.append(CellPiece(_body_text(cell), row, column, *spans))
        yield make_table(cells, int(flag(table.find("tblPr"), "firstRow")))
    for graphic in shape.iter("chart", "relIds"):
        yield from graphic_pieces(graphic, slide)


def _next_label(paragraph: Xml, counts: dict[int, int]) -> str:
    """A paragraph's automatic number, counted in `counts` by its depth. A scheme's name spells its form."""
    depth, numbering = number(paragraph.find("pPr"), "lvl"), paragraph.find("pPr/buAutoNum")
    count = counts.get(depth, number(numbering, "startAt", 1) - 1) + 1
    for deeper in [level for level in counts if level >= depth]:
        del counts[deeper]
    if numbering is None:
        return ""
    counts[depth] = count
    scheme = attribute(numbering, "type")
    label = format_number(count, _NUMBER_STYLES.get(scheme[:7], ""))
    if scheme.endswith("ParenBoth"):
        return f"({label}) "
    return f"{label}) " if scheme.endswith("ParenR") else f"{label}. "


def _body_text(shape: Xml) -> str:
    return "\n".join(resolve_raised(_text(paragraph)) for paragraph in shape.iterfind("txBody/p"))


def _text(paragraph: Xml) -> str:
    texts = []
    for run in paragraph.xpath("r | fld | br | .//oMath"):
        style = run.find("rPr")
        if run.tag == "oMath":
            texts.append(formula_text(run))
        elif attribute(style, "strike", "noStrike") == "noStrike":
            words = "\n" if run.tag == "br" else run.findtext("t", "")
            shift = attribute(style, "baseline", "0").rstrip("%")
            if shift != "0":
                words = lowered(words) if shift.startswith("-") else raised(words)
            texts.append(words)
    return "".join(texts)
