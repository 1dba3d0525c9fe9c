"""Holding claims to their sentences with an entailment model."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chunk_kg.extract.text import folded_words, word_set
from evigraph_common.encoders import Entailment
from evigraph_common.text.stems import prefix_stem

# The model judges a sentence's grammar best when the names are short and mean nothing.
THINGS = ("Acme", "Zenith", "Orion", "Apex", "Nova", "Vega", "Atlas", "Summit")
PEOPLE = ("Smith", "Jones", "Miller", "Davis", "Wilson", "Taylor", "Moore", "Clark")

_MOST_WORDINGS = 3
_STEM_LETTERS = 4
# Beyond these log-odds the model's score says less about a claim than word order does.
_CERTAIN = 5.0
_FUNCTION_WORDS = word_set("the and was its has for from with into")


class Claim(NamedTuple):
    """`premise` should entail one of `wordings`. `penalty` is the log-odds against that beforehand."""

    premise: str
    wordings: Sequence[str]
    penalty: float = 0.0


class Verdict(NamedTuple):
    winner: int
    confidence: float


def _stems(words: Iterable[str]) -> set[str]:
    return {prefix_stem(word, _STEM_LETTERS, endings=("s", "ing")) for word in words if word[:1].isalpha()}


def closest(templates: Sequence[str], cue: Iterable[str], context: Iterable[str]) -> list[str]:
    """The few templates to try, best first.

    A small model is reliable where a claim has the sentence's own words, and erratic elsewhere. So if any
    templates share a word with the trigger, `cue`, only they are tried.
    """
    cue_words = {word for word in cue if len(word) > 2 and word not in _FUNCTION_WORDS}
    context_stems = _stems(context)
    words = {text: folded_words(text.format(subject="", object="")) for text in templates}

    def distance(template: str) -> tuple[int, bool, int]:
        stems = _stems(words[template])
        return len(stems - context_stems), cue_words.isdisjoint(words[template]), -len(stems)

    ranked = sorted(templates, key=distance)
    sharing = [text for text in ranked if _stems(words[text]) & _stems(cue_words)]
    return list(dict.fromkeys(sharing or [*templates[:1], *ranked]))[:_MOST_WORDINGS]


class Verifier:
    def __init__(self, model: str, device: str | None, min_confidence: float) -> None:
        self._min_confidence = min_confidence
        # Uncached, so that a document's facts follow from it alone.
        self._model = Entailment(model, device, cached=False)

    def choose(self, contests: Sequence[Sequence[Claim]]) -> list[Verdict | None]:
        """The best of each group of rival claims, if any holds.

        Rivals meet on one wording at a time, and the first wording that settles a contest spares the rest.
        """
        verdicts: list[Verdict | None] = [None] * len(contests)
        for attempt in range(_MOST_WORDINGS):
            entries = [
                (contest, rival, claim)
                for contest, claims in enumerate(contests)
                for rival, claim in enumerate(claims)
                if verdicts[contest] is None and attempt < len(claim.wordings)
            ]
            confidences = self._confidences([claim for _, _, claim in entries], attempt)
            for (contest, rival, _), confidence in zip(entries, confidences, strict=True):
                best = verdicts[contest]
                if confidence >= self._min_confidence and (best is None or confidence > best.confidence):
                    verdicts[contest] = Verdict(rival, confidence)
        return verdicts

    def _confidences(self, claims: Sequence[Claim], attempt: int) -> list[float]:
        if not claims:
            return []
        scores = self._model.probabilities([(claim.premise, claim.wordings[attempt]) for claim in claims])
        log_odds = np.log(scores[:, 0] + 1e-9) - np.log(scores[:, 1:].sum(axis=1) + 1e-9)
        log_odds = np.minimum(log_odds, _CERTAIN) - [claim.penalty for claim in claims]
        return [round(float(p), 3) for p in 1 / (1 + np.exp(-log_odds))]
