"""GNN-RAG's scores for an LLM's replies."""

import re
import string
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_jsonl
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.evaluate.metrics import harmonic_mean

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


class ReplyScores(NamedTuple):
    """A gold answer counts where it is a substring: of the reply for `hit`, of its first line for `hit1`."""

    hit: float
    hit1: float
    f1: float
    precision: float
    recall: float


class ReplyMetrics(Schema):
    """Means over the questions that have gold answers. `no_gold` counts the others."""

    questions: int
    hit: float
    hit1: float
    f1: float
    precision: float
    recall: float
    no_gold: int


class _Reply(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    prediction: str | list[str] | None
    ground_truth: list[str]


def _plain(text: str) -> str:
    return " ".join(_ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split())


def score_reply(reply: str | Sequence[str], gold: Sequence[str]) -> ReplyScores:
    """Each line of the reply is one predicted answer."""
    lines = (reply.split("\n") if isinstance(reply, str) else reply) or [""]
    wanted, whole, first = list(map(_plain, gold)), _plain(" ".join(lines)), _plain(lines[0])
    found = sum(answer in whole for answer in wanted)
    precision, recall = found / len(lines), found / len(gold)
    return ReplyScores(
        float(found > 0),
        float(any(answer in first for answer in wanted)),
        harmonic_mean(precision, recall),
        precision,
        recall,
    )


def score_replies(path: StrPath) -> ReplyMetrics:
    """Score an LLM's replies as GNN-RAG does.

    Args:
        path: JSON Lines that each have a `prediction` and a `ground_truth`. A null one is a miss.

    Returns:
        The means over the replies that have gold answers.

    Raises:
        InputError: The file cannot be read, has a bad line or holds no reply with gold answers.
    """
    replies = [validate(_Reply, record, path, number) for number, record in read_jsonl(path)]
    scores = [
        score_reply(reply.prediction or "", reply.ground_truth) for reply in replies if reply.ground_truth
    ]
    if not scores:
        raise InputError("holds no reply with gold answers", path)
    means = dict(zip(ReplyScores._fields, map(fmean, zip(*scores, strict=True)), strict=True))
    return ReplyMetrics(questions=len(scores), no_gold=len(replies) - len(scores), **means)
