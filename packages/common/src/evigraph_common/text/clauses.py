"""The numbering of contracts and lists, and the places at which a run of clauses can be cut."""

import re
from itertools import pairwise

_MARKER = r"(?:[-*+•◦▪‣·]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivx]{2,5})[.)]|\d{1,3}(?:\.\d{1,3})+)"
LIST_MARKER = re.compile(rf"[ \t]*{_MARKER}[ \t]+")
"""A bullet or a number that opens a list item: `-`, `2.`, `(a)`, `iv)`, `3.1`."""

_BULLET = "[•◦▪‣●]"
_COUNTER = r"(?:\d{1,2}|[A-Za-z]|aa|bb|cc|[ivxl]{2,6}|[IVX]{2,5})"
_SECTION = r"\d{1,2}(?:\.\d{1,2}){1,4}\.?"
_LABEL = rf"(?:{_MARKER}|{_BULLET}|\(?{_COUNTER}[.)]|{_SECTION}|\d{{1,2}}[a-z]\.)"

NUMBERING = re.compile(rf"\s*(?:(?i:section|article|clause|§)\s{{0,3}})?(?:{_LABEL}(?:\s+|$)){{1,3}}")
"""All that numbers a clause, such as `12.`, `Section 4.2.`, `IV.` or `3.1 (a)`."""

INLINE_MARKER = re.compile(rf"\({_COUNTER}\)|(?<=[.:;,]\s){_COUNTER}\)|{_BULLET}")
"""A marker within a line: `(b)`, `b)` or a bullet."""

_ITEM = rf"(?:\(?{_COUNTER}\)|{_SECTION})\s"

# From the best place to the worst, each with the length that a piece must pass to be cut there. A short
# sentence keeps its list, since an item says little without the "shall not" before it.
_JOINTS = (
    (0, re.compile(rf"\s(?={_BULLET}\s)")),
    # A heading in capitals, on a line of its own.
    (0, re.compile(r"^(?=.{0,20}[A-Z]{4})[^a-z\n]{4,80}(?<!,)\n(?=[A-Z][a-z])", re.MULTILINE)),
    # A numbered clause after a full stop that stands inside quotation marks or brackets.
    (0, re.compile(rf"\.[\"”)]\s+(?=(?:\d{{1,2}}\.|{_SECTION}|\({_COUNTER}\))\s+(?:[A-Z\"“]|$))")),
    (300, re.compile(rf"[:;]\s+(?:(?:and|or|and/or),?\s+)?(?={_ITEM})")),
    (500, re.compile(rf",\s+(?:(?:and|or|and/or)\s+)?(?=\({_COUNTER}\)\s)")),
    (1000, re.compile(r";\s+")),
    (1000, re.compile(r"\n")),
    (1000, re.compile(r"\s{3,}")),
)
_SHORTEST_PIECE = 8


def clause_starts(text: str, start: int, end: int) -> list[int]:
    """Where the pieces of the sentence at `start:end` begin. Most sentences are a single piece."""
    starts = [start]
    for longest, joint in _JOINTS:
        pieces = pairwise([*starts, end])
        starts = []
        for left, right in pieces:
            starts.append(left)
            if right - left <= longest:
                continue
            for match in joint.finditer(text, left, right):
                if match.end() - starts[-1] >= _SHORTEST_PIECE:
                    starts.append(match.end())
    return starts
