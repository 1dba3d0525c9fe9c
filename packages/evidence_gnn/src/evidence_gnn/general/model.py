"""The general model: judging candidates, and its saved form."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from evidence_gnn.data.arrays import PAD
from evidence_gnn.general.candidates import Candidates, passage_candidates, sentence_candidates
from evidence_gnn.general.graphs import FEATURES, build_graphs
from evidence_gnn.general.records import Judgement, Passage, Query, Sentence
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import Ensemble
from evidence_gnn.weights.storage import CARD_FILE, WEIGHTS_FOLDER, load_weights, save_model
from evigraph_common.encoders import RERANKER_MODEL, SENTENCE_MODEL, Reranker, SentenceEncoder
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate

SHIPPED_MODEL = WEIGHTS_FOLDER / "general"

_FORMAT = Format("general-evidence-model", 1)


class GeneralCard(Schema):
    """Each use has its own calibration: a pool of documents nearly always has a passage that looks right."""

    for_passages: Calibration
    for_sentences: Calibration
    features: tuple[str, ...] = FEATURES
    encoder: str = SENTENCE_MODEL
    reranker: str = RERANKER_MODEL


@dataclass(frozen=True)
class GeneralModel:
    """Says whether, and where, text holds evidence for a question or a criterion that it has never seen.

    Attributes:
        card: Its calibrations, and the names of its features and encoders.
        ensemble: Its networks.
        device: Where the encoders run; None for the best device here.
    """

    card: GeneralCard
    ensemble: Ensemble
    device: str | None = None

    @classmethod
    def load(cls, device: str | None = None, folder: StrPath | None = None) -> Self:
        """Open the model.

        Args:
            device: A torch device, such as `cpu`; by default, the best one here.
            folder: Where a model was saved; by default, the one that ships.

        Returns:
            The model, ready to judge.

        Raises:
            InputError: The files are missing or damaged, or do not fit this release.
        """
        folder = folder or SHIPPED_MODEL
        path = Path(folder, CARD_FILE)
        card = validate(GeneralCard, _FORMAT.read(path), path)
        if card.features != FEATURES:
            raise InputError("has other features than this release computes; train it again", path)
        return cls(card, load_weights(folder, lambda arrays: Ensemble.from_arrays(arrays, device)), device)

    def save(self, folder: StrPath) -> None:
        """Write `model.json` and `weights.safetensors`.

        Args:
            folder: A new or empty folder, or one with a model to replace.

        Raises:
            InputError: The folder holds something else, or cannot be written.
        """
        save_model(folder, _FORMAT, self.card, self.ensemble.arrays())

    def judge(
        self, criterion: str, passages: Sequence[Passage], *, threshold: float | None = None
    ) -> Judgement[Sentence]:
        """Judge the passages that a search found.

        Args:
            criterion: A question or a statement.
            passages: The passages, best first.
            threshold: The least `p_evidence` that counts as evidence; by default, the calibrated one.

        Returns:
            A judgement whose sentences each have a `passage`, a `start` and an `end`.

        Raises:
            ServiceError: A pretrained model is not cached and cannot be downloaded.
        """
        calibration = self.card.for_passages
        if threshold is not None:
            calibration = calibration.model_copy(update={"gate_threshold": threshold})
        reranker = Reranker(self.card.reranker, self.device)
        batch = passage_candidates(reranker, [Query(criterion, passages)])
        return self.decide(batch, calibration)[0]

    def judge_many(self, queries: Sequence[tuple[str, Sequence[str]]]) -> list[Judgement[int]]:
        """Judge criteria against whole documents.

        Args:
            queries: Each is a criterion with all the sentences of one document.

        Returns:
            A judgement for each query, which names sentences by their positions.

        Raises:
            ServiceError: A pretrained model is not cached and cannot be downloaded.
        """
        encoder = SentenceEncoder(self.card.encoder, self.device)
        reranker = Reranker(self.card.reranker, self.device)
        shortlists, batch = sentence_candidates(encoder, reranker, queries)
        judgements = []
        for sids, judged in zip(shortlists, self.decide(batch, self.card.for_sentences), strict=True):
            ranking = [sids[sentence.passage] for sentence in judged.ranking]
            judgements.append(Judgement(judged.p_evidence, ranking, judged.p, ranking[: len(judged.chosen)]))
        return judgements

    def decide(self, batch: Sequence[Candidates], calibration: Calibration) -> list[Judgement[Sentence]]:
        """Judge candidates that the cross-encoder has already scored.

        Args:
            batch: Each query's candidates.
            calibration: The card's `for_passages` or `for_sentences`.

        Returns:
            A judgement for each query.
        """
        if not batch:
            return []
        graphs = build_graphs(batch)
        nodes = np.where(graphs.mask, np.arange(graphs.mask.shape[1]), PAD)
        verdicts = calibration.judge(self.ensemble.logits(graphs), nodes)
        judgements = []
        for at, candidates in enumerate(batch):
            ranking = [candidates.sentences[node] for node in verdicts.sids[at] if node != PAD]
            p = verdicts.p[at, : len(ranking)].tolist()
            chosen = ranking[: verdicts.count[at]]
            judgements.append(Judgement(float(verdicts.p_evidence[at]), ranking, p, chosen))
        return judgements
