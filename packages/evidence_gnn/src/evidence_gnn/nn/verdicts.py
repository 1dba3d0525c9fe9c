"""What a model says about each query, and the policies that decide how many sentences to show."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints, ratio


@dataclass(frozen=True)
class Verdicts:
    sids: Ints
    """`[Q, K]`: the candidates, best first, then `PAD`."""
    p: Floats
    """`[Q, K]`: that each is evidence."""
    p_evidence: Floats
    count: Ints
    """How many of the first candidates are chosen; 0 says that there is no evidence."""

    @classmethod
    def empty(cls, queries: int) -> Self:
        return cls(
            np.full((queries, 1), PAD), np.zeros((queries, 1)), np.zeros(queries), np.zeros(queries, int)
        )

    @property
    def chosen(self) -> Ints:
        """`sids`, with `PAD` for those not chosen."""
        return np.where(np.arange(self.sids.shape[1]) < self.count[:, None], self.sids, PAD)

    @property
    def expected_precision(self) -> float:
        """The mean probability of the chosen sentences."""
        chosen = self.chosen != PAD
        return float(ratio(self.p[chosen].sum(), chosen.sum()))

    def select(self, queries: Bools) -> Self:
        return type(self)(self.sids[queries], self.p[queries], self.p_evidence[queries], self.count[queries])

    def with_fixed_k(self, k: int) -> Self:
        """The best `k` of every query that passed the gate."""
        return replace(self, count=(self.count > 0) * np.minimum((self.sids != PAD).sum(axis=1), k))

    def with_cutoff(self, p: float) -> Self:
        """Every candidate at or above `p`. A query with none has no evidence."""
        return replace(self, count=((self.p >= p) & (self.sids != PAD)).sum(axis=1))

    def with_rows(self, queries: Bools, other: "Verdicts") -> Self:
        """These verdicts, but `other`'s for `queries`."""
        width = other.sids.shape[1]
        padding = ((0, 0), (0, max(width - self.sids.shape[1], 0)))
        sids, p = np.pad(self.sids, padding, constant_values=PAD), np.pad(self.p, padding)
        p_evidence, count = self.p_evidence.copy(), self.count.copy()
        sids[queries], p[queries] = PAD, 0
        sids[queries, :width], p[queries, :width] = other.sids, other.p
        p_evidence[queries], count[queries] = other.p_evidence, other.count
        return type(self)(sids, p, p_evidence, count)

    def evidence(self) -> list[list[int]]:
        return [sids[:count] for sids, count in zip(self.sids.tolist(), self.count, strict=True)]
