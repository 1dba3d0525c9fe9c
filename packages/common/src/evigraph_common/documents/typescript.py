"""The page furniture and division titles of a printed document that was saved as plain text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from evigraph_common.documents.document import Block, one_line

_PAGE_NUMBER = re.compile(r"(?i)(?:<page> ?|page )?-? ?(\d{1,4})(?: of \d{1,4})? ?-?")
_DIVISION = re.compile(
    r"(?i:(exhibit|schedule|annex|appendix|part)|article|chapter|item)"
    r" (?:\d[\d.]*[A-Z]?|[IVXL]+|[A-Z])\b[.:]?(.*)"
)
_LONGEST_LINE = 120
_SHORTEST_PAGE = 500
_FEWEST_REPEATS = 3


def mark_typescript(text: str, blocks: list[Block]) -> list[Block]:
    """Make running lines of page numbers and page footers, and headings of lines such as ARTICLE IV."""
    lines = {}
    for index, block in enumerate(blocks):
        if block.kind in ("paragraph", "list_item") and block.end - block.start <= _LONGEST_LINE:
            lines[index] = one_line(text[block.start : block.end])
    marked = list(blocks)
    for index, line in lines.items():
        if level := _division_level(line):
            marked[index] = blocks[index]._replace(kind="heading", heading_level=level, heading=line)
    for index in (*_page_numbers(blocks, lines), *_repeated_lines(text, blocks, lines)):
        marked[index] = Block(blocks[index].start, blocks[index].end, kind="running_line")
    return marked


def _division_level(line: str) -> int:
    division = _DIVISION.fullmatch(line)
    if division is None:
        return 0
    title = division[2]
    is_sentence = (
        any(word.islower() and len(word) > 4 for word in title.split()) or title.strip()[:1].islower()
    )
    is_contents_entry = title[-1:].isdigit()
    return 0 if is_sentence or is_contents_entry else 1 if division[1] else 2


def _page_numbers(blocks: list[Block], lines: dict[int, str]) -> Iterator[int]:
    """Lone numbers that count up, with a page of text between them."""
    numbers = [
        (index, int(match[1])) for index, line in lines.items() if (match := _PAGE_NUMBER.fullmatch(line))
    ]
    for (first, page), (second, next_page) in pairwise(numbers):
        if 0 < next_page - page <= 2 and blocks[second].start - blocks[first].end >= _SHORTEST_PAGE:
            yield from (first, second)


def _repeated_lines(text: str, blocks: list[Block], lines: dict[int, str]) -> Iterator[int]:
    """A title may recur too, but only a page's footer stands in the middle of a sentence."""

    def cuts_sentence(index: int) -> bool:
        if not 0 < index < len(blocks) - 1:
            return False
        return text[blocks[index - 1].end - 1].islower() and text[blocks[index + 1].start].islower()

    places = defaultdict(list)
    for index, line in lines.items():
        places[line].append(index)
    for indices in places.values():
        gaps = [blocks[second].start - blocks[first].end for first, second in pairwise(indices)]
        if (
            len(indices) >= _FEWEST_REPEATS
            and min(gaps) >= _SHORTEST_PAGE
            and any(map(cuts_sentence, indices))
        ):
            yield from indices
