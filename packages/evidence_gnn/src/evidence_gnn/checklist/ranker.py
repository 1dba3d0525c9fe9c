"""The second stage: graphs, the ensemble and its calibration."""

import logging
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from evidence_gnn.checklist.first_stage.stage import Scores
from evidence_gnn.checklist.graphs.assembly import assemble_graphs
from evidence_gnn.config import Config, GraphConfig
from evidence_gnn.data.arrays import Ints, take
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import Ensemble, fit_ensemble
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.validators.leakage import assert_no_leakage

logger = logging.getLogger(__name__)


class HeldOut(NamedTuple):
    """Verdicts on training queries, each from scorers and networks that were not trained on its post."""

    queries: Ints
    verdicts: Verdicts


@dataclass(frozen=True)
class Ranker:
    graph: GraphConfig
    ensemble: Ensemble
    calibration: Calibration
    post_lengths: tuple[int, int] | None = None
    """The fewest and the most sentences of a training post. Beyond them, what length means is unknown."""

    @classmethod
    def fit(cls, dataset: Dataset, scores: Scores, config: Config) -> tuple[Self, HeldOut]:
        graphs, pairs, feature_names = assemble_graphs(dataset, scores, config.graph)
        assert_no_leakage(feature_names)
        gold = take(dataset.gold, pairs)
        labels = gold, dataset.has_evidence, dataset.groups
        fits = {
            network: fit_ensemble(graphs, *labels, network, seed=config.seed, device=config.device)
            for network in config.networks()
        }
        network, fit = min(fits.items(), key=lambda entry: entry[1].loss)
        if config.grid:
            logger.info("The inner split chose %s", network.model_dump(include=set(config.grid)))
        calibration = Calibration.fit(fit.logits, gold[fit.queries], dataset.gold_counts[fit.queries])
        verdicts = calibration.judge(fit.logits, dataset.sids_of(pairs)[fit.queries])
        lengths = np.maximum(np.diff(dataset.posts.starts), 1)
        ranker = cls(config.graph, fit.ensemble, calibration, (int(lengths.min()), int(lengths.max())))
        return ranker, HeldOut(fit.queries, verdicts)

    def judge(self, dataset: Dataset, scores: Scores) -> Verdicts:
        graphs, pairs, feature_names = assemble_graphs(dataset, scores, self.graph)
        if self.post_lengths and "post_length" in feature_names:
            log_lengths = graphs.features[:, :, feature_names.index("post_length")]
            log_lengths[graphs.mask] = log_lengths[graphs.mask].clip(*np.log(self.post_lengths))
        return self.calibration.judge(self.ensemble.logits(graphs), dataset.sids_of(pairs))
