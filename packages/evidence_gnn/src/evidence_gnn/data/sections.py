"""The heading above each sentence, told from the sentences alone, so that every kind of data set has it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from evidence_gnn.data.structure import list_style
from evigraph_common.text.clauses import NUMBERING

_MOST_WORDS = 10
_SHORTEST_CAPITALISED_WORD = 5
_MARKDOWN = re.compile(r"#{1,6}(?= )")
# The words before a colon, a full stop or a dash, or those in capitals before the first that is not.
_RUN_IN = re.compile(r"[^.:;]{3,90}?(?=[.:]\s|\s[-–—]\s)|[A-Z][A-Z,;&/' -]{5,80}(?=\s+[A-Z][a-z])")
_UNNUMBERED = "unnumbered"


class Section(NamedTuple):
    heading: str
    """The nearest heading that the sentence stands under, or starts with; empty if there is none."""
    is_heading: bool
    """Whether the sentence is that heading and no more."""


def find_sections(sentences: Sequence[str]) -> list[Section]:
    """A heading lasts until the next clause that is numbered in its style, or in an outer one."""
    sections = []
    open_clauses: dict[str, str] = {}  # Headings by style of numbering, from the outermost clause inwards.
    for sentence, following in pairwise([*sentences, ""]):
        style, words = _split_numbering(sentence)
        is_broken_off = following[:2].isalpha() and following[0].islower()
        is_heading = (_is_title(words) and not is_broken_off) or bool(_MARKDOWN.match(sentence))
        heading = words.strip(" .:*_=-") if is_heading else _run_in_heading(words, numbered=bool(style))
        if style or heading:
            style = style or _UNNUMBERED
            while style in open_clauses:
                open_clauses.popitem()
            open_clauses[style] = heading
        sections.append(Section(next(filter(None, reversed(open_clauses.values())), ""), is_heading))
    return sections


def _split_numbering(sentence: str) -> tuple[str | None, str]:
    text = " ".join(sentence.split())
    if marks := _MARKDOWN.match(text):
        return marks[0], text[marks.end() :].strip()
    if number := NUMBERING.match(text):
        return list_style(text) or text.split()[0].casefold(), text[number.end() :]
    return None, text


def _is_title(text: str) -> bool:
    """Short, and either with its long words in capitals or with no punctuation at its end."""
    words = text.strip(" *_").split()
    if not 0 < len(words) <= _MOST_WORDS or not words[0][0].isupper() or " | " in text:
        return False
    if (
        text.endswith((",", ";", " and", " or"))
        or ": " in text
        or sum(map(str.isalpha, text)) < len(text) / 2
    ):
        return False
    long_words = [word for word in words if len(word.strip(".:")) >= _SHORTEST_CAPITALISED_WORD]
    lower = sum(word[0].islower() for word in words)
    in_capitals = not any(word[0].islower() for word in long_words) and lower <= len(words) / 2
    return in_capitals or (text[-1].isalpha() and len(words) <= _MOST_WORDS / 2)


def _run_in_heading(text: str, *, numbered: bool) -> str:
    """Without a number before it, "Source: …" or "Attention: …" would pass for one."""
    opening = _RUN_IN.match(text) if numbered else None
    return opening[0].strip(" *_") if opening and _is_title(opening[0].strip() + ".") else ""
