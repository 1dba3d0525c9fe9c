"""A walk over an HTML tree that collects its text, block by block."""

import re
from typing import NamedTuple

from turbohtml import Element, Text
from turbohtml.cssom import ComputedStyle, computed_style

from evigraph_common import limits
from evigraph_common.documents.document import (
    BOLD_HEADING_LEVEL,
    AnyPiece,
    BlockKind,
    CellPiece,
    Piece,
    one_line,
    reads_as_heading,
)
from evigraph_common.documents.grids import table_pieces, text_of
from evigraph_common.documents.html import boxes, elements, tables
from evigraph_common.documents.html.lists import ItemMarkers
from evigraph_common.documents.plain import reads_as_prose
from evigraph_common.documents.raised import lowered, opens_with_note_mark, raised, resolve_raised
from evigraph_common.errors import InputError

_SPACES = re.compile(r"\s+")
_BLANK_LINE = re.compile(r"\n\s*\n")
_WOULD_FUSE = re.compile(r"[\w.:)%][\w$€£(]")
_BOLD_WEIGHTS = ("bold", "bolder", "600", "700", "800", "900")
_MATH_SIGNS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "munderover": "_^"}
_BACK_LINKS = "¶#§↩↩︎↑^🔗"


class Style(NamedTuple):
    """What the elements around a text say of it."""

    kind: BlockKind = "paragraph"
    level: int = 0
    link: str | None = None
    bold: bool = False
    shift: int = 0
    keeps_lines: bool = False
    invisible: bool = False
    parts_children: bool = False
    depth: int = 0

    def inside(self, element: Element, css: ComputedStyle, box: boxes.Box = "block") -> "Style":
        """The style of an element's content."""
        if self.depth >= limits.MARKUP_DEPTH:
            raise InputError(f"is nested deeper than the limit of {limits.MARKUP_DEPTH} elements")
        tag = element.tag
        is_block = tag in elements.BLOCK_TAGS and box in ("block", "table")
        return Style(
            kind=self._kind_inside(element) if is_block or tag == "nav" else self.kind,
            level=elements.HEADINGS.get(tag, self.level),
            link=element.attr("href") if tag == "a" else self.link,
            bold=self.bold or tag in ("b", "strong") or css["font-weight"] in _BOLD_WEIGHTS,
            shift=0 if is_block else self.shift or elements.vertical_shift(element, css),
            keeps_lines=self.keeps_lines or tag == "pre" or css["white-space"].startswith("pre"),
            invisible=elements.hides_own_text(css),
            parts_children=boxes.parts_children(css),
            depth=self.depth + 1,
        )

    def _kind_inside(self, element: Element) -> BlockKind:
        if element.tag == "pre":
            return "code"
        if element.tag in ("li", "dd") and self.kind == "paragraph":
            return "list_item"
        return elements.named_kind(element) or self.kind


