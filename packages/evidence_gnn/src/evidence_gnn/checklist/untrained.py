"""Verdicts for criteria that no labels have taught, from the general model that ships with the package."""

import numpy as np

from evidence_gnn.data.arrays import PAD, pad_rows
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.general.model import GeneralModel
from evidence_gnn.nn.verdicts import Verdicts


def judge_untrained(dataset: Dataset, device: str | None) -> Verdicts:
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
