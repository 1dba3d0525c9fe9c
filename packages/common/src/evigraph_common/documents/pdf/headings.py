"""Which paragraphs are headings, and at which level, judged by their type and their numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from evigraph_common.documents.document import reads_as_heading
from evigraph_common.documents.pdf.line_ends import ends_sentence
from evigraph_common.documents.pdf.lines import Line
from evigraph_common.documents.pdf.page import Style
from evigraph_common.documents.pdf.paragraphs import BULLET, CAPTION, HEADING_SCALE, Paragraph
from evigraph_common.documents.pdf.tables import PrintedTable

_DIVISIONS = (
    re.compile(r"(?i)part ([ivx]+|\d+)\b"),
    re.compile(r"(?i)(item|chapter|article|appendix|annex) ([ivx]+|\d+[a-z]?|[a-z])\b"),
)
_NUMBER = re.compile(r"(?:(?i:section|note) )?(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+|[IVX]+(?=\.))\.? ")
_TITLED_DIVISION = re.compile(r"(?i:item|chapter|article) (\d+(\.\d+)?[A-Z]?|[IVX]+)[.:]? (?:[-–—] )?[A-Z]")
_LABEL_END = re.compile(r"(?:[\d.:)]|\b[A-Z]|\b[IVX]+)$")
_LONGEST_DIVISION = 300
_LONGEST_PLAIN_HEADING = 12
_FEWEST_RUN_IN = 3
_UNNUMBERED = 9


class _Rank(NamedTuple):
    """Sorts a heading before those that may stand under it."""

    is_run_in: bool
    smallness: float
    division: int
    is_flush: bool
    number_depth: int
    is_light: bool
    has_lower_case: bool
    is_italic: bool
    has_text: bool = True


def mark_headings(parts: Sequence[Paragraph | PrintedTable], body: Style) -> list[Paragraph | PrintedTable]:
    """The parts, with headings marked and given levels. One that opens a paragraph is cut from it."""
    leads = [_run_in_length(part, body) if isinstance(part, Paragraph) else 0 for part in parts]
    has_run_in_headings = sum(map(bool, leads)) >= _FEWEST_RUN_IN
    marked: list[Paragraph | PrintedTable] = []
    found: dict[int, tuple[Paragraph, _Rank]] = {}
    for part, lead, following in zip(parts, leads, [*parts[1:], None], strict=False):
        if isinstance(part, Paragraph) and _is_heading(part, following, body):
            found[len(marked)] = part, _rank(part, is_run_in=False)
        elif isinstance(part, Paragraph) and lead and has_run_in_headings:
            opening, part.lines[0] = part.lines[0].cut([lead])
            heading = Paragraph([opening])
            found[len(marked)] = heading, _rank(heading, is_run_in=True)
            marked.append(heading)
        marked.append(part)
    _set_levels(found)
    return marked


def _set_levels(found: dict[int, tuple[Paragraph, _Rank]]) -> None:
    """Give levels to headings, which are keyed by their place among all parts."""
    numbered = {
        (heading.lines[0].style, _text(heading).isupper())
        for heading, rank in found.values()
        if rank.number_depth == 0 and rank.division == len(_DIVISIONS)
    }
    open_ranks: list[_Rank] = []
    for index, (heading, rank) in found.items():
        if rank.number_depth == _UNNUMBERED:
            if _text(heading).isupper() and (heading.lines[0].style, True) in numbered:
                # "REFERENCES" stands beside "7 RESULTS".
                rank = rank._replace(number_depth=0)
            elif index + 1 in found and found[index + 1][1] == rank:
                # A heading with no text of its own is over the next, though both are set alike.
                rank = rank._replace(has_text=False)
        open_ranks = [*(above for above in open_ranks if above < rank), rank]
        heading.kind, heading.heading_level = "heading", len(open_ranks)


def _text(paragraph: Paragraph) -> str:
    return " ".join(line.text for line in paragraph.lines)


def _is_heading(paragraph: Paragraph, following: Paragraph | PrintedTable | None, body: Style) -> bool:
    if paragraph.kind not in ("paragraph", "list_item") or paragraph.is_sideways or len(paragraph.lines) > 4:
        return False
    text, first = _text(paragraph), paragraph.lines[0]
    is_bold = all(line.style.bold for line in paragraph.lines) and not body.bold
    if _TITLED_DIVISION.match(text) and not text[-1].isdigit():
        is_plain_title = len(paragraph.lines) == 1 and not (paragraph.is_full or ends_sentence(text))
        if is_plain_title or (is_bold and len(text) <= _LONGEST_DIVISION):
            return True
    is_aside = text.startswith("(") and text.endswith(")")
    if is_aside or not reads_as_heading(text) or BULLET.match(text) or CAPTION.match(text):
        return False
    if sum(map(str.isalpha, text)) < max(2, len(text) / 3) or _has_cells(first):
        return False
    if first.size >= body.size * HEADING_SCALE:
        return True
    if first.size < 0.88 * body.size or first.starts_in_lower_case:
        return False
    if is_bold:
        return True
    # Weaker signs count only on a short line that text follows.
    is_label = len(paragraph.lines) == 1 and len(first.words) <= _LONGEST_PLAIN_HEADING
    if not is_label or ends_sentence(text) or text.endswith(",") or not _is_prose(following):
        return False
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) >= 4
    return (first.style.italic and not body.italic) or is_capitals or first.size > body.size + 0.5


def _has_cells(line: Line) -> bool:
    """Whether a line has a wide gap other than the one after its number."""
    phrases = line.phrases
    is_numbered = len(phrases[0].words) <= 2 and _LABEL_END.search(phrases[0].text)
    pairs = pairwise(phrases[1:] if is_numbered else phrases)
    return any(after.left - before.right > 2 * line.size for before, after in pairs)


def _is_prose(part: Paragraph | PrintedTable | None) -> bool:
    if not isinstance(part, Paragraph):
        return False
    return not part.lines[0].starts_in_lower_case and sum(len(line.words) for line in part.lines) >= 8


def _run_in_length(paragraph: Paragraph, body: Style) -> int:
    """How many bold words open a paragraph as its heading, before its first sentence."""
    words = paragraph.lines[0].words
    if paragraph.kind != "paragraph" or body.bold or paragraph.size < body.size - 0.5:
        return 0
    count = next((index for index, word in enumerate(words) if not word.style.bold), 0)
    if not 0 < count <= _LONGEST_PLAIN_HEADING or not _is_prose(paragraph):
        return 0
    lead = " ".join(word.text for word in words[:count])
    opens_sentence = words[count].text[0].isupper() or words[count].text[0].isdigit()
    is_title = reads_as_heading(lead) and lead[0].isalnum() and not lead.endswith((":", ","))
    return count if opens_sentence and is_title and not CAPTION.match(lead) else 0


def _rank(heading: Paragraph, is_run_in: bool) -> _Rank:
    text, style = _text(heading), heading.lines[0].style
    divisions = [index for index, pattern in enumerate(_DIVISIONS) if pattern.match(text)]
    number = _NUMBER.match(text)
    return _Rank(
        is_run_in=is_run_in,
        smallness=-style.size,
        division=min(divisions, default=len(_DIVISIONS)),
        is_flush=not (divisions or heading.is_centred),
        number_depth=0 if divisions else number[1].count(".") if number else _UNNUMBERED,
        is_light=not style.bold,
        has_lower_case=not (divisions or number or text.isupper()),
        is_italic=style.italic,
    )
