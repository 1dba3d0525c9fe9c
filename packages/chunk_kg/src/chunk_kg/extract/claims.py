"""Holding claims to their sentences with an entailment model."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chunk_kg.extract.text import folded_words
from evigraph_common.encoders import Entailment

_MOST_WORDINGS = 3
_CONVINCING = 0.9
_STEM_LETTERS = 4


class Claim(NamedTuple):
    """`premise` should entail one of `wordings`, which stand in the order in which to try them."""

    premise: str
    wordings: Sequence[str]


def _stems(words: Iterable[str]) -> set[str]:
    return {word[:_STEM_LETTERS] for word in words if len(word) > 2 and word not in ("the", "and")}


def closest_first(templates: Sequence[str], cue: Iterable[str], context: Iterable[str]) -> list[str]:
    """A small model is surest of the wording that shares the words of the trigger, and then of its clause."""
    cue_stems, context_stems = _stems(cue), _stems(context)

    def distance(template: str) -> tuple[bool, int]:
        stems = _stems(folded_words(template.format(subject="", object="")))
        return stems.isdisjoint(cue_stems), len(stems - context_stems) - len(stems & context_stems)

    best = min(templates, key=distance)
    return list(dict.fromkeys([best, templates[0], *sorted(templates, key=distance)]))


class Verifier:
    def __init__(self, model: str, device: str | None, min_confidence: float) -> None:
        self.min_confidence = min_confidence
        # Uncached, so that a document's facts follow from it alone.
        self._model = Entailment(model, device, cached=False)

    def support(self, claims: Sequence[Claim]) -> list[float]:
        """The best probability of entailment for each claim. A convincing wording spares the later ones."""
        best = [0.0] * len(claims)
        for attempt in range(_MOST_WORDINGS):
            rows = [r for r, c in enumerate(claims) if best[r] < _CONVINCING and attempt < len(c.wordings)]
            if rows:
                pairs = [(claims[row].premise, claims[row].wordings[attempt]) for row in rows]
                for row, entailed in zip(rows, self._model.probabilities(pairs)[:, 0].tolist(), strict=True):
                    best[row] = max(best[row], entailed)
        return best
