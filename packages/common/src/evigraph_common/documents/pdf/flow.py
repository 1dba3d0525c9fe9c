"""Paragraphs that go on in the next column or on the next page."""

from collections.abc import Sequence

from evigraph_common.documents.pdf.line_ends import ends_sentence, is_unspaced
from evigraph_common.documents.pdf.lines import BULLET
from evigraph_common.documents.pdf.page import Style
from evigraph_common.documents.pdf.paragraphs import CAPTION, HEADING_SCALE, Paragraph
from evigraph_common.documents.pdf.tables import PrintedTable

Part = Paragraph | PrintedTable

_MOST_INTERRUPTIONS = 12


def join_columns(columns: Sequence[Sequence[Part]], body: Style) -> list[Part]:
    """The parts of all columns in reading order, with each paragraph whole.

    What interrupts a paragraph, such as a footnote, moves before it or behind it, and so stays on its page.
    """
    parts: list[Part] = []
    for column in columns:
        start = len(parts)
        parts += column
        before = range(start - 1, max(start - 1 - _MOST_INTERRUPTIONS, -1), -1)
        after = range(start, min(start + _MOST_INTERRUPTIONS, len(parts)))
        if after and before:
            _join_paragraph(parts, before, after, body)
    return parts


def _join_paragraph(parts: list[Part], before: range, after: range, body: Style) -> None:
    tried = [
        (_nearest_text(parts, before, body), _nearest_text(parts, after, body)),
        # Past the labels of a figure.
        (_nearest_text(parts, before, body, 6), _nearest_text(parts, after, body, 6)),
        # Small print may go on too, if nothing stands between its halves.
        (before[0], after[0]),
    ]
    for first, second in tried:
        if first is None or second is None:
            continue
        head, tail = parts[first], parts[second]
        between = parts[first + 1 : second]
        if (
            isinstance(head, Paragraph)
            and isinstance(tail, Paragraph)
            and _goes_on(head, tail, between, body)
        ):
            head.lines += tail.lines
            head.is_full = tail.is_full
            earlier = [part for part in between if part.page == head.page]
            later = [part for part in between if part.page != head.page]
            parts[first : second + 1] = [*earlier, head, *later]
            return


def _nearest_text(parts: list[Part], indices: range, body: Style, fewest_words: int = 0) -> int | None:
    """The first of these parts that belongs to the running text."""
    for index in indices:
        part = parts[index]
        if not isinstance(part, Paragraph) or _is_note(part, body) or CAPTION.match(part.lines[0].text):
            continue
        if sum(len(line.words) for line in part.lines) >= fewest_words or part.lines[0].starts_in_lower_case:
            return index
    return None


def _is_note(part: Part, body: Style) -> bool:
    if not isinstance(part, Paragraph):
        return False
    return part.kind in ("footnote", "running_line") or part.is_aside or part.size < body.size - 0.5


def _goes_on(head: Paragraph, tail: Paragraph, between: list[Part], body: Style) -> bool:
    above, below = head.lines[-1], tail.lines[0]
    if abs(above.size - below.size) > 0.5 or above.size >= body.size * HEADING_SCALE:
        return False
    if head.is_aside or tail.is_aside or "running_line" in (head.kind, tail.kind):
        return False
    if "code" in (head.kind, tail.kind):
        return head.kind == tail.kind and all(_is_note(part, body) for part in between)
    is_abbreviation = above.text.endswith(".") and head.is_full and below.starts_in_lower_case
    if (
        (ends_sentence(above.text) and not is_abbreviation)
        or below.page > above.page + 1
        or BULLET.match(below.text)
    ):
        return False
    if tail.kind != "paragraph" and (not head.is_full or above.text.endswith((" and", " or"))):
        return False
    if tail.kind == "footnote" or (tail.kind == "list_item" and head.kind == "list_item"):
        return False
    if below.starts_in_lower_case and (head.is_full or not between):
        return True
    if len(head.lines) == 1 and len(above.words) < 8 and not is_unspaced(above.text[-1]):
        return False
    is_alike = above.words[-1].style.bold == below.words[0].style.bold and tail.alignment == "left"
    # A browser may end a page in the middle of a line.
    is_cut_short = (
        len(head.lines) > 2
        and ends_sentence(tail.lines[-1].text)
        and not above.text.endswith((" and", " or"))
    )
    return (head.is_full or is_cut_short) and is_alike and all(_is_note(part, body) for part in between)
