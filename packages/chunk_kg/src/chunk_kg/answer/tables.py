"""A table of questions in, and a table of answers out."""

from collections.abc import Iterable, Sequence

import polars as pl

from chunk_kg.answer.config import check_question
from chunk_kg.answer.records import Answer
from chunk_kg.answer.rendering import source_of, with_lead
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.tables import LINE, read_table, write_table

_COLUMNS = {
    "question": pl.String,
    "has_evidence": pl.Boolean,
    "p_evidence": pl.Float64,
    "answers": pl.String,
    "quotes": pl.String,
    "sources": pl.String,
    "summary": pl.String,
    "note": pl.String,
    "answer": pl.String,
    "unit": pl.String,
}


def read_questions(path: StrPath) -> pl.DataFrame:
    """The table's rows, each with a usable `question`."""
    table = read_table(path, required=["question"])
    if table.is_empty():
        raise InputError("has no questions", path)
    for line, question in table.select(LINE, "question").iter_rows():
        try:
            check_question(question if isinstance(question, str) else "")
        except InputError as error:
            raise InputError(error.cause, path, line) from error
    return table.drop(LINE)


def write_answers(path: StrPath, answers: Sequence[Answer], questions: pl.DataFrame | None = None) -> None:
    """A row for each answer. The other columns of `questions` follow, with `input_` before a name in use."""
    rows = [
        (
            answer.question,
            answer.has_evidence,
            answer.p_evidence,
            "; ".join(entity.name for entity in answer.answers),
            _numbered(map(with_lead, answer.evidence)),
            _numbered(map(source_of, answer.evidence)),
            answer.summary,
            answer.note,
            answer.answer,
            answer.unit,
        )
        for answer in answers
    ]
    table = pl.DataFrame(rows, schema=_COLUMNS, orient="row")
    for column in [] if questions is None else questions.drop("question").get_columns():
        name = column.name
        while name in table.columns:
            name = f"input_{name}"
        table = table.with_columns(column.alias(name))
    write_table(path, table)


def _numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"[{number}] {line}" for number, line in enumerate(lines, 1))
