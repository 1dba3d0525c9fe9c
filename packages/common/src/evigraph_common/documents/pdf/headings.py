"""Which paragraphs are headings, judged by their type and their numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evigraph_common.documents.document import reads_as_heading
from evigraph_common.documents.pdf.levels import Heading, find_levels, is_numbered
from evigraph_common.documents.pdf.line_ends import ends_sentence
from evigraph_common.documents.pdf.lines import BULLET, Line
from evigraph_common.documents.pdf.page import Style
from evigraph_common.documents.pdf.paragraphs import CAPTION, HEADING_SCALE, Paragraph
from evigraph_common.documents.pdf.tables import PrintedTable

_TITLED_DIVISION = re.compile(r"(?i:item|chapter|article) (\d+(\.\d+)?[A-Z]?|[IVX]+)[.:]? (?:[-–—] )?[A-Z]")
_LABEL_END = re.compile(r"(?:[\d.:)]|\b[A-Z]|\b[IVX]+)$")
_LONGEST_DIVISION = 300
_LONGEST_PLAIN_HEADING = 12
_FEWEST_RUN_IN = 3


def mark_headings(parts: Sequence[Paragraph | PrintedTable], body: Style) -> list[Paragraph | PrintedTable]:
    """The parts, with headings marked and given levels. One that opens a paragraph is cut from it."""
    leads = [_run_in_length(part, body) if isinstance(part, Paragraph) else 0 for part in parts]
    has_run_in_headings = sum(map(bool, leads)) >= _FEWEST_RUN_IN
    marked: list[Paragraph | PrintedTable] = []
    headings: list[Heading] = []
    for part, lead, following in zip(parts, leads, [*parts[1:], None], strict=False):
        if isinstance(part, Paragraph) and _is_heading(part, following, body):
            if (
                headings
                and headings[-1].paragraph is marked[-1]
                and _is_one_title(headings[-1].paragraph, part)
            ):
                headings[-1].paragraph.lines += part.lines
                continue
            headings.append(Heading(part, len(marked), is_run_in=False))
        elif isinstance(part, Paragraph) and lead and has_run_in_headings:
            opening, part.lines[0] = part.lines[0].cut([lead])
            headings.append(Heading(Paragraph([opening]), len(marked), is_run_in=True))
            marked.append(headings[-1].paragraph)
        marked.append(part)
    for heading, level in zip(headings, find_levels(headings, body), strict=True):
        heading.paragraph.kind, heading.paragraph.heading_level = "heading", level
    return marked


def _is_one_title(above: Paragraph, below: Paragraph) -> bool:
    """A centred title may be broken into lines at will."""
    last, first = above.lines[-1], below.lines[0]
    is_close = last.page == first.page and 0 < first.baseline - last.baseline < 2.6 * last.size
    is_alike = above.alignment == below.alignment == "centre" and last.style == first.style
    is_short = len(above.text) + len(below.text) <= _LONGEST_DIVISION
    return is_close and is_alike and is_short and not is_numbered(below.text)


def _is_heading(paragraph: Paragraph, following: Paragraph | PrintedTable | None, body: Style) -> bool:
    if paragraph.kind not in ("paragraph", "list_item") or paragraph.is_aside or len(paragraph.lines) > 4:
        return False
    text, first = paragraph.text, paragraph.lines[0]
    is_bold = all(line.style.bold for line in paragraph.lines) and not body.bold
    if _TITLED_DIVISION.match(text) and not text[-1].isdigit():
        is_plain_title = len(paragraph.lines) == 1 and not (paragraph.is_full or ends_sentence(text))
        if is_plain_title or (is_bold and len(text) <= _LONGEST_DIVISION):
            return True
    is_aside = text[0] + text[-1] in ("()", "[]")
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
    gaps = [(after.left - before.right) / line.size for before, after in pairwise(phrases)]
    has_number = len(phrases[0].words) <= 2 and _LABEL_END.search(phrases[0].text)
    return any(gap > (12 if has_number and index == 0 else 2) for index, gap in enumerate(gaps))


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
