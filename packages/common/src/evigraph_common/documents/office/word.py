"""Word documents, as they print with their tracked changes accepted."""

import logging
import re
from collections.abc import Iterator

from evigraph_common.documents.archive import Archive, Xml, attribute, number
from evigraph_common.documents.document import (
    BOLD_HEADING_LEVEL,
    AnyPiece,
    BlockKind,
    CellPiece,
    Document,
    Piece,
    TablePiece,
    one_line,
    reads_as_heading,
)
from evigraph_common.documents.grids import LONGEST_CELL_OF_A_LONE_ROW, rows_of, table_pieces, text_of
from evigraph_common.documents.office.drawings import graphic_pieces
from evigraph_common.documents.office.package import Part, main_part, office_document
from evigraph_common.documents.office.word_numbers import BULLETS, Numbering
from evigraph_common.documents.office.word_runs import NOT_SHOWN, Runs
from evigraph_common.documents.office.word_styles import Styles, is_on, style_of, value
from evigraph_common.documents.raised import opens_with_note_mark, resolve_raised
from evigraph_common.files import StrPath

logger = logging.getLogger(__name__)

_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page ?)?\d{0,3}(?: ?(?:of|/) ?\d{0,4})?\W*")


def read_word(path: StrPath) -> Document:
    """Read a document's page header once, then its body, its notes and its page footer."""
    archive = Archive(path)
    main = main_part(archive, "document")
    reader = _Reader(main)
    pieces = [
        *reader.running_lines("headerReference"),
        *reader.body(),
        *reader.notes("footnote"),
        *reader.notes("endnote"),
        *reader.running_lines("footerReference"),
    ]
    return office_document(archive, pieces, "docx")


def _shown(parent: Xml, *tags: str) -> Iterator[Xml]:
    """The elements with one of `tags`, through the content controls and revisions that may wrap them."""
    for element in parent:
        if element.tag in tags:
            yield element
        elif element.tag not in NOT_SHOWN:
            yield from _shown(element, *tags)


