"""From a PDF's printed lines to paragraphs and headings, without running heads and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from evigraph_common.documents.document import BLOCK_SEPARATOR, Block, reads_as_heading
from evigraph_common.text.sentences import LIST_MARKER

_MARGIN_SHARE = 0.1
_HEADING_SCALE = 1.12
_PARAGRAPH_GAP = 1.25
_WIDEST_LINE_SPACING = 2.5
_ENDS_SENTENCE = re.compile(r"""[.:;!?]["'”’)\]]*$""")
_PAGE_NUMBER = re.compile(r"(?i)(page )?[-–— ]*(\d{1,4}|[ivx]{1,5})[-–— ]*((of|/) ?\d+)?")
_EDGE_NUMBER = re.compile(r"^(\d{1,4}) | (\d{1,4})(?: of \d+)?$")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")


class Line(NamedTuple):
    text: str
    page: int
    size: float
    bold: bool
    left: float
    right: float
    bottom: float
    height_share: float
    """0 at the foot of the page and 1 at its top."""


def lay_out(pages: Sequence[Sequence[Line]]) -> tuple[str, tuple[Block, ...], tuple[int, ...]]:
    """The text, its blocks, and the offset at which each page starts."""
    lines = [line for page in pages for line in page]
    sizes: Counter[tuple[float, bool]] = Counter()
    for line in lines:
        sizes[line.size, line.bold] += len(line.text)
    body_size, body_bold = sizes.most_common(1)[0][0]
    lines = _without_furniture(lines, body_size, len(pages))
    paragraphs = _Paragraphs(lines, body_size).group()
    headings = [_is_heading(paragraph, body_size, body_bold) for paragraph in paragraphs]
    styles = sorted(
        {(p[0].size, p[0].bold) for p, heading in zip(paragraphs, headings, strict=True) if heading}
    )
    join = _line_joiner(lines)

    texts: list[str] = []
    blocks, start = [], 0
    page_starts: list[int] = []
    for paragraph, is_heading in zip(paragraphs, headings, strict=True):
        text = ""
        for line, following in zip(paragraph, [*paragraph[1:], None], strict=True):
            page_starts += [start + len(text)] * (line.page + 1 - len(page_starts))
            text += join(line.text, following.text) if following else line.text
        level = len(styles) - styles.index((paragraph[0].size, paragraph[0].bold)) if is_heading else 0
        blocks.append(Block(start, start + len(text), level, text if level else ""))
        texts.append(text)
        start += len(text) + len(BLOCK_SEPARATOR)
    return BLOCK_SEPARATOR.join(texts), tuple(blocks), tuple(page_starts)


