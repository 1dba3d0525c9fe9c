"""The models behind an answer from text. Each loads when it is first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from chunk_kg.answer.config import AskConfig
from chunk_kg.answer.questions.kinds import wording_terms
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.text.reader import CARD_FILE, WEIGHTS_FILE, Reader
from evigraph_common.encoders import Entailment, SentenceEncoder
from evigraph_common.outputs import atomic_folder
from evigraph_common.saved import Format, load_arrays, save_arrays
from evigraph_common.schemas import Probability, Schema, validate

if TYPE_CHECKING:
    from evidence_gnn import GeneralModel

SHIPPED_GATE = Path(__file__).parent / "weights" / "gate"

_FORMAT = Format("answer-gate", 1)
_NETWORKS = ("answer", "evidence")

Floats = NDArray[np.float32]


class GateCard(Schema):
    evidence_threshold: Probability
    """Below it, "the documents do not say"."""
    answer_threshold: Probability
    """Below it, quotes come without a short answer."""
    calculation_terms: dict[str, float]
    calculation_bias: float


@dataclass(frozen=True)
class Network:
    """A logistic regression with one hidden layer beside it, over raw features."""

    direct: Floats
    hidden: Floats
    output: Floats

    def probabilities(self, features: Floats) -> Floats:
        inputs = np.column_stack([features, np.ones(len(features))])
        return np.asarray(expit(inputs @ self.direct + np.tanh(inputs @ self.hidden) @ self.output))


@dataclass(frozen=True)
class GateWeights:
    card: GateCard
    cells: Floats
    """The weight of each feature of a table's cell."""
    answer: Network
    """Whether a proposal is right."""
    evidence: Network
    """Whether the quotes hold what was asked."""

    @classmethod
    def load(cls, folder: Path = SHIPPED_GATE) -> Self:
        card = validate(GateCard, _FORMAT.read(folder / CARD_FILE), folder / CARD_FILE)
        arrays = load_arrays(folder / WEIGHTS_FILE)
        answer, evidence = (
            Network(arrays[f"{name}.direct"], arrays[f"{name}.hidden"], arrays[f"{name}.output"])
            for name in _NETWORKS
        )
        return cls(card, arrays["cells"], answer, evidence)

    def save(self, folder: Path) -> None:
        arrays = {"cells": self.cells}
        for name in _NETWORKS:
            arrays |= {f"{name}.{part}": array for part, array in vars(getattr(self, name)).items()}
        with atomic_folder(folder, CARD_FILE) as new:
            _FORMAT.write(new / CARD_FILE, self.card.model_dump())
            save_arrays(new / WEIGHTS_FILE, arrays)

    def p_calculation(self, question: Question) -> float:
        """The probability that the question asks for a sum, a difference, a ratio or a count of rows."""
        weights = [self.card.calculation_terms.get(term, 0.0) for term in sorted(wording_terms(question))]
        return float(expit(self.card.calculation_bias + sum(weights)))


class TextModels:
    def __init__(self, config: AskConfig) -> None:
        self._config = config
        self.reader = Reader(config.device)
        self.encoder = SentenceEncoder(device=config.device)
        self.entailment = Entailment(device=config.device)

    @cached_property
    def weights(self) -> GateWeights:
        return GateWeights.load()

    @cached_property
    def evidence(self) -> "GeneralModel":
        from evidence_gnn import GeneralModel

        return GeneralModel.load(self._config.device, self._config.evidence_model)
