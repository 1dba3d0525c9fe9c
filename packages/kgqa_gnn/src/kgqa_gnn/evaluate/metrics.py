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
    """GNN-RAG's metrics, as means over all questions.

    Attributes:
        questions: How many were scored.
        hit: Hits@1: the share whose first answer is right.
        f1: The harmonic mean of a question's precision and recall.
        precision: The share of a question's answers that are right; 1 if it got none.
        recall: The share of its gold answers that were given.
        em: The share with any right answer. The name is GNN-RAG's; it is no exact match.
        no_gold: How many have no gold answer. Each counts as a hit, whatever was answered.
        no_topic_entity: How many name no entity. GNN-RAG leaves those out; here they count. None for a
            `.info` file, which does not say.
        differing_lines: How many lines of a `.info` file record other scores than the true ones.
    """

    questions: int
    hit: float
    f1: float
    precision: float
    recall: float
    em: float
    no_gold: int
    no_topic_entity: int | None = None
    differing_lines: int | None = None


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
