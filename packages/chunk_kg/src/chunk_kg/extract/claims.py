"""Holding claims to their sentences with an entailment model."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from chunk_kg.extract.text import folded_words, word_set
from evigraph_common.encoders import Entailment
from evigraph_common.text.stems import prefix_stem

_MOST_WORDINGS = 3
_STEM_LETTERS = 4
_CERTAIN = 0.993
_FUNCTION_WORDS = word_set("the and was its has for from with into")


class Claim(NamedTuple):
    """`premise` should entail one of `wordings`."""

    premise: str
    wordings: Sequence[str]


def _stems(words: Iterable[str]) -> set[str]:
    return {prefix_stem(word, _STEM_LETTERS, endings=("s", "ing")) for word in words if word[:1].isalpha()}


@lru_cache(maxsize=4096)
def _words_and_stems(template: str) -> tuple[frozenset[str], frozenset[str]]:
    words = folded_words(template.format(subject="", object=""))
    return frozenset(words), frozenset(_stems(words))


def closest(templates: Sequence[str], cue: Iterable[str], context: Iterable[str]) -> list[str]:
    """The few templates to try, best first.

    A small model is reliable where a claim has the sentence's own words, and erratic elsewhere. So if any
    templates share a word with the trigger, `cue`, only they are tried.
    """
    cue_words = {word for word in cue if len(word) > 2 and word not in _FUNCTION_WORDS}
    cue_stems, context_stems = _stems(cue_words), _stems(context)

    def distance(template: str) -> tuple[int, bool, int]:
        words, stems = _words_and_stems(template)
        return len(stems - context_stems), cue_words.isdisjoint(words), -len(stems)

    ranked = sorted(templates, key=distance)
    sharing = [text for text in ranked if _words_and_stems(text)[1] & cue_stems]
    return list(dict.fromkeys(sharing or [*templates[:1], *ranked]))[:_MOST_WORDINGS]


class ClaimChecker:
    def __init__(self, model: str, device: str | None, min_confidence: float) -> None:
        self._min_confidence = min_confidence
        # Uncached, so that a document's facts follow from it alone.
        self._model = Entailment(model, device, cached=False)

    def check(self, claims: Sequence[Claim]) -> list[float | None]:
        """The confidence of each claim that holds. The first wording that holds spares the rest."""
        confidences: list[float | None] = [None] * len(claims)
        for attempt in range(_MOST_WORDINGS):
            rows = [
                r
                for r, claim in enumerate(claims)
                if confidences[r] is None and attempt < len(claim.wordings)
            ]
            pairs = [(claims[row].premise, claims[row].wordings[attempt]) for row in rows]
            entailed = self._model.probabilities(pairs)[:, 0].tolist() if pairs else []
            for row, probability in zip(rows, entailed, strict=True):
                if probability >= self._min_confidence:
                    confidences[row] = round(min(probability, _CERTAIN), 3)
        return confidences
