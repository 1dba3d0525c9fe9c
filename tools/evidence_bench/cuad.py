"""CUAD as its figures use it: which contracts are kept for testing, and the measures of quotes."""

import zlib
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.importers import cuad
from evidence_gnn.nn.verdicts import Verdicts

NO_CLAUSES = ("Document Name", "Parties", "Agreement Date", "Effective Date", "Expiration Date")
SHORT = 35_000
SAMPLE = 25
"""How many contracts the release reads, which is too slow for all."""


def part_of(names, parts: int):
    """A part for each name, which depends on nothing else. Part 0 is never trained or tuned on."""
    return np.array([zlib.crc32(name.encode()) % parts for name in names])


class Cuad:
    def __init__(self, folder: Path) -> None:
        files = sorted(folder.iterdir())
        self.contracts = {contract.name: contract for contract in cuad.read_contracts(files)}
        self.dataset = cuad.read(files)

    def first_tested(self, count: int) -> list[str]:
        """The names of the first contracts of part 0, of any length."""
        names = np.array(list(self.contracts))
        return names[part_of(names, 4) == 0][:count].tolist()

    def is_short(self, dataset: Dataset):
        """By query."""
        return np.array([len(self.contracts[name].text) < SHORT for name in dataset.posts.ids])[dataset.post]

    def counts(self, dataset: Dataset, verdicts: Verdicts):
        """By query: quotes, those that overlap a marked span, spans, and those that a quote overlaps."""
        posts, rows = dataset.posts, []
        for (name, kind), post, sids in zip(dataset.keys(), dataset.post, verdicts.evidence(), strict=True):
            sentences = [posts.starts[post] + sid for sid in sids]
            quotes = [
                (posts.offsets[row], posts.offsets[row] + len(posts.sentences[row])) for row in sentences
            ]
            rows.append(self.count(name, kind, quotes))
        return np.array(rows)

    def count(self, name: str, kind: str, quotes):
        contract = self.contracts[name]
        clauses = contract.clauses[kind]
        overlaps = np.zeros((len(quotes), len(clauses)), bool)
        for column, clause in enumerate(clauses if quotes else []):
            for place in clause.places(contract.text):
                overlaps[:, column] |= [start - len(clause.text) < place < end for start, end in quotes]
        return len(quotes), overlaps.any(axis=1).sum(), len(clauses), overlaps.any(axis=0).sum()

    def measure(self, dataset: Dataset, verdicts: Verdicts, queries=True) -> dict[str, float]:
        """Over `queries`, a mask, without the five kinds that are no clauses."""
        kept = ~np.isin(dataset.criterion_ids, NO_CLAUSES)[dataset.criterion] & queries
        return quote_measures(self.counts(dataset, verdicts)[kept], verdicts.p_evidence[kept])


def quote_measures(counts, p_evidence) -> dict[str, float]:
    quotes, right, spans, found = counts.sum(axis=0)
    precision, recall = right / max(quotes, 1), found / spans
    return {
        "auroc": roc_auc_score(counts[:, 2] > 0, p_evidence),
        "f1": 2 * precision * recall / max(precision + recall, 1e-9),
        "precision": precision,
        "recall": recall,
    }
