"""Text that a page holds and does not show: off its edge, or white with nothing behind it."""

import ctypes
from typing import Any, NamedTuple

import pypdfium2.raw as raw

_WHITE = 250


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def meets(self, other: "_Box") -> bool:
        is_beside = self.right < other.left or other.right < self.left
        return not is_beside and self.bottom <= other.top and other.bottom <= self.top


def find_unseen(page: Any) -> set[bytes]:
    """The addresses of a page's unseen text objects.

    Any drawing counts as a background, since PDFium reports a gradient as white.
    """
    paper = _Box(*page.get_bbox())
    edges = [ctypes.c_float() for _ in range(4)]
    colour = [ctypes.c_uint() for _ in range(4)]
    unseen: set[bytes] = set()
    white: dict[bytes, _Box] = {}
    drawings: list[_Box] = []
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        drawn = raw.FPDFPage_GetObject(page.raw, index)
        if not raw.FPDFPageObj_GetBounds(drawn, *edges):
            continue
        box = _Box(*[edge.value for edge in edges])
        if raw.FPDFPageObj_GetType(drawn) != raw.FPDF_PAGEOBJ_TEXT:
            drawings.append(box)
        elif box.bottom == box.top:  # Only spaces.
            continue
        elif not box.meets(paper):
            unseen.add(bytes(drawn))
        elif _is_white(drawn, colour):
            white[bytes(drawn)] = box
    return unseen | {address for address, box in white.items() if not any(map(box.meets, drawings))}


def _is_white(text_object: Any, colour: list[ctypes.c_uint]) -> bool:
    red, green, blue, _ = colour
    if not raw.FPDFPageObj_GetFillColor(text_object, *colour):
        return False
    if min(red.value, green.value, blue.value) < _WHITE:
        return False
    return bool(raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_FILL)
