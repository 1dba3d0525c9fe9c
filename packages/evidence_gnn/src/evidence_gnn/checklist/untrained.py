"""Verdicts for criteria that have too few labels or none, from the models that ship with the package."""

import numpy as np

from evidence_gnn.checklist.folder.model import FolderRanker
from evidence_gnn.checklist.folder.texts import Examples
from evidence_gnn.data.arrays import PAD, Bools, pad_rows
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.general.model import GeneralModel
from evidence_gnn.nn.verdicts import Verdicts


def judge_untrained(
    dataset: Dataset, device: str | None, wanted: Bools | None = None, labels: Examples | None = None
) -> Verdicts:
    """Verdicts for the `wanted` queries, by default all. The others tell the folder ranker what is usual.

    A question asks for an answer that looks unlike it, so without examples it needs the cross-encoder.
    """
    wanted = np.ones(len(dataset), bool) if wanted is None else wanted
    labelled = np.isin(dataset.criterion, [] if labels is None else labels.criterion)
    questions = wanted & dataset.is_question & ~dataset.has_examples & ~labelled
    verdicts = Verdicts.empty(len(dataset))
    if (wanted & ~questions).any():
        verdicts = FolderRanker.load(device).judge(dataset, labels)
    if questions.any():
        verdicts = verdicts.with_rows(questions, judge_generally(dataset.select(questions), device))
    return verdicts.select(wanted)


def judge_generally(dataset: Dataset, device: str | None) -> Verdicts:
    queries = [
        (dataset.criteria[criterion], dataset.posts[post])
        for post, criterion in zip(dataset.post, dataset.criterion, strict=True)
    ]
    judgements = GeneralModel.load(device).judge_many(queries)
    return Verdicts(
        pad_rows([judgement.ranking for judgement in judgements], PAD),
        pad_rows([judgement.p for judgement in judgements], 0.0),
        np.array([judgement.p_evidence for judgement in judgements]),
        np.array([len(judgement.chosen) for judgement in judgements]),
    )
