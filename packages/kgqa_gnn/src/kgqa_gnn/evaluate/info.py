"""GNN-RAG's `.info` files: a line a question, with its gold answers, its candidates and their scores."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_jsonl
from evigraph_common.outputs import write_jsonl
from evigraph_common.schemas import validate
from kgqa_gnn.evaluate.metrics import Metrics, Scores, score_question, summarise

_RECORDED_WITHIN = 1e-6


@dataclass(frozen=True)
class QuestionResult:
    """One question's result, in external ids. A step is its relation's name and global id, or None."""

    id: str
    question: str
    steps: Sequence[tuple[str, int] | None]
    answers: Sequence[str]
    candidates: Sequence[tuple[str, float]]

    @property
    def scores(self) -> Scores:
        return score_question(self.answers, [entity for entity, _ in self.candidates])


class InfoLine(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    id: str | None = None
    question: str = ""
    answers: list[str]
    cand: list[tuple[str, float]]
    precision: float | None = Field(None, alias="precison")
    recall: float | None = None
    f1: float | None = None
    hit: float | None = None
    em: float | None = None


def write_info(path: StrPath, results: Iterable[QuestionResult], spell: Callable[[str], str] = str) -> None:
    """`spell` gives what to write for an external id. Keys stand in GNN-RAG's order, and `id` after them."""

    def line(result: QuestionResult) -> dict[str, Any]:
        steps = {
            str(at): {"rel_action": step[0], "action": str(step[1])} if step else {}
            for at, step in enumerate(result.steps)
        }
        scores = result.scores._asdict()
        return {
            "question": result.question,
            **steps,
            "answers": list(map(spell, result.answers)),
            "precison": scores.pop("precision"),  # Its readers expect this spelling.
            **scores,
            "cand": [(spell(entity), p) for entity, p in result.candidates],
            "id": result.id,
        }

    write_jsonl(path, map(line, results))


def read_info(path: StrPath) -> dict[int, InfoLine]:
    """Each question's line, by its number in the file."""
    lines = {number: validate(InfoLine, record, path, number) for number, record in read_jsonl(path)}
    if not lines:
        raise InputError("holds no questions", path)
    return lines


def score_info(path: StrPath) -> Metrics:
    """Recompute the metrics of a `.info` file from each line's `answers` and `cand`.

    Args:
        path: A file from `evaluate_model` or from GNN-RAG.

    Returns:
        The means over its questions, and how many lines record other scores.

    Raises:
        InputError: The file cannot be read, has a bad line or holds no questions.
    """
    lines = list(read_info(path).values())
    scores = [score_question(line.answers, [entity for entity, _ in line.cand]) for line in lines]
    no_gold = sum(not line.answers for line in lines)
    return summarise(scores, no_gold=no_gold, differing_lines=sum(map(_differs, lines, scores)))


def _differs(line: InfoLine, scores: Scores) -> bool:
    for name, value in scores._asdict().items():
        recorded = getattr(line, name)
        if recorded is not None and not math.isclose(recorded, value, abs_tol=_RECORDED_WITHIN):
            return True
    return False
