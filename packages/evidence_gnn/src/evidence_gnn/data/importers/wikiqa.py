"""WikiQA's `.tsv` and `.txt` files (Yang, Yih and Meek, 2015). Each question is a criterion of its own."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evidence_gnn.data.dataset import Dataset, Posts
from evigraph_common.errors import InputError
from evigraph_common.files import format_suffix, read_lines

logger = logging.getLogger(__name__)

SUFFIXES = (".tsv", ".txt", ".ref")

_TSV_COLUMNS = ["questionid", "question", "sentence", "label"]


class _Row(NamedTuple):
    question_id: str
    question: str
    sentence: str
    is_answer: bool


def read(paths: Sequence[Path]) -> Dataset:
    criteria: dict[str, str] = {}
    posts: dict[tuple[str, ...], int] = {}
    queries, answers = [], []
    for split, path in _one_file_a_split(paths).items():
        questions = groupby(_rows(path), key=lambda row: (row.question_id, row.question))
        for number, ((question_id, question), group) in enumerate(questions, 1):
            rows, name = list(group), question_id or f"{split}-{number}"
            if name in criteria:
                raise InputError(f"repeats the question {name!r}", path)
            queries.append((posts.setdefault(tuple(row.sentence for row in rows), len(posts)), len(criteria)))
            answers.append([sid for sid, row in enumerate(rows) if row.is_answer])
            criteria[name] = question
    if not queries:
        raise InputError("holds no question; give the .tsv or .txt files", paths[0])
    # The .txt files name no document, so an id comes from the text and is the same in every import.
    ids = [f"D{hashlib.blake2b(chr(10).join(post).encode(), digest_size=6).hexdigest()}" for post in posts]
    dataset = Dataset.unlabelled(Posts.from_sentences(ids, list(posts)), criteria, np.array(queries))
    return dataset.with_labels(answers)


def _one_file_a_split(paths: Sequence[Path]) -> dict[str, Path]:
    """A split's files all hold the same labels, and the `.tsv` has the text untokenised."""
    chosen: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: SUFFIXES.index(format_suffix(path))):
        split = Path(path.name.removesuffix(".gz")).stem
        if format_suffix(path) == ".ref" or (
            split in chosen and format_suffix(chosen[split]) != format_suffix(path)
        ):
            logger.info("%s is not needed beside the other files of its split", path)
        elif chosen.setdefault(split, path) != path:
            raise InputError(f"has the same name as {chosen[split]}; rename one", path)
    return chosen


def _rows(path: Path) -> Iterator[_Row]:
    """Split at tabs alone: these files do not escape their quotation marks."""
    lines = (
        (number, [cell.strip() for cell in line.split("\t")])
        for number, line in read_lines(path)
        if line.strip()
    )
    header = _TSV_COLUMNS[1:]
    if format_suffix(path) == ".tsv":
        names = ([cell.lower() for cell in cells] for _, cells in lines)
        header = next((cells for cells in names if set(_TSV_COLUMNS) <= set(cells)), [])
        if not header:
            raise InputError(
                "has no tab-separated header with QuestionID, Question, Sentence and Label", path
            )
    for number, cells in lines:
        row = dict(zip(header, cells, strict=False))
        if len(cells) != len(header) or row["label"] not in ("0", "1") or not row["question"]:
            raise InputError(
                f"needs {len(header)} tab-separated fields, with a question and the label 0 or 1",
                path,
                number,
            )
        yield _Row(row.get("questionid", ""), row["question"], row["sentence"], row["label"] == "1")
