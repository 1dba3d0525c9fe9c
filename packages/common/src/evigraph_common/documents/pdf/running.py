"""Running heads, feet and page numbers: the lines at a page's edge that other pages repeat."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Sheet

_MARGIN_SHARE = 0.11
_GAP_TO_BODY = 1.7
_MOST_LINES = 3
_LARGEST_SCALE = 1.6
_PAGE_NUMBER = re.compile(r"(?i)(page )?[-–— ]*(\d{1,4}|[ivx]{1,5}|[A-Z]-\d{1,3})[-–— ]*((of|/) ?\d+)?")
_NUMBER = re.compile(r"(?<![\d.,$])\d{1,4}(?![.,]?\d)")


class _Candidate(NamedTuple):
    line: Line
    edge: int
    """0 at the head of the page and -1 at its foot."""
    depth: float
    """The distance from that edge."""
    margin: float
    stands_apart: bool
    is_large: bool

    @property
    def in_margin(self) -> bool:
        return self.depth < self.margin


class RunningLines(NamedTuple):
    """Sets of the `id` of lines."""

    lines: set[int]
    first_copies: set[int]
    """One of each that carries no page number: it may be all that names the document."""


def find_running_lines(pages: Sequence[tuple[Sheet, list[Line]]], body_size: float) -> RunningLines:
    """Find the running lines among each page's rows."""
    candidates = [found for sheet, rows in pages for found in _candidates(sheet, rows, body_size)]
    alike = defaultdict(list)
    for candidate in candidates:
        for key in _numbering_keys(candidate):
            alike[key].append(candidate)
    numbered = {
        id(found.line) for copies in alike.values() if _recurs(copies, len(pages)) for found in copies
    }
    for candidate in candidates:
        if candidate.in_margin and _is_page_number(candidate):
            numbered.add(id(candidate.line))

    alike.clear()
    for candidate in candidates:
        if id(candidate.line) not in numbered and not (candidate.is_large or _could_head_a_table(candidate)):
            alike[candidate.edge, candidate.line.text, candidate.line.size].append(candidate)
    repeated = [copies for copies in alike.values() if _is_repeated(copies, len(pages))]
    ids = numbered | {id(found.line) for copies in repeated for found in copies}
    return RunningLines(ids, {id(copies[0].line) for copies in repeated})


def _candidates(sheet: Sheet, rows: list[Line], body_size: float) -> Iterator[_Candidate]:
    """The rows in each margin, and those that a gap parts from the rest: a short page's foot moves up."""
    margin = _MARGIN_SHARE * (sheet.bottom - sheet.top)
    for edge, place, inward in ((0, sheet.top, rows), (-1, sheet.bottom, rows[::-1])):
        outer = inward[: _MOST_LINES + 1]
        gaps = [abs(row.baseline - inner.baseline) for row, inner in pairwise(outer)]
        apart = next((count for count, gap in enumerate(gaps, 1) if gap > _GAP_TO_BODY * body_size), 0)
        for index, row in enumerate(outer[:_MOST_LINES]):
            if index + 1 < len(outer) and _are_table_rows(row, outer[index + 1]):
                break
            depth = abs(row.baseline - place)
            is_large = row.size > 1.12 * body_size
            is_title = is_large and (row.style.bold or row.size > _LARGEST_SCALE * body_size)
            if (index < apart or depth < margin) and not is_title:
                yield _Candidate(row, edge, depth, margin, index < apart, is_large)


def _are_table_rows(row: Line, inner: Line) -> bool:
    """A table may repeat its header at the top of every page."""
    is_close = abs(row.baseline - inner.baseline) < 2.5 * row.size
    if not is_close or min(len(row.phrases), len(inner.phrases)) < 2:
        return False
    second = row.phrases[1]
    is_over_cell = any(cell.left < second.right and second.left < cell.right for cell in inner.phrases[1:])
    has_cells = len(inner.phrases) > 2 or any(len(cell.words) <= 3 for cell in inner.phrases)
    return (
        is_over_cell
        and has_cells
        and not any(re.match(r"(?i)page \d", cell.text) for cell in row.phrases + inner.phrases)
    )


def _numbering_keys(candidate: _Candidate) -> Iterator[Hashable]:
    """What stays the same from page to page if one of the line's numbers is the page's."""
    line = candidate.line
    for number in _NUMBER.finditer(line.text):
        offset = int(number[0]) - line.page
        before, after = line.text[: number.start()], line.text[number.end() :]
        is_heading = (
            (line.style.bold or candidate.is_large)
            and candidate.edge == 0
            and len(line.phrases) == 1
            and (before or after)
        )
        if not is_heading and (candidate.in_margin or len(line.words) <= 12):
            yield candidate.edge, offset, before, after
        # The words beside the number change with the chapter.
        stands_alone = number[0] in (line.phrases[0].text, line.phrases[-1].text)
        if stands_alone and candidate.stands_apart and len(line.phrases) <= 3:
            yield candidate.edge, offset, round(candidate.depth / 2), line.size


def _is_page_number(candidate: _Candidate) -> bool:
    """Front matter is too short for its Roman numbers to recur."""
    phrases = candidate.line.phrases
    if len(phrases) == 2 and candidate.stands_apart:
        return any(re.fullmatch("[ivx]{2,5}", phrase.text) for phrase in phrases)
    return bool(_PAGE_NUMBER.fullmatch(candidate.line.text))


def _recurs(copies: list[_Candidate], page_count: int) -> bool:
    pages = len({found.line.page for found in copies})
    is_plain = all(found.in_margin or _PAGE_NUMBER.fullmatch(found.line.text) for found in copies)
    return pages >= 3 or (pages == 2 and (is_plain or page_count <= 3))


def _could_head_a_table(candidate: _Candidate) -> bool:
    phrases = len(candidate.line.phrases)
    return phrases > 3 or (phrases > 1 and not (candidate.stands_apart and candidate.in_margin))


def _is_repeated(copies: list[_Candidate], page_count: int) -> bool:
    pages = len({found.line.page for found in copies})
    first = copies[0]
    same_place = all(abs(found.depth - first.depth) < 1 for found in copies)
    if not all(found.in_margin for found in copies):
        if len(first.line.words) > 12 or pages < max(2, page_count / 2):
            return False
        is_fixed = same_place and not first.line.style.bold and first.depth < 2 * first.margin
        return is_fixed or (pages >= 3 and not first.line.text.endswith("."))
    if pages >= max(2, page_count / 3):
        return True
    # A chapter's title, in a long document. Bold lines that recur so are the titles of statements.
    return (
        pages >= 3
        and same_place
        and all(found.stands_apart for found in copies)
        and not first.line.style.bold
    )
