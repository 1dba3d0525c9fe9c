"""Question files: lines of `text with [topic]<TAB>answer|answer`, or a table."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix, read_lines
from evigraph_common.tables import LINE, is_table, read_table
from evigraph_common.tables.delimited import TOP_ROWS
from kgqa_gnn.data.records import Question

_HEADER = re.compile(r'(^|[\t,;|])\s*"?question"?\s*($|[\t,;|])', re.IGNORECASE)
_HEADER_OF_LINES = re.compile(r'\s*"?question"?\s*(\t\s*"?answers?"?\s*)?', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_LINE_FORM = "write the question, a tab and answer|answer"


def read_questions(path: StrPath, *, need_answers: bool = False) -> dict[int, Question]:
    """Read lines of `text with [topic]<TAB>answer|answer`, or a table.

    A table has the column `question`, and may have `answers`, `topics` and `id`. An empty answer field
    says that the KB has no answer.

    Args:
        path: The file, plain or gzipped.
        need_answers: Whether every question must have an answer field.

    Returns:
        Each question by its line in the file.

    Raises:
        InputError: The file cannot be read, has a broken line or holds no questions.
    """
    read = _from_table if _has_header(path) else _from_lines
    questions = dict(read(path, need_answers))
    if not questions:
        raise InputError("holds no questions", path)
    return questions


def _has_header(path: StrPath) -> bool:
    """Plain lines are often saved as .tsv, and Excel saves a table with tabs as .txt."""
    suffix = format_suffix(path)
    if suffix not in (".tsv", ".txt"):
        return is_table(path)
    for _, text in islice(read_lines(path), TOP_ROWS):
        if _HEADER.search(text) and not re.search(r"[?\[]", text):
            return suffix == ".tsv" or not _HEADER_OF_LINES.fullmatch(text)
    return False


def _from_lines(path: StrPath, need_answers: bool) -> Iterator[tuple[int, Question]]:
    lines = ((number, text) for number, text in read_lines(path) if text.strip())
    for at, (number, line) in enumerate(lines):
        text, *rest = _unquoted([field.strip() for field in line.split("\t")])
        if at == 0 and text.casefold() == "question":
            continue
        if any(rest[1:]):
            raise InputError(f"has more than one tab; {_LINE_FORM}", path, number)
        if need_answers and not rest:
            raise InputError(f"has no tab and no answers; {_LINE_FORM}", path, number)
        yield number, Question(text=text, answers=_names(rest[0] if rest else None))


def _unquoted(fields: list[str]) -> list[str]:
    """Excel quotes a cell that holds a comma or a quote, and R all. Other quotes belong to the name."""
    matches = [_QUOTED_CELL.fullmatch(field) for field in fields]
    return [
        match[1].replace('""', '"') if match and (matches[0] or re.search('[,;"]', match[1])) else field
        for field, match in zip(fields, matches, strict=True)
    ]


def _from_table(path: StrPath, need_answers: bool) -> Iterator[tuple[int, Question]]:
    suffix = None if is_table(path) else ".tsv"
    table = read_table(path, ["question"], ["id", "answers", "answer", "topics", "topic"], suffix=suffix)
    if need_answers and not {"answers", "answer"} & set(table.columns):
        raise InputError("has no column 'answers'", path)
    for row in table.iter_rows(named=True):
        if isinstance(row["question"], list) or isinstance(row.get("id"), list):
            raise InputError("has a list in place of a question or its id", path, row[LINE])
        topics, answers = (_names(row.get(f"{name}s") or row.get(name)) for name in ("topic", "answer"))
        question = Question(text=row["question"] or "", topics=topics, answers=answers, id=row.get("id"))
        yield row[LINE], question


def _names(cell: Any) -> tuple[str, ...]:
    """A list, a list written as JSON, or names joined by `|`."""
    if isinstance(cell, str) and cell.startswith('["'):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    names = cell.split("|") if isinstance(cell, str) else cell or []
    return tuple(name for item in names if (name := str(item).strip()))
