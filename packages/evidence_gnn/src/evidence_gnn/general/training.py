"""Training the general model on queries whose evidence is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evidence_gnn.config import NetworkConfig
from evidence_gnn.data.arrays import Bools, pad_rows
from evidence_gnn.general.candidates import MOST_SENTENCES, Candidates
from evidence_gnn.general.graphs import build_graphs
from evidence_gnn.general.model import GeneralCard, GeneralModel
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import fit_ensemble
from evidence_gnn.nn.graphs import Logits

_NETWORK = NetworkConfig(width=24, layers=1, epochs=8, members=4, tuning_share=0.25, dropout=0.2)
# A search promises to show the right passage, so it trades some precision for recall.
_ABSTENTIONS_IN_A_POOL = 0.74
_LEAST_QUOTE_P = 0.05


@dataclass(frozen=True)
class Episode:
    """`gold` marks the candidates that are evidence, and `gold_count` includes those that are no candidates.

    `source` is what the passages were drawn from: a `pool` of many documents, a `folder` of a few, or the
    `sentences` of one. No split separates a `group`.
    """

    candidates: Candidates
    gold: Sequence[bool]
    gold_count: int
    source: Literal["pool", "folder", "sentences"]
    group: str


def train_general_model(
    episodes: Sequence[Episode], config: NetworkConfig = _NETWORK, *, seed: int = 0, device: str | None = None
) -> GeneralModel:
    """Probabilities and thresholds come from each member's predictions for the groups that it never saw."""
    gold = pad_rows([episode.gold for episode in episodes], False, MOST_SENTENCES)
    counts = np.array([episode.gold_count for episode in episodes])
    groups = np.unique([episode.group for episode in episodes], return_inverse=True)[1]
    graphs = build_graphs([episode.candidates for episode in episodes])
    fit = fit_ensemble(graphs, gold, counts > 0, groups, config, seed=seed, device=device)
    gold, counts = gold[fit.queries], counts[fit.queries]
    source = np.array([episodes[at].source for at in fit.queries])

    def calibrate(chosen: Bools) -> Calibration:
        return Calibration.fit(Logits(*(part[chosen] for part in fit.logits)), gold[chosen], counts[chosen])

    for_passages = calibrate(source != "sentences")
    unanswerable = for_passages.gate.probability(fit.logits.gate[(source == "pool") & (counts == 0)])
    thresholds = {
        "gate_threshold": float(np.quantile(unanswerable, _ABSTENTIONS_IN_A_POOL)),
        "node_threshold": _LEAST_QUOTE_P,
    }
    card = GeneralCard(
        for_passages=for_passages.model_copy(update=thresholds),
        for_sentences=calibrate(source == "sentences"),
    )
    return GeneralModel(card, fit.ensemble, device)
