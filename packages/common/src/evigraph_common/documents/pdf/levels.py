"""The level of each heading. Where all are set in one size, their numbers and their places must tell."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from evigraph_common.documents.pdf.page import Style
from evigraph_common.documents.pdf.paragraphs import Paragraph

_DIVISIONS = (
    re.compile(r"(?i)part ([ivx]+|\d+)\b"),
    re.compile(r"(?i)(item|chapter|article|appendix|annex) ([ivx]+|\d+[a-z]?|[a-z])\b"),
)
_NUMBER = re.compile(r"(?:(?i:section|note) )?(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+|[IVX]+(?=\.))\.? ")
_ATTACHMENT = re.compile(r"(?i)exhibit (\d+(\.\d+)*|[A-Z])(\(\w+\))?")
_UNNUMBERED = 9
_DISPLAY_SCALE = 1.25
_FEWEST_PAIRS = 3


class Heading(NamedTuple):
    paragraph: Paragraph
    place: int
    """Among all the document's parts."""
    is_run_in: bool


class _Rank(NamedTuple):
    """Sorts a heading before those that may stand under it."""

    is_inside: bool
    """False for the label of an attached document."""
    is_run_in: bool = False
    smallness: float = 0
    division: int = 0
    is_flush: bool = False
    number_depth: int = 0
    is_light: bool = False
    has_lower_case: bool = False
    is_italic: bool = False
    has_text: bool = True


def is_numbered(text: str) -> bool:
    return any(pattern.match(text) for pattern in (*_DIVISIONS, _NUMBER))


def find_levels(headings: Sequence[Heading], body: Style) -> list[int]:
    """Each heading stands one level below the nearest before it that outranks it."""
    ranks = [_rank(heading, body) for heading in headings]
    _rank_with_numbered(ranks)
    _rank_over_next(headings, ranks)
    levels = []
    open_ranks: list[_Rank] = []
    for rank in ranks:
        open_ranks = [*(above for above in open_ranks if above < rank), rank]
        levels.append(len(open_ranks))
    return levels


def _rank(heading: Heading, body: Style) -> _Rank:
    paragraph = heading.paragraph
    text, style = paragraph.text, paragraph.lines[0].style
    if paragraph.alignment == "right" and _ATTACHMENT.fullmatch(text):
        return _Rank(is_inside=False)
    divisions = [index for index, pattern in enumerate(_DIVISIONS) if pattern.match(text)]
    number = _NUMBER.match(text)
    depth = number[1].count(".") if number else _UNNUMBERED
    # Large type is sign enough, and a long heading in it may be centred by chance.
    is_large = style.size >= _DISPLAY_SCALE * body.size
    is_prominent = bool(divisions) or is_large or paragraph.alignment == "centre"
    return _Rank(
        is_inside=True,
        is_run_in=heading.is_run_in,
        smallness=-style.size,
        division=min(divisions, default=len(_DIVISIONS)),
        is_flush=not is_prominent,
        number_depth=0 if divisions else depth,
        is_light=not style.bold,
        has_lower_case=not (is_prominent or number or text.isupper()),
        is_italic=style.italic,
    )


def _rank_with_numbered(ranks: list[_Rank]) -> None:
    """A heading such as REFERENCES stands beside 7 RESULTS, if both are in large type or in capitals."""
    numbered = {rank for rank in ranks if rank.number_depth == 0 and rank.division == len(_DIVISIONS)}
    for index, rank in enumerate(ranks):
        if rank.number_depth == _UNNUMBERED and rank._replace(number_depth=0) in numbered:
            ranks[index] = rank._replace(number_depth=0)


def _rank_over_next(headings: Sequence[Heading], ranks: list[_Rank]) -> None:
    """Where several levels are set alike, a heading with no text of its own is over the one that follows."""
    upper = set()
    for index, (heading, following) in enumerate(pairwise(headings)):
        rank = ranks[index]
        is_plain = rank.is_flush and rank.number_depth == _UNNUMBERED
        if is_plain and following.place == heading.place + 1 and ranks[index + 1] == rank:
            upper.add(index)
    if len(upper) >= _FEWEST_PAIRS:
        lower = {headings[index + 1].paragraph.text for index in upper if index + 1 not in upper}
        for index in upper:
            ranks[index] = ranks[index]._replace(has_text=headings[index].paragraph.text in lower)
