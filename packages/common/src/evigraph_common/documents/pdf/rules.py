"""The straight lines and shaded bands of a page, which show where the rows and cells of tables end."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from evigraph_common.documents.pdf.page import Rule

_THICKEST = 3.0
_WIDEST_BREAK = 1.0


def read_rules(page: Any, turn: complex) -> tuple[list[Rule], list[Rule]]:
    """The horizontal and the vertical rules of a page, once it is turned by the factor `turn`."""
    horizontal, vertical = [], []
    for corner, opposite in _path_bounds(page):
        corner, opposite = corner * turn, opposite * turn
        left, right = sorted((corner.real, opposite.real))
        top, bottom = sorted((-corner.imag, -opposite.imag))
        if bottom - top <= _THICKEST:
            horizontal.append(Rule(round((top + bottom) / 2), left, right))
        elif right - left <= _THICKEST:
            vertical.append(Rule(round((left + right) / 2), top, bottom))
        else:
            horizontal += [Rule(round(top), left, right), Rule(round(bottom), left, right)]
    return _joined(horizontal), _joined(vertical)


def _path_bounds(page: Any) -> Iterator[tuple[complex, complex]]:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        drawn = raw.FPDFPage_GetObject(page.raw, index)
        is_path = raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH
        if is_path and raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top):
            yield complex(left.value, bottom.value), complex(right.value, top.value)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Writers draw a rule cell by cell."""
    rules: list[Rule] = []
    for piece in sorted(pieces):
        if rules and rules[-1].place == piece.place and piece.start <= rules[-1].end + _WIDEST_BREAK:
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return rules
