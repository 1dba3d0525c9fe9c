"""A trained model: its parts, its predictions and its folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evidence_gnn.checklist.conformal import RecallCurve
from evidence_gnn.checklist.first_stage.cross_encoder import Probe
from evidence_gnn.checklist.first_stage.scorers import CriterionScorers
from evidence_gnn.checklist.first_stage.stage import FirstStage, Routes
from evidence_gnn.checklist.predictions import Prediction, to_predictions
from evidence_gnn.checklist.ranker import Ranker
from evidence_gnn.checklist.stance import StanceModel, judge_stances
from evidence_gnn.checklist.untrained import judge_untrained
from evidence_gnn.config import Config, Policy
from evidence_gnn.data.arrays import Arrays, nest, unnest
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.loading import load_dataset
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import Ensemble
from evidence_gnn.nn.platt import Platt
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.weights import WEIGHTS_FOLDER
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder
from evigraph_common.saved import Format, load_arrays, save_arrays
from evigraph_common.schemas import Schema, validate

logger = logging.getLogger(__name__)

MODEL_FILE = "model.json"

_FORMAT = Format("evidence-model", 1)
_WEIGHTS_FILE = "weights.safetensors"
_SHIPPED = {"nda": WEIGHTS_FOLDER / "nda"}


class _Stored(Schema):
    config: Config
    routes: Routes
    scale: Platt
    calibration: Calibration
    stance_criteria: list[str]
    summary: dict[str, Any]


@dataclass(frozen=True)
class EvidenceModel:
    """Made by `train`, or by `EvidenceModel.load`."""

    config: Config
    first_stage: FirstStage
    ranker: Ranker
    recall: RecallCurve
    stance: StanceModel | None
    summary: dict[str, Any]
    """What it was trained on, and how it did on held-out posts."""

    @property
    def criteria(self) -> dict[str, str]:
        """The criteria that it has a scorer for: texts by the ids they had in training."""
        routes = self.first_stage.routes
        return dict(zip(routes.recurring_ids, routes.recurring, strict=True))

    def predict(self, dataset: Dataset | StrPath, policy: Policy | None = None) -> list[Prediction]:
        """A prediction for every query, reviewed or not. Labels are not read."""
        if not isinstance(dataset, Dataset):
            dataset = load_dataset(dataset, labels=False)
        if policy is None or policy == Policy():
            policy = self.config.policy
        if policy.target_recall:
            self.recall.cutoff(policy.target_recall)  # A refusal should come before the work.
        self._warn_of_misfits(dataset, policy)
        return self.explain(dataset, self.apply_policy(self.judge(dataset), policy))

    def judge(self, dataset: Dataset) -> Verdicts:
        """By the tuned thresholds. Criteria that training did not cover go to the general model."""
        covered, verdicts = self.first_stage.routes.covers(dataset), Verdicts.empty(len(dataset))
        if covered.any():
            own = dataset.select(covered)
            verdicts = verdicts.with_rows(covered, self.ranker.judge(own, self.first_stage.score(own)))
        if not covered.all():
            verdicts = verdicts.with_rows(
                ~covered, judge_untrained(dataset.select(~covered), self.config.device)
            )
        return verdicts

    def apply_policy(self, verdicts: Verdicts, policy: Policy) -> Verdicts:
        if policy.target_recall:
            return verdicts.with_cutoff(self.recall.cutoff(policy.target_recall))
        return verdicts.with_fixed_k(policy.fixed_k) if policy.fixed_k else verdicts

    def explain(self, dataset: Dataset, verdicts: Verdicts) -> list[Prediction]:
        """Verdicts with their text and stance."""
        return to_predictions(
            dataset, verdicts, judge_stances(dataset, verdicts.evidence(), self.stance, self.config)
        )

    def _warn_of_misfits(self, dataset: Dataset, policy: Policy) -> None:
        routes = self.first_stage.routes
        if dataset.given_scores is not None and not routes.given_scores:
            logger.warning("The model was trained without a candidates table, so it does not use this one")
        if others := sorted(set(dataset.criterion[~routes.covers(dataset)])):
            names = preview(dataset.criterion_ids[criterion] for criterion in others)
            logger.info("The general model reads the criteria that this one has not learned: %s", names)
            if policy.target_recall:
                logger.warning("The promise of recall does not cover %s", names)

    def save(self, folder: StrPath) -> None:
        stage = self.first_stage
        stored = _Stored(
            config=self.config.model_copy(update={"device": None}),
            routes=stage.routes,
            scale=stage.scale,
            calibration=self.ranker.calibration,
            stance_criteria=self.stance.criteria if self.stance else [],
            summary=self.summary,
        )
        arrays = nest("ensemble", self.ranker.ensemble.arrays()) | nest("recall", self.recall.arrays())
        for name, part in {"scorers": stage.scorers, "probe": stage.probe, "stance": self.stance}.items():
            arrays |= nest(name, part.arrays() if part else {})
        with atomic_folder(folder, MODEL_FILE) as temporary:
            save_arrays(temporary / _WEIGHTS_FILE, arrays)
            _FORMAT.write(temporary / MODEL_FILE, stored.model_dump())

    @classmethod
    def load(cls, model: StrPath, device: str | None = None) -> Self:
        """`model` is a folder, or `nda` for the shipped model of non-disclosure agreements."""
        folder = Path(model)
        if not (folder / MODEL_FILE).is_file():
            if str(model) not in _SHIPPED:
                raise InputError(
                    f"is no model: neither a folder with a {MODEL_FILE} nor {preview(_SHIPPED)}", model
                )
            folder = _SHIPPED[str(model)]
        choose_device(device)
        stored = validate(_Stored, _FORMAT.read(folder / MODEL_FILE), folder / MODEL_FILE)
        arrays = load_arrays(folder / _WEIGHTS_FILE)
        try:
            return cls._assemble(stored, arrays, device)
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"does not fit {MODEL_FILE} ({error!r})", folder / _WEIGHTS_FILE) from error

    @classmethod
    def _assemble(cls, stored: _Stored, arrays: Arrays, device: str | None) -> Self:
        config, probe = stored.config.model_copy(update={"device": device}), unnest("probe", arrays)
        scorers = CriterionScorers.from_arrays(unnest("scorers", arrays)) if stored.routes.recurring else None
        stance_criteria = stored.stance_criteria
        return cls(
            config,
            FirstStage(config, stored.routes, scorers, Probe(**probe) if probe else None, stored.scale),
            Ranker(
                config.graph, Ensemble.from_arrays(unnest("ensemble", arrays), device), stored.calibration
            ),
            RecallCurve.from_arrays(unnest("recall", arrays)),
            StanceModel.from_arrays(stance_criteria, unnest("stance", arrays)) if stance_criteria else None,
            stored.summary,
        )
