"""Raised text, which must never fuse with the word or figure before it, and the notes that it points to."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from evigraph_common.documents.pdf.lines import MARK, Line, is_raised
from evigraph_common.documents.pdf.page import Word
from evigraph_common.documents.raised import raised, resolve_raised

_WIDEST_JOINT = 0.36
"""Between two pieces of one word, in ems."""
_LABEL = re.compile(r"\w+|[*∗†‡§¶]+")
_COUNT = re.compile(r"(?<!\d)(?!10$)\d+$")
_BRACKETED_DIGITS = re.compile(r"(\(\d\))+")


def find_notes(rows: Sequence[Line], body_size: float) -> set[str]:
    """The labels of a page's footnotes: each is raised inside one line, and opens another."""
    pointed: set[str] = set()
    opened: set[str] = set()
    for row in rows:
        if len(row.words) < 2:
            continue
        first = row.words[0]
        if MARK.fullmatch(first.text) and (first.style.size < body_size or first.text[0] in "(*∗†‡"):
            opened.update(_LABEL.findall(first.text))
        if not _is_plain(row):
            for word in list(_with_marks(row))[1:]:
                pointed.update(_LABEL.findall(word.text) if word.is_mark else ())
    return pointed & opened


def mend_words(row: Line, notes: Collection[str] = ()) -> Line:
    """Join the pieces of words that change their type midway, and set raised text right.

    An exponent stays raised. A mark goes if its note is among `notes`, and is else written as `[1]`.
    """
    if _is_plain(row):
        return row
    words: list[Word] = []
    for word in _with_marks(row):
        if words and word.is_mark:
            word = _resolved(word, words[-1], notes)
        if words and word.attached and _touches(words[-1], word, row.size):
            before = words[-1]
            style = before.style if len(before.text) >= len(word.text) or word.is_mark else word.style
            words[-1] = replace(before, text=before.text + word.text, right=word.right, style=style)
        else:
            words.append(word)
    if words[0].is_mark and not MARK.fullmatch(words[0].text):
        words[0] = replace(words[0], is_mark=False)
    return row.with_words(words)


def _is_plain(row: Line) -> bool:
    return not any(word.attached or word.style.size < row.size for word in row.words)


def _with_marks(row: Line) -> Iterator[Word]:
    """The row's words, with each run of raised ones as one word that `is_mark`."""
    before = None
    for word in row.words:
        gap = word.left - before.right if before else 0
        if _is_set_as_mark(word, before, row):
            if before and before.is_mark and gap < _WIDEST_JOINT * row.size:
                joint = "" if word.attached or gap < row.size / 10 else " "
                before = replace(before, text=before.text + joint + word.text, right=word.right)
                continue
            word = replace(word, is_mark=True)
        elif before and before.is_mark:
            word = replace(word, attached=word.text[0] in ".,:;)”’/")
        if before:
            yield before
        before = word
    if before:
        yield before


def _is_set_as_mark(word: Word, before: Word | None, row: Line) -> bool:
    # A single raised capital is part of a name, as in LaTeX's.
    if (word.style.size >= row.size and not word.host) or (len(word.text) == 1 and word.text.isupper()):
        return False
    stands_apart = before and word.left - before.right > row.size / 2
    if stands_apart and (word.text[0].isalnum() or not MARK.fullmatch(word.text)):
        # A cell in smaller type.
        return False
    # In a table, a mark may have a cell of its own, and so not be raised.
    if word.style.size < 0.75 * row.size and _BRACKETED_DIGITS.fullmatch(word.text):
        return True
    return is_raised(word, max(row.baseline, before.baseline) if before else row.baseline, row.size)


def _resolved(mark: Word, before: Word, notes: Collection[str]) -> Word:
    gap = (mark.left - before.right) / before.style.size
    labels = _LABEL.findall(mark.text)
    has_note = bool(MARK.fullmatch(mark.text.replace(" ", ""))) and all(label in notes for label in labels)
    base = before.text if gap < _WIDEST_JOINT else "word"
    if has_note and _COUNT.search(base):
        base = "word"
    text = resolve_raised(base + raised(mark.text)).removeprefix(base)
    if text:
        is_attached = not text.startswith(" ")
        return replace(mark, text=text.strip(), baseline=before.baseline, attached=is_attached, is_mark=False)
    if has_note and gap < 2:
        right = mark.right if gap < _WIDEST_JOINT else before.right
        return replace(mark, text="", left=before.right, right=right, attached=True)
    return replace(mark, text=f"[{mark.text.strip('()[],').replace(')(', ',')}]", attached=False)


def _touches(before: Word, word: Word, size: float) -> bool:
    is_shifted = abs(word.baseline - before.baseline) > size / 8
    if is_shifted and before.text[-1].isdecimal() and word.text[:1].isdecimal():
        return False
    return word.left - before.right < _WIDEST_JOINT * size
