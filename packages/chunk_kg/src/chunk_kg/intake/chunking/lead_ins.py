"""The sentence that leads into a list's items or into code."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from chunk_kg.intake.chunking.cuts import TITLE_CHARACTERS, Span, ends_sentence
from evigraph_common.documents import Block
from evigraph_common.text.sentences import LIST_MARKER, split_sentences

LEAD_IN_CHARACTERS = 400

_POINTS_AHEAD = re.compile(r"(?i)\b(?:following|as follows|below)\b")
_COLON_AT_END = re.compile(r"[:：][*_\s]*\Z")
# Each way to count items, with its first label.
_COUNTERS = (
    (re.compile(r"\d+"), "1"),
    (re.compile(r"[ivx]+"), "i"),
    (re.compile(r"(?!i)[a-z]"), "a"),
    (re.compile(r"[A-Z]"), "A"),
)


class _Level(NamedTuple):
    """One depth of a list: the form of its markers, and what leads into its items."""

    marker: str
    lead_in: Block | None


class LeadIns:
    """The lead-in of each item, block of code and interrupted paragraph in a section."""

    def __init__(self, text: str, blocks: Sequence[Block]) -> None:
        self._text = text
        self._starts = [block.start for block in blocks]
        self._lead_ins = _find_lead_ins(text, blocks)
        self._sentences: dict[int, str] = {}

    def above(self, offset: int) -> str:
        """The last sentence of the lead-in of the block at `offset`, on one line; empty if it has none."""
        lead_in = self._lead_ins[bisect_right(self._starts, offset) - 1]
        if lead_in is None:
            return ""
        if lead_in.start not in self._sentences:
            start, end = last_sentence(self._text, lead_in)
            words = " ".join(self._text[start:end].split())
            if len(words) > LEAD_IN_CHARACTERS:
                words = words[-LEAD_IN_CHARACTERS:].partition(" ")[2]
            self._sentences[lead_in.start] = words
        return self._sentences[lead_in.start]


def last_sentence(text: str, block: Block) -> Span:
    sentences = split_sentences(text[block.start : block.end])
    return block.start + (sentences[-1][0] if sentences else 0), block.end


def ends_in_colon(text: str, block: Block) -> bool:
    return _COLON_AT_END.search(text, block.start, block.end) is not None


def leads_on(text: str, block: Block) -> bool:
    """Whether a paragraph's last sentence is unfinished, or points to what comes next."""
    if not ends_sentence(text, block.start, block.end):
        return True
    return _POINTS_AHEAD.search(text, *last_sentence(text, block)) is not None


def _find_lead_ins(text: str, blocks: Sequence[Block]) -> list[Block | None]:
    """Blocks carry no depth, so a marker of a new form opens a list within the item before it."""
    lead_ins: list[Block | None] = []
    levels: list[_Level] = []
    previous = None
    for position, block in enumerate(blocks):
        lead_in = None
        if previous and blocks[position - 1].kind == "running_line" and _goes_on(text, previous, block):
            lead_in = previous
        if block.kind in ("list_item", "code"):
            lead_in = levels[-1].lead_in if levels else None
            if previous and _introduces(text, previous):
                lead_in = previous
        if block.kind == "list_item":
            markers = [level.marker for level in levels]
            if (marker := _marker_form(text, block)) in markers:
                del levels[markers.index(marker) + 1 :]
            else:
                levels.append(_Level(marker, lead_in))
            lead_in = levels[-1].lead_in
        lead_ins.append(lead_in)
        if block.kind not in ("running_line", "footnote"):  # A page's foot may stand between two items.
            previous = block
            levels = levels if block.kind in ("list_item", "code") else []
    return lead_ins


def _goes_on(text: str, before: Block, block: Block) -> bool:
    """A text file keeps its page numbers in place, even within a sentence."""
    return before.kind == block.kind == "paragraph" and not ends_sentence(text, before.start, before.end)


def _introduces(text: str, block: Block) -> bool:
    if block.kind == "list_item":
        return ends_in_colon(text, block) or block.end - block.start <= TITLE_CHARACTERS
    return block.kind == "paragraph" and leads_on(text, block)


def _marker_form(text: str, item: Block) -> str:
    """What the markers of one level have in common: `(b)` and `(c)`, or bullets with one indent."""
    marker = LIST_MARKER.match(text, item.start, item.end)
    form = marker[0].strip() if marker else ""
    for counter, first in _COUNTERS:
        form = counter.sub(first, form)
    indent = item.start - text.rfind("\n", 0, item.start) - 1
    return " " * indent + form
