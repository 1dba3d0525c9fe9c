"""The words of a page, with their type and place, as PDFium reports them."""

import cmath
import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Any

import pypdfium2.raw as raw

from evigraph_common.documents.pdf.page import Sheet, Style, Word
from evigraph_common.documents.pdf.rules import read_rules

# Where a word is broken, PDFium puts U+0002 in place of the hyphen and marks no line end.
_TOKEN = re.compile("[^\\s\x02]+\x02?|\x02")
_REPLACEMENTS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\x02": "-"}
    | dict.fromkeys("\0\u200b\u2060\ufeff\ufdd0\ufdd1\ufdd2", "")
)
# TeX's fonts give their shape only as letters in a name, such as CMBX10.
_BOLD_FONT = re.compile(rb"(?i:bold|black|heavy|demi|-medi(?!um))|(CM|SF)(SS)?BX|CMB\d|Lin\w+T?BI?$")
_ITALIC_FONT = re.compile(rb"(?i:ital|oblique)|-\w*It$|(CM|SF)(BX)?(TI|SL)\d|Lin\w+TB?I$")
_FIXED_FONT = re.compile(
    rb"(?i:mono(?!type)|courier|consol|menlo|typewriter)|NimbusMon|(CM|SF)\w*TT\d|txtt|1xtt"
)
_LINE_ENDS = "\n\x02"
_ITALIC_FLAG = 1 << 6
_BOLD_WEIGHT = 600
_ANGLE_STEP = 15
"""Degrees. The lines of a scan are slightly askew, and still run in one direction."""


def read_sheets(page: Any, layer: Any, number: int, unseen: set[bytes]) -> list[Sheet]:
    """A sheet for each direction in which text runs, the fullest first, however the page is rotated."""
    by_angle = _WordReader(layer).read(unseen)
    sheets: list[Sheet] = []
    for angle, words in sorted(by_angle.items(), key=lambda item: -len(item[1])):
        turn = _turn(angle)
        left, bottom, right, top = page.get_bbox()
        depths = [-(complex(x, y) * turn).imag for x in (left, right) for y in (bottom, top)]
        _correct_sizes(words)
        sheet = Sheet(number, words, min(depths), max(depths), is_main=not sheets)
        if sheet.is_main:
            sheet.horizontal_rules, sheet.vertical_rules = read_rules(page, turn)
        sheets.append(sheet)
    return sheets


def _turn(angle: int) -> complex:
    """The factor that turns text at this angle upright."""
    return cmath.rect(1, -math.radians(angle))


def _correct_sizes(words: list[Word]) -> None:
    """Bitmap fonts state a size that has nothing to do with their letters, so judge it by their width."""
    by_size = defaultdict(list)
    for word in words:
        by_size[word.style.size].append(word)
    for size, alike in by_size.items():
        letter_width = median((word.right - word.left) / len(word.text) for word in alike[:50])
        if letter_width > 2 * size or 0 < letter_width < size / 10:
            for word in alike:
                word.style = word.style._replace(size=max(round(2 * letter_width), 1))


def _characters(layer: Any) -> str:
    """One character an index, which the quick call gives only for a page of ordinary ones."""
    count = layer.count_chars()
    text: str = layer.get_text_range(errors="replace")
    if len(text) == count and max(text, default="") < "\uffff" and "\ufffd" not in text:
        return text.replace("\ufffe", "\x02")
    codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count))
    return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)


def _touches(before: Word, after: Word) -> bool:
    """PDFium may take a sparse table for vertical writing, and then ends a line after each letter."""
    gap = (after.left - before.right) / after.style.size
    return abs(after.baseline - before.baseline) < 0.1 and -0.3 < gap < 0.12


def _attach(word: Word, words: list[Word]) -> None:
    """Add a part of a word to the last of `words`. A part in other type stays a word of its own."""
    last = words[-1]
    if last.style == word.style:
        last.text, last.right = last.text + word.text, word.right
    else:
        word.attached = True
        words.append(word)


