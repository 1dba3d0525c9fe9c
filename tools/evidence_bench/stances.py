"""How often a stance that nobody taught is given, and is right."""

import numpy as np

from evidence_gnn import Config
from evidence_gnn.checklist.stance import judge_stances
from evidence_gnn.data.dataset import CONTRADICTS, STANCE_NAMES, SUPPORTS, Dataset


def stance_rows(name: str, dataset: Dataset):
    """Given the gold evidence. A clause that is marked without a stance supports its criterion."""
    found = dataset.select(dataset.has_evidence)
    truth = np.where(found.stance == CONTRADICTS, CONTRADICTS, SUPPORTS)
    said = judge_stances(found, found.gold_sids(), None, Config())
    for stance, word in STANCE_NAMES.items():
        right = int(((said == stance) & (truth == stance)).sum())
        counts = {"true": int((truth == stance).sum()), "said": int((said == stance).sum()), "right": right}
        yield {"row": f"{name}, {word}", **counts}
