"""A trained model: its parts, its predictions and its folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from evidence_gnn.checklist.conformal import RecallCurve, describe_cost
from evidence_gnn.checklist.few_labels import FewLabels
from evidence_gnn.checklist.first_stage.adapter import Adapter
from evidence_gnn.checklist.first_stage.cross_encoder import Probe
from evidence_gnn.checklist.first_stage.linear import LinearScorers
from evidence_gnn.checklist.first_stage.routes import CriterionRoutes
from evidence_gnn.checklist.first_stage.scorers import CriterionScorers
from evidence_gnn.checklist.first_stage.stage import FirstStage
from evidence_gnn.checklist.predictions import Basis, Prediction, to_predictions, untrained_bases
from evidence_gnn.checklist.ranker import Ranker
from evidence_gnn.checklist.stance import StanceModel, judge_stances
from evidence_gnn.checklist.untrained import judge_untrained
from evidence_gnn.config import Config, Policy
from evidence_gnn.data.arrays import PAD, Bools
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.loading import load_dataset
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import Ensemble
from evidence_gnn.nn.platt import Platt
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.weights.storage import (
    CARD_FILE,
    WEIGHTS_FOLDER,
    Arrays,
    load_weights,
    nest,
    save_model,
    unnest,
)
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate
from evigraph_common.text.sentences import FIRST_RULE

logger = logging.getLogger(__name__)

_FORMAT = Format("evidence-model", 3)
_SHIPPED = {name: WEIGHTS_FOLDER / name for name in ("contracts", "nda")}


class _ChecklistCard(Schema):
    config: Config
    routes: CriterionRoutes
    scale: Platt
    calibration: Calibration
    stance_criteria: list[str]
    summary: dict[str, Any]
    sentence_rule: int = FIRST_RULE
    adapter_scale: Platt | None = None
    post_lengths: tuple[int, int] | None = None


@dataclass(frozen=True)
class EvidenceModel:
    """A model that has learned a checklist. Get one from `train` or `EvidenceModel.load`.

    Attributes:
        config: The settings that it was trained with.
        first_stage: Scores every sentence.
        ranker: Judges the best sentences as a graph.
        recall: For each target recall that it can promise, the least probability of a sentence to show.
        stance: Tells support from contradiction, where the labels taught that.
        summary: What it was trained on, and how it did on held-out posts.
        sentence_rule: How `find` splits documents for it: as its training posts were split.
        few_labels: Vectors of the evidence for criteria with too few labels for a scorer.
    """

    config: Config
    first_stage: FirstStage
    ranker: Ranker
    recall: RecallCurve
    stance: StanceModel | None
    summary: dict[str, Any]
    sentence_rule: int = FIRST_RULE
    few_labels: FewLabels | None = None

    @property
    def criteria(self) -> dict[str, str]:
        """The criteria that it has a scorer or a few labels for: texts by the ids they had in training."""
        routes = self.first_stage.routes
        return dict(zip(routes.recurring_ids + routes.few_ids, routes.recurring + routes.few, strict=True))

    def predict(self, dataset: Dataset | StrPath, policy: Policy | None = None) -> list[Prediction]:
        """Predict every query, reviewed or not. Labels are not read.

        Args:
            dataset: A data set or its folder.
            policy: How many sentences to show; by default, the policy of the model's `config`.

        Returns:
            A prediction for each query, in the data set's order.

        Raises:
            InputError: The data set cannot be read, it lacks candidates or embeddings like those of
                training, or the target recall cannot be promised.
            ServiceError: A pretrained model is not cached and cannot be downloaded.
        """
        if not isinstance(dataset, Dataset):
            dataset = load_dataset(dataset, labels=False)
        if policy is None or policy == Policy():
            policy = self.config.policy
        if policy.target_recall:
            self.recall.cutoff(policy.target_recall)  # A refusal should come before the work.
        self._warn_of_misfits(dataset, policy)
        tuned = self.judge(dataset)
        verdicts = self.apply_policy(tuned, policy)
        if policy.target_recall:
            logger.info("%s", describe_cost(dataset, policy.target_recall, verdicts, tuned))
        return self.explain(dataset, verdicts)

    def judge(self, dataset: Dataset) -> Verdicts:
        """Judge each query by the tuned thresholds: the first step of `predict`.

        Args:
            dataset: The queries. Criteria that training did not cover are read as `find` reads them.

        Returns:
            Each query's ranked sids, their probabilities, and how many are chosen.

        Raises:
            InputError: The data set lacks candidates or embeddings like those of training.
        """
        covered, verdicts = self.first_stage.routes.covers(dataset), Verdicts.empty(len(dataset))
        if covered.any():
            own = dataset.select(covered)
            verdicts = verdicts.with_rows(covered, self.ranker.judge(own, self.first_stage.score(own)))
        if not covered.all():
            labels = self.few_labels.examples_for(dataset) if self.few_labels else None
            verdicts = verdicts.with_rows(
                ~covered, judge_untrained(dataset, self.config.device, ~covered, labels)
            )
        return verdicts

    def apply_policy(self, verdicts: Verdicts, policy: Policy) -> Verdicts:
        """Decide how many sentences each query shows: the second step of `predict`.

        Args:
            verdicts: From `judge`.
            policy: A fixed K, a target recall, or neither to change nothing.

        Returns:
            The same rankings, with the chosen number of sentences.

        Raises:
            InputError: The target recall cannot be promised.
        """
        if policy.target_recall:
            return verdicts.with_cutoff(self.recall.cutoff(policy.target_recall))
        return verdicts.with_fixed_k(policy.fixed_k) if policy.fixed_k else verdicts

    def explain(self, dataset: Dataset, verdicts: Verdicts) -> list[Prediction]:
        """Add the text and the stance to verdicts: the last step of `predict`.

        Args:
            dataset: The queries that were judged.
            verdicts: From `judge` or `apply_policy`.

        Returns:
            A prediction for each query.
        """
        stances = judge_stances(dataset, verdicts.evidence(), self.stance, self.config)
        return to_predictions(dataset, verdicts, stances, self._bases(dataset))

    def _bases(self, dataset: Dataset) -> list[Basis]:
        routes, bases = self.first_stage.routes, untrained_bases(dataset)
        for query in np.flatnonzero(routes.covers(dataset)):
            bases[query] = "labels"
        for query in np.flatnonzero(dataset.index_in(routes.few) != PAD):
            bases[query] = "few labels"
        return bases

    def _warn_of_misfits(self, dataset: Dataset, policy: Policy) -> None:
        routes = self.first_stage.routes
        if dataset.given_scores is not None and not routes.given_scores:
            logger.warning("The model was trained without a candidates table, so it does not use this one")

        def names(queries: Bools) -> str:
            return preview(
                dataset.criterion_ids[criterion] for criterion in np.unique(dataset.criterion[queries])
            )

        covered, few = routes.covers(dataset), dataset.index_in(routes.few) != PAD
        if few.any():
            logger.warning("These criteria had few labels, so check their quotes with care: %s", names(few))
        if (new := ~covered & ~few).any():
            logger.warning(
                "The model has not learned these criteria, so it reads them untrained: %s", names(new)
            )
        if (unused := covered & dataset.has_examples).any():
            logger.info("The model has learned these criteria, so it needs no examples: %s", names(unused))
        if policy.target_recall and not covered.all():
            logger.warning("The promise of recall does not cover %s", names(~covered))

    def save(self, folder: StrPath) -> None:
        """Write `model.json` and `weights.safetensors`.

        Args:
            folder: A new or empty folder, or one with a model to replace.

        Raises:
            InputError: The folder holds something else, or cannot be written.
        """
        stage = self.first_stage
        card = _ChecklistCard(
            config=self.config.model_copy(update={"device": None}),
            routes=stage.routes,
            scale=stage.scale,
            calibration=self.ranker.calibration,
            stance_criteria=self.stance.criteria if self.stance else [],
            summary=self.summary,
            sentence_rule=self.sentence_rule,
            adapter_scale=stage.adapter.scale if stage.adapter else None,
            post_lengths=self.ranker.post_lengths,
        )
        arrays = nest("ensemble", self.ranker.ensemble.arrays()) | nest("recall", self.recall.arrays())
        arrays |= nest("adapter", stage.adapter.weights if stage.adapter else {})
        parts = {
            "scorers": stage.scorers,
            "probe": stage.probe,
            "stance": self.stance,
            "few": self.few_labels,
        }
        for name, part in parts.items():
            arrays |= nest(name, part.arrays() if part else {})
        save_model(folder, _FORMAT, card, arrays)

    @classmethod
    def load(cls, model: StrPath, device: str | None = None) -> Self:
        """Open a saved model.

        Args:
            model: Its folder, or the name of a shipped one: `contracts` for commercial contracts, `nda` for
                non-disclosure agreements.
            device: A torch device, such as `cpu`; by default, the best one here.

        Returns:
            The model, ready to predict.

        Raises:
            InputError: There is no such model or device, the files are damaged, or a newer release wrote
                them.
        """
        folder = Path(model)
        if not (folder / CARD_FILE).is_file():
            if str(model) not in _SHIPPED:
                raise InputError(
                    f"is no model: neither a folder with a {CARD_FILE} nor {preview(_SHIPPED)}", model
                )
            folder = _SHIPPED[str(model)]
        choose_device(device)
        card = validate(_ChecklistCard, _FORMAT.read(folder / CARD_FILE), folder / CARD_FILE)
        return load_weights(folder, lambda arrays: cls._assemble(card, arrays, device))

    @classmethod
    def _assemble(cls, card: _ChecklistCard, arrays: Arrays, device: str | None) -> Self:
        config = card.config.model_copy(update={"device": device})
        scorers, probe, adapter, stance, few_labels = None, None, None, None, None
        if card.routes.recurring:
            is_linear = config.first_stage.scorer == "linear"
            scorers = (LinearScorers if is_linear else CriterionScorers).from_arrays(
                unnest("scorers", arrays)
            )
        if card.routes.few:
            few_labels = FewLabels.from_arrays(unnest("few", arrays), criteria=card.routes.few)
        if card.adapter_scale:
            adapter = Adapter(unnest("adapter", arrays), card.adapter_scale)
        if probe_arrays := unnest("probe", arrays):
            probe = Probe.from_arrays(probe_arrays)
        if card.stance_criteria:
            stance = StanceModel.from_arrays(unnest("stance", arrays), criteria=card.stance_criteria)
        first_stage = FirstStage(config, card.routes, scorers, probe, card.scale, adapter)
        ensemble = Ensemble.from_arrays(unnest("ensemble", arrays), device)
        ranker = Ranker(config.graph, ensemble, card.calibration, card.post_lengths)
        recall = RecallCurve.from_arrays(unnest("recall", arrays))
        return cls(config, first_stage, ranker, recall, stance, card.summary, card.sentence_rule, few_labels)
