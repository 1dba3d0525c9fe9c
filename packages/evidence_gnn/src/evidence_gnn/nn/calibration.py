"""From logits to probabilities and to a choice of sentences, fitted on held-out queries."""

from typing import Self

import numpy as np

from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints
from evidence_gnn.nn.graphs import Logits
from evidence_gnn.nn.platt import Platt
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.schemas import Probability, Schema

# Nearest to one half first, so that this wins a tie.
_THRESHOLDS = np.array(sorted(np.arange(2, 39) / 40, key=lambda threshold: abs(threshold - 0.5)))


class Calibration(Schema):
    """A query at or above `gate_threshold` shows its best sentence and all at or above `node_threshold`."""

    nodes: Platt
    gate: Platt
    gate_threshold: Probability
    node_threshold: Probability

    @classmethod
    def fit(cls, logits: Logits, node_gold: Bools, gold_counts: Ints) -> Self:
        """`gold_counts` includes the gold sentences that are no candidates."""
        nodes, gate = Platt.fit(logits.nodes, node_gold), Platt.fit(logits.gate, gold_counts > 0)
        p, p_evidence = nodes.probability(logits.nodes), gate.probability(logits.gate)
        gate_threshold, node_threshold = _best_thresholds(p, p_evidence, node_gold, gold_counts)
        return cls(nodes=nodes, gate=gate, gate_threshold=gate_threshold, node_threshold=node_threshold)

    def judge(self, logits: Logits, sids: Ints) -> Verdicts:
        """`sids` `[Q, K]` names the nodes."""
        order = np.argsort(-logits.nodes, axis=1, kind="stable")
        sids = np.take_along_axis(sids, order, axis=1)
        p = self.nodes.probability(np.take_along_axis(logits.nodes, order, axis=1))
        p_evidence = self.gate.probability(logits.gate)
        passes = (p_evidence >= self.gate_threshold) & (sids[:, 0] != PAD)
        return Verdicts(sids, p, p_evidence, passes * np.maximum((p >= self.node_threshold).sum(axis=1), 1))


def _best_thresholds(p: Floats, p_evidence: Floats, gold: Bools, gold_counts: Ints) -> tuple[float, float]:
    """The gate's and the nodes' thresholds with the best sum of sentence F1 and has-evidence F1."""
    has_evidence = gold_counts > 0
    is_best = np.arange(p.shape[1]) == p.argmax(axis=1, keepdims=True)
    shown = (p >= _THRESHOLDS[:, None, None]) | is_best  # [node thresholds, Q, K]
    passes = (p_evidence >= _THRESHOLDS[:, None]).astype(float)  # [gate thresholds, Q]
    hits, chosen = passes @ (shown & gold).sum(axis=2).T, passes @ shown.sum(axis=2).T
    sentence_f1 = 2 * hits / np.maximum(chosen + gold_counts.sum(), 1)
    gate_f1 = 2 * (passes @ has_evidence) / np.maximum(passes.sum(axis=1) + has_evidence.sum(), 1)
    gate, node = np.unravel_index((sentence_f1 + gate_f1[:, None]).argmax(), sentence_f1.shape)
    return _THRESHOLDS[gate], _THRESHOLDS[node]