class _WordReader:
    """Asks PDFium about each word's first and last letter only: the calls are most of the reader's time."""

    def __init__(self, layer: Any) -> None:
        self._layer = layer.raw
        self._characters = _characters(layer)
        self._box = raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._settings: dict[bytes, tuple[Style, int]] = {}
        self._faces: dict[bytes, tuple[bool, bool, bool]] = {}

    def read(self, unseen: set[bytes]) -> dict[int, list[Word]]:
        """The page's words, by the angle at which they run, without those of the `unseen` text objects."""
        by_angle: dict[int, list[Word]] = defaultdict(list)
        previous = b""
        for token in _TOKEN.finditer(self._characters):
            start, last = token.start(), token.end() - 1
            text_object = self._object_at(last)
            # A token that ends in the same text object as the one before lies wholly in it.
            is_whole = text_object == previous or self._object_at(start) == text_object
            previous = text_object
            for first, end, drawn_by in [(start, last, text_object)] if is_whole else self._runs(start, last):
                text = self._text(first, end)
                if not text.strip("\u00ad") or drawn_by in unseen:
                    continue
                style, angle = self._settings.get(drawn_by) or self._setting(drawn_by, first)
                word = Word(text, *self._place(first, end, angle), style, first, first > start)
                words = by_angle[angle]
                if words and self._characters[first - 1] in _LINE_ENDS and _touches(words[-1], word):
                    _attach(word, words)
                else:
                    words.append(word)
        return by_angle

    def _text(self, first: int, last: int) -> str:
        text = self._characters[first : last + 1]
        if text.isascii() and text.isprintable():
            return text
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_REPLACEMENTS)

    def _object_at(self, index: int) -> bytes:
        """The address of the text object that draws a character."""
        return bytes(raw.FPDFText_GetTextObject(self._layer, index))

    def _runs(self, start: int, last: int) -> Iterator[tuple[int, int, bytes]]:
        """Cut a token where its type or baseline changes, or where it jumps: PDFium leaves those unmarked."""
        first, current = start, self._object_at(start)
        for index in range(start + 1, last + 1):
            following = self._object_at(index)
            if following != current and self._is_cut(index, current, following):
                yield first, index - 1, current
                first = index
            current = following
        yield first, last, current

    def _is_cut(self, index: int, before: bytes, after: bytes) -> bool:
        style, angle = self._setting(before, index - 1)
        next_style, next_angle = self._setting(after, index)
        if style != next_style or angle != next_angle:
            return True
        _, right, baseline = self._place(index - 1, index - 1, angle)
        left, _, next_baseline = self._place(index, index, angle)
        return abs(next_baseline - baseline) > style.size / 6 or abs(left - right) > style.size

    def _place(self, first: int, last: int, angle: int) -> tuple[float, float, float]:
        """The left edge, right edge and baseline of a run of characters, turned upright."""
        box = self._box
        raw.FPDFText_GetCharOrigin(self._layer, first, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._layer, last, box)
        if angle == 0:
            left, right, baseline = self._x.value, box.right, -self._y.value
        else:
            turn = _turn(angle)
            origin = complex(self._x.value, self._y.value) * turn
            corners = (complex(x, y) * turn for x in (box.left, box.right) for y in (box.bottom, box.top))
            left, right, baseline = origin.real, max(corner.real for corner in corners), -origin.imag
        if right < left and first < last:
            # A script that runs from right to left.
            return self._place(last, first, angle)
        return left, right if right > left else left, baseline

    def _setting(self, text_object: bytes, index: int) -> tuple[Style, int]:
        """A text object's style and angle. Many writers scale a 1-point font with the text matrix."""
        if text_object not in self._settings:
            matrix = raw.FS_MATRIX()
            raw.FPDFText_GetMatrix(self._layer, index, matrix)
            size = raw.FPDFText_GetFontSize(self._layer, index)
            degrees = math.degrees(cmath.phase(complex(matrix.a, matrix.b) * math.copysign(1, size)))
            printed_size = abs(size * complex(matrix.c, matrix.d))
            style = Style(max(round(printed_size * 2) / 2, 0.5), *self._face(index))
            self._settings[text_object] = style, round(degrees / _ANGLE_STEP) * _ANGLE_STEP % 360
        return self._settings[text_object]

    def _face(self, index: int) -> tuple[bool, bool, bool]:
        """Whether a character's font is bold, italic and of fixed pitch."""
        font = bytes(raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(self._layer, index)))
        if font not in self._faces:
            name, flags = ctypes.create_string_buffer(256), ctypes.c_int()
            raw.FPDFText_GetFontInfo(self._layer, index, name, len(name), flags)
            weight = raw.FPDFText_GetFontWeight(self._layer, index)
            self._faces[font] = (
                bool(_BOLD_FONT.search(name.value)) or weight >= _BOLD_WEIGHT,
                bool(_ITALIC_FONT.search(name.value) or flags.value & _ITALIC_FLAG),
                bool(_FIXED_FONT.search(name.value)),
            )
        return self._faces[font]