class _Reader:
    def __init__(self, main: Part) -> None:
        self._main = main
        self._styles = Styles(main.related("styles"))
        self._numbering = Numbering(main.related("numbering"), self._styles)
        # Bold lines stand in for headings only where the author used no heading style.
        self._bold_is_heading = not any(map(self._styles.heading_level, main.root.iter("p")))

    def body(self) -> list[AnyPiece]:
        return self._pieces(self._main.root, self._main)

    def notes(self, tag: str) -> Iterator[Piece]:
        """The footnotes or endnotes, without those whose place in the text is deleted."""
        marks = self._main.root.xpath(f"//{tag}Reference[not(ancestor::del or ../rPr/vanish)]")
        shown = {attribute(mark, "id") for mark in marks}
        if part := self._main.related(f"{tag}s"):
            for note in part.root:
                if attribute(note, "id") in shown:
                    yield Piece(text_of(self._pieces(note, part)), "footnote")

    def running_lines(self, tag: str) -> Iterator[Piece]:
        """Each distinct line of the headers or footers in use. A letter's date may stand only here."""
        settings = self._main.related("settings")
        has_even = settings is not None and is_on(settings.root.find("evenAndOddHeaders"))
        lines: dict[str, None] = {}
        links = set()
        for link in self._main.root.xpath(f"//sectPr[not(parent::sectPrChange)]/{tag}"):
            in_use = {"even": has_even, "first": is_on(link.getparent().find("titlePg"))}
            link_id = attribute(link, "id")
            if link_id not in links and in_use.get(attribute(link, "type"), True):
                links.add(link_id)
                part = self._main.follow(link_id)
                for piece in self._pieces(part.root, part) if part else ():
                    lines[text_of([piece])] = None
        return (Piece(line, "running_line") for line in lines if not _PAGE_NUMBER.fullmatch(line))

    def _pieces(self, parent: Xml, part: Part) -> list[AnyPiece]:
        pieces: list[AnyPiece] = []
        runs = Runs(self._styles, open_fields=[])
        elements = list(_shown(parent, "p", "tbl", "altChunk"))
        for index, element in enumerate(elements, 1):
            if element.tag == "tbl":
                pieces += self._table(element, part)
            elif element.tag == "altChunk":
                logger.warning(
                    "%s: a file inserted in it is not read; open and save it in Word", part.archive.path
                )
            else:
                runs.add(element)
                is_followed = index < len(elements) and elements[index].tag == "p"
                if not (is_followed and self._has_no_mark(element)):
                    _append(pieces, self._paragraph(element, runs))
                    pieces += self._floating(runs.floating, part)
                    runs = Runs(self._styles, runs.open_fields)
        return pieces

    def _has_no_mark(self, paragraph: Xml) -> bool:
        """A paragraph whose mark is deleted or hidden runs on into the next."""
        settings = self._styles.run_settings(paragraph.find("pPr/rPr"), style_of(paragraph))
        is_hidden = is_on(settings.get("vanish")) and "specVanish" not in settings
        return is_hidden or "del" in settings or "moveFrom" in settings

    def _paragraph(self, paragraph: Xml, runs: Runs) -> Piece:
        wrapped = "".join(runs.texts)
        text = resolve_raised(wrapped)
        label = self._numbering.next_label(paragraph)
        if not text.strip():
            return Piece("")
        is_short = reads_as_heading(text)
        is_bold_line = self._bold_is_heading and runs.all_bold and not text.rstrip().endswith((".", ":"))
        level = self._styles.heading_level(paragraph) or (BOLD_HEADING_LEVEL if is_bold_line else 0)
        text = f"{label} {text}" if label else text
        named = self._styles.kind(paragraph)
        if level and is_short and not named and label not in BULLETS:
            return Piece(text, "heading", level)
        kind: BlockKind = "paragraph" if label is None else "list_item"
        return Piece(text, named or ("footnote" if opens_with_note_mark(wrapped) else kind))

    def _floating(self, elements: list[Xml], part: Part) -> Iterator[AnyPiece]:
        for element in elements:
            if element.tag != "txbxContent":
                yield from graphic_pieces(element, part)
                continue
            for piece in self._pieces(element, part):  # A box's title does not head the text after the box.
                yield Piece(piece.text) if isinstance(piece, Piece) and piece.heading_level else piece

    def _table(self, table: Xml, part: Part) -> list[AnyPiece]:
        lines = [line for line in _shown(table, "tr") if line.find("trPr/del") is None]
        cells: list[CellPiece] = []
        contents: list[AnyPiece] = []
        above: dict[int, int] = {}  # For each column, the index in `cells` of its last cell.
        for row, line in enumerate(lines):
            column = max(0, number(line.find("trPr/gridBefore"), "val"))
            for cell in _shown(line, "tc"):
                width = max(1, number(cell.find("tcPr/gridSpan"), "val"))
                merge = cell.find("tcPr/vMerge")
                if merge is not None and value(merge) != "restart" and column in above:
                    top = cells[above[column]]
                    cells[above[column]] = top._replace(row_span=row - top.row + 1)
                else:
                    pieces = self._pieces(cell, part)
                    contents += pieces
                    above[column] = len(cells)
                    cells.append(CellPiece(text_of(pieces), row, column, 1, width))
                column += width
        frames_table = len(lines) == 1 and any(isinstance(piece, TablePiece) for piece in contents)
        if frames_table or _is_for_layout([cell for cell in cells if cell.text]):
            return contents
        is_header = [is_on(line.find("trPr/tblHeader")) for line in lines]
        return table_pieces(cells, [*is_header, False].index(False))


def _is_for_layout(filled: list[CellPiece]) -> bool:
    """A box around some paragraphs, or columns of prose side by side."""
    if len({cell.column for cell in filled}) < 2:
        return True
    lengths = sorted(len(one_line(cell.text)) for cell in filled)
    return len(rows_of(filled)) == 1 and lengths[-1] > LONGEST_CELL_OF_A_LONE_ROW and lengths[0] > 6


def _append(pieces: list[AnyPiece], piece: Piece) -> None:
    """Each line of a program is a paragraph to Word."""
    last = pieces[-1] if pieces else None
    if piece.kind == "code" and isinstance(last, Piece) and last.kind == "code":
        pieces[-1] = Piece(f"{last.text}\n{piece.text}", "code")
    elif piece.text:
        pieces.append(piece)