def _without_furniture(lines: list[Line], body_size: float, page_count: int) -> list[Line]:
    """Drop page numbers, lines that carry one, and the repeats of a running head."""

    def numbering(line: Line) -> tuple[int, int] | None:
        match = _EDGE_NUMBER.search(line.text)
        return (int(match[1] or match[2]) - line.page, round(line.bottom)) if match else None

    marginal = {
        line
        for line in lines
        if line.size <= body_size and abs(line.height_share - 0.5) > 0.5 - _MARGIN_SHARE
    }
    numbered = Counter(map(numbering, marginal))
    repeats = Counter((line.text, round(line.bottom)) for line in marginal)
    often = max(2, page_count // 3)
    kept, seen = [], set()
    for line in lines:
        if line in marginal:
            place = line.text, round(line.bottom)
            if _PAGE_NUMBER.fullmatch(line.text) or (numbering(line) and numbered[numbering(line)] >= often):
                continue
            if place in seen and repeats[place] >= often:
                continue
            seen.add(place)
        kept.append(line)
    return kept


class _Paragraphs:
    def __init__(self, lines: list[Line], body_size: float) -> None:
        self._lines = lines
        self._body_size = body_size
        gaps = defaultdict(list)
        for above, below in pairwise(lines):
            gap = above.bottom - below.bottom
            if above.size == below.size and 0.8 < gap / above.size < _WIDEST_LINE_SPACING:
                gaps[above.size].append(gap)
        self._spacing = {size: sorted(found)[len(found) // 4] for size, found in gaps.items()}
        self._column_right: dict[tuple[int, int], float] = defaultdict(float)
        for line in lines:
            self._column_right[self._column(line)] = max(self._column_right[self._column(line)], line.right)

    @staticmethod
    def _column(line: Line) -> tuple[int, int]:
        return line.page, int(line.left // 200)

    def group(self) -> list[list[Line]]:
        paragraphs: list[list[Line]] = []
        for line in self._lines:
            if paragraphs and paragraphs[-1][-1].page < line.page:
                self._lift_over_footnotes(paragraphs, line)
            if paragraphs and self._continues(paragraphs[-1][-1], line):
                paragraphs[-1].append(line)
            else:
                paragraphs.append([line])
        return paragraphs

    def _lift_over_footnotes(self, paragraphs: list[list[Line]], line: Line) -> None:
        """Move a paragraph that goes on overleaf behind its page's footnotes, so that it stays whole."""
        page = paragraphs[-1][-1].page
        for index in range(len(paragraphs) - 1, -1, -1):
            paragraph = paragraphs[index]
            if paragraph[0].page != page:
                return
            if paragraph[0].size >= self._body_size:
                if self._continues(paragraph[-1], line):
                    paragraphs.append(paragraphs.pop(index))
                return

    def _continues(self, above: Line, below: Line) -> bool:
        finished = bool(_ENDS_SENTENCE.search(above.text))
        if abs(above.size - below.size) > 0.5:
            return False
        if above.bold != below.bold and not below.text[0].islower():
            return False
        if LIST_MARKER.match(below.text) and (finished or above.text.endswith((" and", " or"))):
            return False
        filled = (above.right - above.left) / max(self._column_right[self._column(above)] - above.left, 1)
        drop = above.bottom - below.bottom
        if above.page != below.page or drop < -above.size:
            return (
                not finished and above.size <= self._body_size and (filled > 0.8 or below.text[0].islower())
            )
        if drop > _PARAGRAPH_GAP * self._spacing.get(above.size, above.size * 1.2):
            return False
        if above.size >= self._body_size * _HEADING_SCALE:
            return True
        return filled > 0.8 or (not finished and (filled > 0.6 or below.text[0].islower()))


def _is_heading(paragraph: list[Line], body_size: float, body_bold: bool) -> bool:
    if not reads_as_heading(" ".join(line.text for line in paragraph)):
        return False
    first = paragraph[0]
    stands_out = all(line.bold for line in paragraph) and not body_bold and first.size >= body_size
    return stands_out or first.size >= body_size * _HEADING_SCALE


def _line_joiner(lines: list[Line]) -> Callable[[str, str], str]:
    """A function that ends a line so that the next can follow: the document's own words tell a hyphen that
    the typesetter added ("employ-ment") from one that belongs ("part-time").
    """
    words: set[str] = set()
    broken = []
    for above, line in pairwise([None, *lines]):
        found = _WORD.findall(line.text.lower()) if line else []
        continued = above is not None and above.text.endswith("-")
        if above and continued and found:
            broken.append("".join(_WORD.findall(above.text.lower())[-1:]) + found[0])
        words.update(found[continued : len(found) - (line is not None and line.text.endswith("-"))])
    hyphenates = any(word in words for word in broken)
    parts = {part for word in words for part in word.split("-")}

    def join(text: str, following: str) -> str:
        if not text.endswith("-") or text.endswith(" -") or following.startswith(("and ", "or ")):
            return text + " "
        head, tail = re.search(r"[^\W\d]*$", text[-60:-1].lower()), re.match(r"[a-z]*", following)
        left, right = head[0] if head else "", tail[0] if tail else ""
        if not (left and right and hyphenates) or f"{left}-{right}" in words:
            return text
        return text if left + right not in words and {left, right} <= parts else text[:-1]

    return join
