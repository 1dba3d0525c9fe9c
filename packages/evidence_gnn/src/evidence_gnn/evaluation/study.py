"""Running the folds. Everything that is fitted is fitted on a fold's training posts alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evidence_gnn.checklist.conformal import TARGET_RECALLS
from evidence_gnn.checklist.predictions import Prediction
from evidence_gnn.checklist.stance import judge_stances
from evidence_gnn.checklist.training import fit_model
from evidence_gnn.config import Config, Policy
from evidence_gnn.data.arrays import Bools, Ints
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, SUPPORTS, Dataset
from evidence_gnn.evaluation.baselines import tfidf_regression
from evidence_gnn.evaluation.rivals import MODEL, RIVALS, judge_ablations, judge_baselines
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.progress import track
from evigraph_common.validators.leakage import assert_disjoint


@dataclass
class Study:
    """What each fold said about its test queries, in the data set's order."""

    dataset: Dataset
    folds: Ints
    verdicts: dict[str, Verdicts]
    """By rival."""
    at_target: dict[float, Verdicts]
    """The model's, for each target recall that every fold could promise."""
    best_target: float
    predictions: dict[int, Prediction]
    stance_given_gold: Ints
    majority_stance: Ints

    @classmethod
    def run(cls, dataset: Dataset, folds: Ints, config: Config, candidates: Dataset | None) -> Self:
        """`candidates` is `dataset` with the unlearned first stage; without it, the model has no rivals."""
        no_stance = np.full(len(dataset), NO_STANCE)
        study = cls(dataset, folds, {}, {}, 1.0, {}, no_stance.copy(), no_stance.copy())
        for fold in track(range(folds.max() + 1), "Folds"):
            study._add_fold(folds == fold, config, candidates)
        study.verdicts = {name: study.verdicts[name] for name in RIVALS if name in study.verdicts}
        study.at_target = {
            recall: found for recall, found in study.at_target.items() if recall <= study.best_target
        }
        return study

    def _add_fold(self, tested: Bools, config: Config, candidates: Dataset | None) -> None:
        groups = self.dataset.groups
        assert_disjoint({"training": groups[~tested], "test": groups[tested]}, "post")
        train, test = self.dataset.select(~tested), self.dataset.select(tested)
        training = fit_model(train, config)
        model, empty = training.model, Verdicts.empty(len(tested))
        verdicts = model.judge(test)
        judged = {MODEL: model.apply_policy(verdicts, config.policy)}
        if candidates is not None:
            judged |= judge_baselines(candidates.select(~tested), candidates.select(tested), config)
            judged |= judge_ablations(training, test, verdicts)
            uses = np.bincount(self.dataset.criterion)
            if recurring := [train.criteria[c] for c in np.flatnonzero(uses >= config.first_stage.min_posts)]:
                judged["tfidf"] = tfidf_regression(train, test, recurring, config)
        for name, part in judged.items():
            self.verdicts[name] = self.verdicts.get(name, empty).with_rows(tested, part)

        self.best_target = min(self.best_target, model.recall.best)
        for recall in (recall for recall in TARGET_RECALLS if recall <= self.best_target):
            part = model.apply_policy(verdicts, Policy(target_recall=recall))
            self.at_target[recall] = self.at_target.get(recall, empty).with_rows(tested, part)

        self.predictions |= zip(
            np.flatnonzero(tested).tolist(), model.explain(test, judged[MODEL]), strict=True
        )
        gold = [
            sids if stance != NO_STANCE else []
            for sids, stance in zip(test.gold_sids(), test.stance, strict=True)
        ]
        self.stance_given_gold[tested] = judge_stances(test, gold, model.stance, config)
        votes = np.bincount(train.criterion, train.stance, len(train.criteria))
        self.majority_stance[tested] = np.where(votes < 0, CONTRADICTS, SUPPORTS)[test.criterion]
