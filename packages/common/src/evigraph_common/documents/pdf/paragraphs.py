"""From the lines of one column to paragraphs, list items, code and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from evigraph_common.documents.document import BlockKind
from evigraph_common.documents.pdf.line_ends import ends_sentence, is_unspaced
from evigraph_common.documents.pdf.lines import BULLET, Line
from evigraph_common.documents.pdf.page import Style
from evigraph_common.text.sentences import LIST_MARKER

HEADING_SCALE = 1.12
CAPTION = re.compile(r"(?i)(table|fig\.?|figure|chart|listing) (\d+|[IVX]+\b|[A-Z]\.?\d)")

_CITED = re.compile(r"\[(\d{1,3}|[A-Z][\w+ ]{1,9}\d[a-z]?)\] [A-Z]")
_SECTION_NUMBER = re.compile(r"[A-Z\d]\d?(\.\d+)+ ")
_QUANTITY = re.compile(r"\d+\.\d+ [a-z%]")
_PARAGRAPH_GAP = 1.25
_WIDEST_LINE_SPACING = 2.5
_INDENT = 0.7

Alignment = Literal["left", "centre", "right"]


@dataclass
class Paragraph:
    lines: list[Line]
    kind: BlockKind = "paragraph"
    is_full: bool = False
    """Its last line reaches the margin, so that it may go on in the next column."""
    alignment: Alignment = "left"
    is_aside: bool = False
    """It stands outside the running text: sideways, or in a box that the text flows around."""
    heading_level: int = 0

    @property
    def page(self) -> int:
        return self.lines[0].page

    @property
    def text(self) -> str:
        """Its lines with spaces between them, to judge it by."""
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].size


class Typography:
    """A document's usual type, and the usual distance between lines of each size."""

    def __init__(self, pages: Sequence[Sequence[Line]]) -> None:
        letters: Counter[Style] = Counter()
        drops, wraps = defaultdict(list), defaultdict(list)
        for rows in pages:
            for row in rows:
                letters[row.words[len(row.words) // 2].style._replace(size=row.size)] += len(row.text)
            for above, below in pairwise(rows):
                drop = below.baseline - above.baseline
                if above.size == below.size and 0.95 < drop / above.size < _WIDEST_LINE_SPACING:
                    drops[above.size].append(min(drop, 1.4 * above.size))
                    if below.starts_in_lower_case or is_unspaced(above.text[-1]):
                        wraps[above.size].append(drop)
        self.body = letters.most_common(1)[0][0]
        proportional = Counter({style: count for style, count in letters.items() if not style.fixed_pitch})
        # In a manual, the listings may outweigh the prose.
        if self.body.fixed_pitch and proportional.total() > letters.total() / 4:
            self.body = proportional.most_common(1)[0][0]
        # Lines that are surely wrapped tell wide spacing from the gaps between short paragraphs.
        self._spacing = {size: sorted(found)[len(found) // 4] for size, found in (drops | wraps).items()}

    def is_parted(self, above: Line, below: Line) -> bool:
        """Whether a gap or a change of size lies between two lines."""
        spacing = max(self._spacing.get(above.size, 0), above.size * 1.1)
        # A heading in other type may fill most of the line that it opens.
        is_resized = all(abs(size - below.size) > 0.5 for size in (above.size, above.words[-1].style.size))
        return is_resized or below.baseline - above.baseline > _PARAGRAPH_GAP * spacing

    def is_code(self, line: Line) -> bool:
        return line.style.fixed_pitch and not self.body.fixed_pitch


def opens_item(line: Line) -> bool:
    if _QUANTITY.match(line.text):
        return False
    return bool(BULLET.match(line.text) or LIST_MARKER.match(line.text) or _CITED.match(line.text))


class ParagraphFinder:
    """Groups the lines of a column whose text runs from `left` to `right`."""

    def __init__(self, typography: Typography, left: float, right: float, notes: set[str]) -> None:
        self._typography = typography
        self._left, self._right = left, right
        self._notes = notes

    def find(self, lines: Sequence[Line]) -> list[Paragraph]:
        paragraphs: list[Paragraph] = []
        for block in self._blocks(lines):
            margin = self._margin(block)
            for index, line in enumerate(block):
                if paragraphs and self._continues(paragraphs[-1], line, margin, is_close=index > 0):
                    paragraphs[-1].lines.append(line)
                else:
                    paragraphs.append(Paragraph([line], self._kind(line), alignment=self._alignment(line)))
                paragraphs[-1].is_full = line.right - line.left > 0.8 * (margin - line.left)
        return paragraphs

    def _blocks(self, lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
        cuts = [index for index, pair in enumerate(pairwise(lines), 1) if self._typography.is_parted(*pair)]
        for start, end in pairwise([0, *cuts, len(lines)]):
            if start < end:
                yield lines[start:end]

    def _margin(self, block: Sequence[Line]) -> float:
        """An abstract or a quotation has a margin of its own."""
        left, right = min(line.left for line in block), max(line.right for line in block)
        is_wide = right - left > min(0.6 * (self._right - self._left), 25 * block[0].size)
        return right if is_wide and len(block) > 2 else self._right

    def _alignment(self, line: Line) -> Alignment:
        middle = (self._left + self._right) / 2
        if line.left > self._left + 3 * line.size and abs(line.centre - middle) < line.size:
            return "centre"
        return "right" if line.left > middle else "left"

    def _kind(self, line: Line) -> BlockKind:
        if self._opens_note(line):
            return "footnote"
        if self._typography.is_code(line):
            return "code"
        return "list_item" if opens_item(line) else "paragraph"

    def _opens_note(self, line: Line) -> bool:
        first = line.words[0]
        if len(line.words) == 1 or line.size > self._typography.body.size:
            return False
        is_small = line.size < self._typography.body.size
        is_pointed_to = first.text.strip("()[].") in self._notes
        return first.is_mark or (is_pointed_to and (is_small or first.text[0] in "(*†‡"))

    def _continues(self, paragraph: Paragraph, line: Line, margin: float, is_close: bool) -> bool:
        above = paragraph.lines[-1]
        is_code = self._typography.is_code(line)
        if paragraph.kind == "code":
            return is_code and line.baseline - above.baseline < 3 * line.size
        finished = ends_sentence(above.text)
        goes_on = line.starts_in_lower_case and not finished
        had_room = self._had_room(above, line, margin)
        if not is_close:
            # Lines are set wider here than is usual in the document.
            is_near = above.size == line.size and line.baseline - above.baseline < 2.6 * line.size
            return is_near and goes_on and not (had_room or is_code or opens_item(line))
        if is_code:
            return not (had_room or above.text.endswith(":"))
        if line.words[0].is_mark or BULLET.match(line.text):
            return False
        has_tab = len(line.phrases) > 1 and len(line.phrases[0].words) == 1
        if opens_item(line) or self._opens_note(line) or (has_tab and line.words[0].text.isdigit()):
            is_sibling = paragraph.kind != "paragraph" and abs(line.left - paragraph.lines[0].left) < 1
            if finished or had_room or has_tab or is_sibling or above.text.endswith((" and", " or")):
                return False
        return goes_on or self._is_wrapped(paragraph, line, margin)

    def _is_wrapped(self, paragraph: Paragraph, line: Line, margin: float) -> bool:
        """Whether a line that could begin a sentence goes on from the one above it."""
        above = paragraph.lines[-1]
        finished, had_room = ends_sentence(above.text), self._had_room(above, line, margin)
        if above.style.bold != line.style.bold and (had_room or len(paragraph.lines) == 1):
            # Bold words may also lead into a paragraph, or end it.
            return not had_room and above.words[-1].style.bold == line.words[0].style.bold
        if above.size >= self._typography.body.size * HEADING_SCALE and not finished:
            return not _SECTION_NUMBER.match(line.text)
        if above.style.italic and not line.style.italic and had_room:
            return False
        shift = (line.left - above.left) / line.size
        is_centred = abs(line.centre - above.centre) < 1 and abs(shift) > _INDENT
        if not is_centred and abs(shift) > _INDENT:
            is_first_indent = finished and shift > 0 and paragraph.kind == "paragraph"
            if is_first_indent or (len(paragraph.lines) > 1 and (finished or shift < 0)):
                return False
        filled = (above.right - above.left) / max(margin - above.left, 1)
        is_long = (
            above.right - above.left > 12 * above.size or len(above.words) > 3 or is_unspaced(above.text[-1])
        )
        if is_centred:
            is_title = above.style.bold and above.text.isupper()
            return is_title or above.right - above.left > 0.8 * (self._right - self._left)
        return is_long and (not had_room or (not finished and filled > 0.7))

    @staticmethod
    def _had_room(above: Line, line: Line, margin: float) -> bool:
        """Whether the first word of `line` would have fitted at the end of the line above."""
        first = line.words[0]
        width = line.size if is_unspaced(first.text[0]) else first.right - first.left
        return above.right + width + 1.5 * line.size < margin
