"""Sentence boundaries as offsets, so that every sentence is an exact slice of its text.

Stored data may name a sentence by its number, so a rule of splitting never changes once it is released.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from evigraph_common.errors import InputError
from evigraph_common.text.clauses import INLINE_MARKER, LIST_MARKER, NUMBERING, clause_starts

__all__ = ["FIRST_RULE", "LIST_MARKER", "NEWEST_RULE", "check_rule", "join_numbers", "split_sentences"]

FIRST_RULE = 1
NEWEST_RULE = 2

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_BLOCK_BREAK = re.compile(
    rf"{_BLANK_LINE.pattern}"
    r"|\n(?=[ \t]*(?:[-*+•◦▪‣]|\(\w{1,4}\)|\d{1,2}[.)])[ \t])"
    # A wrapped line may start with "3.5" or "J.", so these count as markers only after punctuation.
    rf"|(?<=[.:;!?])[^\S\n]?\n(?={LIST_MARKER.pattern})"
)
_QUOTATION = re.compile(r'(?<![^\s(\[])["“](?=[^\s.,;:)])([^"“”]+)["”](?!\w)|["“”]')
_LONGEST_QUOTATION = 500
# An opening mark belongs to the word after it, and a closing one to the gap after its sentence.
_WITHOUT_ENCLOSURES = str.maketrans(dict.fromkeys("“‘([", "X") | dict.fromkeys("”’')]", " "))


def split_sentences(text: str, rule: int = NEWEST_RULE) -> list[tuple[int, int]]:
    """Find the sentences and list items of a text, in time that grows with its length.

    No sentence crosses a blank line. A single line break is taken for wrapping, unless a list item follows.

    Args:
        text: English text.
        rule: 1 for data that counts sentences by it. Rule 2 also splits lists that run on within a line,
            keeps a clause's number with the clause, and cuts overlong sentences at their items.

    Returns:
        The `(start, end)` of each, in order and without the white space around it.

    Raises:
        InputError: There is no such rule.
    """
    check_rule(rule)
    find_starts = _starts_by_first_rule if rule == FIRST_RULE else _starts_among_clauses
    spans = []
    for start, end in _blocks(text):
        starts = [start + at for at in find_starts(text[start:end])]
        for left, right in pairwise([*starts, end]):
            piece = text[left:right]
            if stripped := piece.strip():
                first = left + len(piece) - len(piece.lstrip())
                spans.append((first, first + len(stripped)))
    return spans if rule == FIRST_RULE else join_numbers(text, spans)


def check_rule(rule: int) -> None:
    """Raise `InputError` unless this release can split by `rule`."""
    if not FIRST_RULE <= rule <= NEWEST_RULE:
        raise InputError(f"there is no sentence rule {rule}; this release has {FIRST_RULE} to {NEWEST_RULE}")


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for gap in _BLOCK_BREAK.finditer(text):
        yield start, gap.start()
        start = gap.end()
    yield start, len(text)


def _later_starts(text: str, start: int, end: int) -> list[int]:
    """Where the library begins each sentence of `start:end` but the first."""
    boundaries = get_sentence_boundaries("en", text[start:end].replace("\n", " "))
    starts = (start + boundary["start_index"] for boundary in boundaries[1:])
    # The library knows "Mr." and not "Ms.".
    return [at for at in starts if not text[max(0, at - 5) : at].rstrip().endswith("Ms.")]


def _starts_by_first_rule(block: str) -> list[int]:
    # Shown a marker, the library would take the whole item for one sentence.
    marker = LIST_MARKER.match(block)
    return [0, *_later_starts(block, marker.end() if marker else 0, len(block))]


def _starts_among_clauses(block: str) -> list[int]:
    # The library reads a copy of the same length without what misleads it: two markers make it take
    # everything for a list, and one stray quotation mark upsets all later pairs.
    plain = INLINE_MARKER.sub(lambda marker: "X" * len(marker[0]), block)
    plain = _QUOTATION.sub(_paired_or_hidden, plain)
    number = NUMBERING.match(block)
    later = _later_starts(plain, number.end() if number else 0, len(block))
    starts = []
    for left, right in pairwise([0, *later, len(block)]):
        inner = []
        # It never cuts within quotation marks or brackets, however much they hold.
        if right - left > _LONGEST_QUOTATION:
            opened = plain[left:right].translate(_WITHOUT_ENCLOSURES)
            cuts = _later_starts(opened, 0, len(opened))
            inner = [left + at for at in cuts if opened[at - 1].isspace() and opened[at].isupper()]
        for start, end in pairwise([left, *inner, right]):
            starts += clause_starts(block, start, end)
    return starts


def _paired_or_hidden(quotation: re.Match[str]) -> str:
    """A quotation in curly marks. A stray mark becomes a letter if it opens, and else a space."""
    if quotation[1]:
        return f"“{quotation[1]}”"
    before = quotation.string[quotation.start() - 1 : quotation.start()]
    return " " if before.strip() else "X"


def join_numbers(
    text: str, spans: list[tuple[int, int]], *, across_paragraphs: bool = False
) -> list[tuple[int, int]]:
    """`spans`, with each that is only a clause's number joined to the one right after it."""
    joined = spans[:1]
    for (before_start, before_end), (start, end) in pairwise(spans):
        gap = text[before_end:start]
        is_next = not gap.strip() and (across_paragraphs or not _BLANK_LINE.search(gap))
        if is_next and NUMBERING.fullmatch(text, before_start, before_end):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined
