"""How an element is set: as a block, within its line, or within it but apart from its neighbours."""

import re
from typing import Literal

from turbohtml import Element
from turbohtml.cssom import ComputedStyle

from evigraph_common.documents.html.elements import BLOCK_TAGS
from evigraph_common.documents.html.tables import is_table

Box = Literal["table", "block", "apart", "inline"]

_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row")
_SET_INLINE = re.compile(r"(?i)display\s*:\s*inline(-block)?\s*(?:[;!]|$)")
_LONGEST_INLINE_BOX = 80
_LENGTH = re.compile(r"(\d+(?:\.\d+)?|\.\d+)([a-z%]+)")
_PIXELS = {"px": 1, "pt": 1.33, "em": 16, "rem": 16, "ch": 8, "in": 96, "cm": 38, "mm": 3.8, "%": 8}
_NARROWEST_GAP = 8  # Pixels. Code within a word is often padded by a little less.
_SIDES = ("margin-left", "margin-right", "padding-left", "padding-right")


def box_of(element: Element, css: ComputedStyle, *, in_heading: bool, in_row: bool) -> Box:
    """How an element is set. `in_row` says that its parent gives each child a box of its own."""
    if is_table(element):
        return "table"
    if _is_block(element, css, in_heading):
        return "block"
    if not (in_row or _stands_apart(css)):
        return "inline"
    words = element.text.strip()
    is_large_initial = len(words) == 1 and words.isalpha() and css["float"] == "left"
    return "inline" if is_large_initial else "apart"


def _is_block(element: Element, css: ComputedStyle, in_heading: bool) -> bool:
    """Whether an element starts a block. Filing software wraps words and figures in inline `div`s."""
    if element.tag not in BLOCK_TAGS:
        return css["display"] in _BLOCK_DISPLAYS and not in_heading
    # The computed style cannot tell: with no browser's sheet beneath it, every element is inline.
    inline = _SET_INLINE.search(element.attr("style") or "") if element.tag == "div" else None
    if inline is None:
        return True
    return bool(inline[1]) and len(element.text) > _LONGEST_INLINE_BOX


def parts_children(css: ComputedStyle) -> bool:
    """Whether each of an element's children gets a box of its own."""
    return css["display"].endswith(("flex", "grid"))


def _stands_apart(css: ComputedStyle) -> bool:
    """Whether white room parts an inline element from the text beside it, though no space is typed."""
    if css["float"] != "none" or css["display"] in ("table-cell", *_BLOCK_DISPLAYS):
        return True
    lengths = (*_SIDES, "width", "min-width") if css["display"] == "inline-block" else _SIDES
    return any(_pixels(css[name]) >= _NARROWEST_GAP for name in lengths)


def _pixels(length: str) -> float:
    match = _LENGTH.fullmatch(length)
    return float(match[1]) * _PIXELS.get(match[2], 0) if match else 0