class Walk:
    """Collects pieces. With `on_site`, what belongs to the site around the page is left out."""

    def __init__(self, *, on_site: bool, in_cell: bool = False) -> None:
        self.pieces: list[AnyPiece] = []
        self.has_own_words = False
        """Whether any word stands outside a link."""
        self._on_site = on_site
        self._in_cell = in_cell
        self._marker = ""
        self._start_block()

    def read(self, element: Element, style: Style) -> list[AnyPiece]:
        """Walk an element's content, and return all pieces so far."""
        self._read_children(element, style)
        self._close_block(style)
        return self.pieces

    def read_inline(self, element: Element) -> str:
        """An element's text with its line breaks, for content that holds no blocks."""
        self._read_children(element, Style(keeps_lines=True))
        earlier = [text_of([piece]) for piece in self.pieces]
        return " ".join([*earlier, resolve_raised("".join(self._text))])

    def _start_block(self) -> None:
        self._text: list[str] = []
        self._links: list[str] = []
        self._only_links = True
        self._all_bold = True
        self._after_gap = False

    def _read_children(self, parent: Element, style: Style) -> None:
        markers = ItemMarkers(parent)
        signs = iter(_MATH_SIGNS.get(parent.tag, ""))  # They stand between a formula's parts.
        for child in parent.children:
            if isinstance(child, Text):
                self._add_text(child.data, style)
            if not isinstance(child, Element):
                continue
            css = computed_style(child)
            if self._is_left_out(child, css):
                continue
            if child.tag == "br":
                self._break_line(style)
                continue
            # One call for each level: old pages nest hundreds of unclosed tags.
            box = boxes.box_of(child, css, in_heading=style.level > 0, in_row=style.parts_children)
            inner = style.inside(child, css, box)
            self._pass_edge(box, style)
            if child.tag == "li":
                self._marker = markers.next(child, css, inner.kind) or self._marker
            if box == "table":
                self._read_table(child, inner)
            else:
                self._read_children(child, inner)
            self._pass_edge(box, inner)
            if child.tag == "li":
                self._marker = ""
            if sign := next(signs, " " if child.tag in _MATH_SIGNS else ""):
                self._text.append(sign)

    def _pass_edge(self, box: boxes.Box, style: Style) -> None:
        if box == "apart":
            self._after_gap = True
        elif box != "inline":
            self._close_block(style)

    def _is_left_out(self, element: Element, css: ComputedStyle) -> bool:
        if elements.is_hidden(element, css) or (self._on_site and elements.is_site_furniture(element)):
            return True
        if element.tag != "a" or "#" not in (element.attr("href") or ""):
            return False
        words = element.text.strip()
        if elements.is_note_reference(element):
            return True
        is_raised = element.closest("sup") or element.select_one("sup")
        follows_text = bool(self._links or not self._only_links)
        is_mark = follows_text and (is_raised or words.startswith("[")) and words.strip("[]()").isdecimal()
        return bool(is_mark or (words and words in _BACK_LINKS))

    def _add_text(self, text: str, style: Style) -> None:
        if style.invisible:
            return
        if not style.keeps_lines:
            text = _SPACES.sub(" ", text)
        if style.shift:
            self._text.append(raised(text) if style.shift > 0 else lowered(text))
        elif self._after_gap and self._text and _WOULD_FUSE.fullmatch(self._text[-1][-1:] + text[:1]):
            self._text.append(f" {text}")
        else:
            self._text.append(text)
        self._after_gap = False
        if any(map(str.isalnum, text)):
            self._all_bold &= style.bold
            if style.link is None:
                self._only_links = False
                self.has_own_words = True
            else:
                self._links.append(style.link)

    def _break_line(self, style: Style) -> None:
        if self._all_bold and not style.level and not self._in_cell and not style.keeps_lines:
            self._close_block(style, BOLD_HEADING_LEVEL + 1)  # A bold first line heads its paragraph.
        else:
            self._text.append("\n")

    def _close_block(self, style: Style, bold_level: int = BOLD_HEADING_LEVEL) -> None:
        wrapped = "".join(self._text)
        text = resolve_raised(wrapped)
        if one_line(text):
            kind = "footnote" if opens_with_note_mark(wrapped) else self._kind_of(text, style)
            level = style.level
            if not level and kind == "paragraph" and self._all_bold and reads_as_heading(text.strip()):
                level = bold_level
            if level:
                self.pieces.append(Piece(text, "heading", level))
            elif kind == "code":
                self.pieces += _preformatted(text)
            elif kind:
                # Two line breaks in a row are how old pages start a paragraph.
                self.pieces += [Piece(part, kind) for part in _BLANK_LINE.split(self._marker + text.lstrip())]
            self._marker = ""
        self._start_block()

    def _kind_of(self, text: str, style: Style) -> BlockKind | None:
        """None for a site's navigation: links alone, which no sentence leads into."""
        if text.rstrip().endswith("."):  # A wrapper of the whole page may be named after its contents list.
            return "paragraph" if style.kind == "contents" and not self._only_links else style.kind
        if not self._only_links or not self._links or self._in_cell:
            return style.kind
        if all(link.startswith("#") for link in self._links):
            return "contents"
        previous = self.pieces[-1] if self.pieces else None
        is_led_into = isinstance(previous, Piece) and (
            previous.kind == "list_item"
            or 0 < previous.heading_level < BOLD_HEADING_LEVEL
            or previous.text.rstrip().endswith(":")
        )
        return style.kind if not self._on_site or (is_led_into and style.kind != "paragraph") else None

    def _read_table(self, table: Element, style: Style) -> None:
        captions: list[AnyPiece] = []
        for caption in tables.children(table, "caption"):
            captions = Walk(on_site=False, in_cell=True).read(caption, style)
        title = text_of(captions)
        if title:
            self.pieces.append(Piece(title))
        cells = tables.place_cells(table)
        if tables.is_for_layout(table, cells):
            for cell in cells:
                css = computed_style(cell.element)
                if not self._is_left_out(cell.element, css):
                    self.read(cell.element, style.inside(cell.element, css))
            return
        read, has_own_words = [], False
        for element, *place in cells:
            walk = Walk(on_site=False, in_cell=True)
            css = computed_style(element)
            if not elements.is_hidden(element, css):
                walk.read(element, style.inside(element, css))
            read.append(CellPiece(text_of(walk.pieces), *place))
            has_own_words |= walk.has_own_words
        is_menu = self._on_site and not has_own_words and len({cell.row for cell in read if cell.text}) == 1
        if not is_menu:
            self.pieces += table_pieces(read, tables.marked_header_rows(cells), title)


def _preformatted(text: str) -> list[Piece]:
    """Old filings and mail archives set whole documents in one `pre`."""
    parts = [part for part in _BLANK_LINE.split(text) if part.strip()]
    prose = sum(len(part) for part in parts if reads_as_prose(part))
    if 2 * prose < len(text):
        return [Piece(text, "code")]
    return [Piece(part) for part in parts]
