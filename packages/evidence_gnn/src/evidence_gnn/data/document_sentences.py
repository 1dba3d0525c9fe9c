"""Which stretches of a document are the sentences of its post."""

import re
from itertools import pairwise

from evigraph_common.documents import Block, Document
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_text
from evigraph_common.text.sentences import FIRST_RULE, join_numbers, split_sentences

Spans = list[tuple[int, int]]

_NO_EVIDENCE = ("running_line", "contents")
_ROW = re.compile(r"\S(?:.*\S)?")
# A longer row is prose that was laid out in a table.
_LONGEST_ROW = 1000
_PAGE_NUMBER = re.compile(r"(?:[-–—] ?|(?i:page) |[A-Z]-)?(\d{1,3})(?: ?[-–—]| of \d+)?")


def sentence_spans(document: Document, path: StrPath, rule: int) -> Spans:
    """A table's row is one sentence. Running lines, page numbers and a table of contents are none."""
    if rule == FIRST_RULE and (spans := first_release_spans(document, path)) is not None:
        return spans
    spans = []
    for block in document.blocks:
        if block.kind == "table":
            spans += _rows(document.text, block, rule)
        elif block.kind not in _NO_EVIDENCE:
            spans += _split(document.text, block.start, block.end, rule)
    if rule == FIRST_RULE:
        return spans
    return join_numbers(document.text, _without_page_numbers(document.text, spans), across_paragraphs=True)


def first_release_spans(document: Document, path: StrPath) -> Spans | None:
    """The sentences exactly as the first release counted them, or None where it read another text."""
    if document.file_type not in ("md", "txt") or not _is_read_as_written(document, path):
        return None
    cuts = [0]
    for block in document.blocks:
        if block.heading_level and document.file_type == "md":
            cuts += [block.start, block.end]
    spans = []
    for start, end in pairwise([*cuts, len(document.text)]):
        spans += _split(document.text, start, end, FIRST_RULE)
    return spans


def _is_read_as_written(document: Document, path: StrPath) -> bool:
    try:
        return document.text == read_text(path)
    except InputError:  # It is not UTF-8, which is all that the first release read.
        return False


def _split(text: str, start: int, end: int, rule: int) -> Spans:
    return [(start + left, start + right) for left, right in split_sentences(text[start:end], rule)]


def _rows(text: str, table: Block, rule: int) -> Spans:
    spans = []
    for row in _ROW.finditer(text, table.start, table.end):
        if len(row[0]) > _LONGEST_ROW:
            spans += _split(text, row.start(), row.end(), rule)
        elif any(map(str.isalnum, row[0])):
            spans.append(row.span())
    return spans


def _without_page_numbers(text: str, spans: Spans) -> Spans:
    """Text copied from pages keeps their numbers. They count up, which tells them from a lone figure."""
    numbers = {}
    for span in spans:
        if lone := _PAGE_NUMBER.fullmatch(text, *span):
            numbers[span] = int(lone[1])
    values = set(numbers.values())
    pages = set()
    for value in values:
        if {value + 1, value + 2} <= values:
            pages |= {value, value + 1, value + 2}
    return [span for span in spans if numbers.get(span) not in pages]
