"""Training: the first stage, the networks on its cross-fitted scores, the promise and the stance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evidence_gnn.checklist.conformal import TARGET_RECALLS, RecallCurve
from evidence_gnn.checklist.few_labels import FewLabels
from evidence_gnn.checklist.first_stage.routes import CriterionRoutes
from evidence_gnn.checklist.first_stage.stage import FirstStage, Scores
from evidence_gnn.checklist.folder.model import FolderRanker
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.checklist.model import EvidenceModel
from evidence_gnn.checklist.ranker import Ranker
from evidence_gnn.checklist.stance import StanceModel
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import PAD
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.folds import held_out_sets
from evidence_gnn.data.loading import load_dataset
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.weights.storage import CARD_FILE
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.outputs import check_output_folder


class TrainingRun(NamedTuple):
    model: EvidenceModel
    dataset: Dataset
    """The queries that the networks saw."""
    scores: Scores
    """The first stage's for them."""


def train(
    dataset: Dataset | StrPath, config: Config | None = None, *, out: StrPath | None = None
) -> EvidenceModel:
    """Train a model on the reviewed queries of a data set.

    Args:
        dataset: A data set or its folder.
        config: The settings; by default, `Config()`.
        out: A folder to save the model in.

    Returns:
        The model, whose `summary` has its figures on held-out posts.

    Raises:
        InputError: The data set cannot be read, it has too few reviewed posts or no evidence, or `out`
            holds something else.
        ServiceError: A pretrained model is not cached and cannot be downloaded.
    """
    if out is not None:
        check_output_folder(out, CARD_FILE)
    loaded = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    model = fit_model(loaded.only_reviewed(), config or Config()).model
    model = replace(model, summary={"counts": loaded.counts()} | model.summary)
    if out is not None:
        model.save(out)
    return model


def fit_model(reviewed: Dataset, config: Config) -> TrainingRun:
    choose_device(config.device)
    reserved = np.zeros(len(reviewed), bool)
    if config.calibration_share:
        reserved = held_out_sets(reviewed.groups, config.calibration_share, 1, config.seed)[0]
    dataset = reviewed.select(~reserved)
    if not dataset.has_evidence.any():
        raise InputError(
            "no query to train on has evidence; label some sentences in several posts", dataset.source
        )
    routes = CriterionRoutes.choose(dataset, config.first_stage)
    own = dataset.select(routes.trains_on(dataset))
    stage, scores = FirstStage.fit(own, routes, config)
    ranker, (queries, verdicts) = Ranker.fit(own, scores, config)
    unseen = own.select(queries)
    if reserved.any():
        unseen = reviewed.select(reserved & routes.trains_on(reviewed))
        verdicts = ranker.judge(unseen, stage.score(unseen))
    recall = RecallCurve.fit(unseen, verdicts)
    unlearned = ~routes.covers(dataset) & (dataset.index_in(routes.few) == PAD)
    left_out = [dataset.criterion_ids[criterion] for criterion in np.unique(dataset.criterion[unlearned])]
    summary = {
        "criteria_with_own_scorer": len(routes.recurring),
        "criteria_with_few_labels": routes.few_ids,
        "criteria_for_general_model": left_out,
        "best_target_recall": recall.best,
        "held_out": Outcomes.of_verdicts(unseen, verdicts).measure(),
        "target_recall": [
            _cost(unseen, verdicts, recall, target) for target in TARGET_RECALLS if target <= recall.best
        ],
    }
    stance = StanceModel.fit(dataset)
    few = (
        FewLabels.gather(dataset, routes.few, FolderRanker.load(config.device).encoder)
        if routes.few
        else None
    )
    model = EvidenceModel(config, stage, ranker, recall, stance, summary, dataset.posts.sentence_rule, few)
    return TrainingRun(model, own, scores)


def _cost(unseen: Dataset, verdicts: Verdicts, recall: RecallCurve, target: float) -> dict[str, float]:
    measures = Outcomes.of_verdicts(unseen, verdicts.with_cutoff(recall.cutoff(target))).measure()
    return {"target": target} | {name: measures[name] for name in ("sentences_per_query", "precision")}
