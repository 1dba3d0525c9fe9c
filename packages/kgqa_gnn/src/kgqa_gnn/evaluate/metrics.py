"""GNN-RAG's metrics, which the published figures use."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from evigraph_common.schemas import Schema


class Scores(NamedTuple):
    """`hit` is Hits@1, and `em` says that any candidate is right."""

    precision: float
    recall: float
    f1: float
    hit: float
    em: float


class Metrics(Schema):
    """Means over all questions. A question with no gold answer is a free hit.

    GNN-RAG leaves questions with no topic entity out; here they count. A `.info` file does not name them.
    """

    questions: int
    hit: float
    f1: float
    precision: float
    recall: float
    em: float
    no_gold: int
    no_topic_entity: int | None = None
    differing_lines: int | None = None  # Of a `.info` file, whose recorded scores are not the true ones.


def score_question(gold: Sequence[str], candidates: Sequence[str]) -> Scores:
    """`candidates` are best first. A repeated gold answer counts each time against recall."""
    if not gold:
        return Scores(0.0, 1.0, 0.0, 1.0, 1.0) if candidates else Scores(1.0, 1.0, 1.0, 1.0, 1.0)
    if not candidates:
        return Scores(1.0, 0.0, 0.0, 0.0, 0.0)
    wanted = set(gold)
    right = sum(candidate in wanted for candidate in candidates)
    precision, recall = right / len(candidates), right / len(gold)
    return Scores(
        precision, recall, harmonic_mean(precision, recall), float(candidates[0] in wanted), float(right > 0)
    )


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def summarise(scores: Sequence[Scores], **counts: int) -> Metrics:
    means = dict(zip(Scores._fields, map(fmean, zip(*scores, strict=True)), strict=True))
    return Metrics(questions=len(scores), **means, **counts)
