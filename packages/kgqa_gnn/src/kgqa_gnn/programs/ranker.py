"""The weights that choose among a question's programs, and that decide whether to answer at all."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from evigraph_common.encoders import SENTENCE_MODEL
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.programs.features.evidence import Features
from kgqa_gnn.programs.features.lexical import LEXICAL
from kgqa_gnn.programs.reading.wordings import Synonyms

RANKER_FILE = "ranker.json"
SHIPPED_FILE = Path(__file__).with_name("shipped") / RANKER_FILE

# The gate reads signs of doubt alone. A program's shape would tie it to the training's kinds of question.
_SIGNS_OF_DOUBT = (
    r"fit poor|fit of \w+ (weak|fair|good)|weakest fit$",  # A word that fits badly.
    r"left (?!\w+ echoed)|focus (inside|inside surely|unused)$",  # One that is passed over.
    r"anchor (contrast|alike|near)$|(anchor|noun) fits elsewhere|direction wrong",
    r"[12] guesses|guess share|gist gap|class unnamed",
    r"name (part|misspelt|derived)",
    r"codes are|where relation|where gives|who gives|who person",  # An answer of the wrong sort.
    r"\w+ of nothing|\w+ changes nothing|gives a name back|hop turns back",  # A step to no purpose.
    r"word (?!what with).* (is|with) |word .* left$",
)
_FOR_GATE = re.compile("|".join(_SIGNS_OF_DOUBT))
_FORMAT = Format("kgqa-ranker", 1)


class Choice(NamedTuple):
    """The best program's position, and all that the gate reads to judge it."""

    best: int
    evidence: Features


class Ranker(Schema):
    """Two linear models over named features, with the wordings that they were trained on.

    Attributes:
        weights: Score a program against the others of its question.
        gate: Gives the log-odds that the best program's answer is right.
        threshold: The least probability at which that answer is given.
        synonyms: The wordings of relations in the training questions.
        path_words: Questions in these words alone are left to the path model that this is saved with.
    """

    encoder: str = SENTENCE_MODEL
    weights: dict[str, float]
    gate: dict[str, float]
    threshold: float
    synonyms: list[Synonyms]
    path_words: tuple[str, ...] = ()

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, _FORMAT.read(path), path)

    def save(self, path: Path) -> None:
        _FORMAT.write(path, self.model_dump())

    @property
    def is_lexical(self) -> bool:
        return any(name.startswith(LEXICAL) for name in self.weights)

    def choose(self, features: Sequence[Features], results: Sequence[object]) -> Choice:
        """Programs with the same result pool their probability."""
        scores = np.array([weigh(found, self.weights) for found in features])
        shares = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
        pooled: dict[object, float] = defaultdict(float)
        for result, share in zip(results, shares, strict=True):
            pooled[result] += share
        best = max(range(len(results)), key=lambda at: (pooled[results[at]], scores[at]))
        share = min(pooled[results[best]], 0.995)
        evidence = {name: value for name, value in features[best].items() if _FOR_GATE.match(name)}
        return Choice(best, evidence | {"bias": 1.0, "odds": float(np.log(share / (1 - share)))})

    def p_right(self, evidence: Features) -> float:
        """The gate's probability for a `Choice`'s evidence."""
        return float(np.exp(-np.logaddexp(0, -weigh(evidence, self.gate))))


def weigh(features: Features, weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


@cache
def shipped_ranker(encoder: str = SENTENCE_MODEL) -> Ranker:
    """Its weights suit one encoder, so another is taken only if it is a folder with that one's name."""
    ranker = Ranker.load(SHIPPED_FILE)
    is_copy = Path(encoder).name == Path(ranker.encoder).name
    return ranker.model_copy(update={"encoder": encoder}) if is_copy else ranker
