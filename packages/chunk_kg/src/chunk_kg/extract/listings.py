"""The items of lists, the rows of tables and signatures, each written out as a sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from chunk_kg.extract.text import Origin, Sentence, folded_words, read_sentences
from chunk_kg.extract.titles import find_titles
from chunk_kg.records.extraction import Passage
from evigraph_common.documents.document import CELL_SEPARATOR
from evigraph_common.text.sentences import LIST_MARKER

_ITEM = re.compile(rf"(?:{LIST_MARKER.pattern}|[ \t]*[●–]\s+)(\S.*)")
_SIGNER = re.compile(r"(?:(?:By|Name):\s*)?(?:/s/\s*)?([^\W\d_][\w.'’-]*(?: [^\W\d_][\w.'’-]*){1,3})\s*")
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_NAME_CELL = re.compile(r"(?:/s/\s*)?([^\W\d_][^|]*?)[\s*†\d()]*")
_FIGURE = re.compile(r"[$€£]|\d[,.]\d{3}|^\(?\d{3}\)?$")
_MOST_NAME_WORDS = 9
_MOST_ITEM_WORDS = 25
_MOST_INTRODUCTION_WORDS = 40


def listed_sentences(passage: Passage) -> Iterator[Sentence]:
    """Such as "Our subsidiaries: Halden Steel", whose origin is the item or the row."""
    if passage.table:
        yield from _rows(passage)
    else:
        yield from _items(passage)
        yield from _signatures(passage)


def _items(passage: Passage) -> Iterator[Sentence]:
    introduction, line_above = passage.lead or passage.heading, None
    for line in _LINE.finditer(passage.content):
        if not (item := _ITEM.fullmatch(line[0])) or _SIGNER.fullmatch(line[0]):
            line_above = line[0]
            continue
        if line_above is not None:
            introduction, line_above = _last_sentence(line_above), None
        own = _first_sentence(item[1])
        if len(own.split()) <= _MOST_ITEM_WORDS:
            start = line.start() + item.start(1)
            yield from _written_out(passage, introduction, own, start, start + len(own))


def _signatures(passage: Passage) -> Iterator[Sentence]:
    """A line that holds only a name, right above one with a title. No quote may cross a blank line."""
    for upper, lower in pairwise(_LINE.finditer(passage.content)):
        name, role = _SIGNER.fullmatch(upper[0]), lower[0].strip().removeprefix("Title:").lstrip()
        is_short = len(role.split()) <= _MOST_ITEM_WORDS and not role.endswith(".")
        if not name or not is_short or lower.start() > upper.end() + 1:
            continue
        if _opens_with_a_title(role) and not find_titles(folded_words(name[1])):
            end = lower.start() + len(lower[0].rstrip())
            yield from _written_out(passage, "", f"{name[1]}, {role}", upper.start() + name.start(1), end)


def _opens_with_a_title(text: str) -> bool:
    return any(title.start <= 1 for title in find_titles(folded_words(text)))


def _rows(passage: Passage) -> Iterator[Sentence]:
    captions = [line for line in passage.lead.split("\n") if line and CELL_SEPARATOR not in line]
    introduction = _last_sentence(captions[0]) if captions else passage.heading
    for line in _LINE.finditer(passage.table):
        cells = [cell.strip() for cell in line[0].split(CELL_SEPARATOR.strip())]
        if len(cells) == 1:
            introduction = _last_sentence(line[0])
            continue
        first, *others = [cell for cell in cells if cell] or [""]
        name = _NAME_CELL.fullmatch(first)
        if not name or len(name[1].split()) > _MOST_NAME_WORDS:
            continue
        start = line.start() + line[0].index(name[1])
        wordy = next((cell for cell in others if re.search(r"[^\W\d_]{3}", cell)), "")
        titled = next(filter(_opens_with_a_title, others), None)
        if titled and not find_titles(folded_words(name[1])):
            role = _first_sentence(titled)
            end = line.start() + line[0].rindex(titled) + len(role)
            yield from _written_out(passage, "", f"{name[1]}, {role}", start, end)
        elif not any(map(_FIGURE.search, others)) and not wordy.startswith("/s/"):
            end = line.start() + len(line[0].rstrip(" |"))
            yield from _written_out(passage, introduction, name[1], start, end)


def _first_sentence(text: str) -> str:
    return next((sentence.text for sentence in read_sentences(Passage(content=text))), text)


def _last_sentence(text: str) -> str:
    return next((sentence.text for sentence in reversed(read_sentences(Passage(content=text)))), "")


def _written_out(passage: Passage, introduction: str, item: str, start: int, end: int) -> Iterator[Sentence]:
    opening = " ".join(introduction.rstrip(":. ").split()[-_MOST_INTRODUCTION_WORDS:])
    text = f"{opening}: {item}" if opening else item
    sentence = Sentence.of(passage.model_copy(update={"content": text}), 0, len(text))
    first = sum(word.start < len(text) - len(item) for word in sentence.words)
    if first < len(sentence.words):
        yield replace(sentence, origin=Origin(passage, start, end, first))
