"""Causes that no connective states, found by two linear models over words.

`tools/train_causes.py` fits them. A change to the features needs a new format version.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.findings import Span
from chunk_kg.extract.linear import score
from chunk_kg.extract.text import Sentence, word_set
from evigraph_common.saved import Format, load_arrays, save_arrays

FORMAT = Format("evigraph cause model", 1)
BUILT_IN = Path(__file__).parent / "weights"
WINDOW_SENTENCES = 3

_QUANTITIES = word_set("$ % £ € percent cent million billion crore rs")
_JOINTS = word_set(", ; : - — – after as following since when with amid")
_FEWEST_WORDS = 3


class Split(NamedTuple):
    """One way to read a few sentences as a cause and its effect."""

    cause: Span
    effect: Span
    joins_sentences: bool
    features: list[str]


@lru_cache(maxsize=32_768)
def _shape(word: str) -> str:
    return "<year>" if re.fullmatch(r"(?:19|20)\d\d", word) else re.sub(r"\d[\d,.]*", "0", word)


def _quantities(words: Iterable[str]) -> int:
    return sum(word in _QUANTITIES for word in words)


def window_features(window: Sequence[Sentence]) -> list[str]:
    counts = [_quantities(sentence.folded) for sentence in window]
    features = [
        f"quantities {min(sum(counts), 4)}",
        f"sentences {len(window)} {any(counts)} {any(counts[-1:])}",
        f"length {sum(len(sentence.words) for sentence in window) // 15}",
    ]
    for sentence, count in zip(window, counts, strict=True):
        words = ["<start>", *map(_shape, sentence.folded)]
        features += [*words, *map(" ".join, pairwise(words))]
        features += [f"<quantified> {word[:6]}" for word in words if count]
    return features


def find_splits(window: Sequence[Sentence]) -> Iterator[Split]:
    """Any two of the sentences, or one cut at a joint, in both directions."""
    for index, first in enumerate(window):
        for second in window[index + 1 :]:
            yield from _both_ways("<stop>", _Part.whole(first), _Part.whole(second))
        size = len(first.words)
        for at in range(_FEWEST_WORDS, size - _FEWEST_WORDS):
            if first.folded[at] in _JOINTS:
                left, right = _Part(first, 0, at - 1), _Part(first, at + 1, size - 1)
                yield from _both_ways(first.folded[at], left, right)


class _Part(NamedTuple):
    sentence: Sentence
    first: int
    last: int

    @classmethod
    def whole(cls, sentence: Sentence) -> "_Part":
        return cls(sentence, 0, len(sentence.words) - 1)

    @property
    def span(self) -> Span:
        return self.sentence.span(self.first, self.last)

    @property
    def words(self) -> list[str]:
        return [_shape(word) for word in self.sentence.folded[self.first : self.last + 1]]


def _both_ways(joint: str, left: _Part, right: _Part) -> Iterator[Split]:
    before, after = left.words, right.words
    at_joint = [joint, f"{joint} {after[0]}", f"{joint} -{after[0][-3:]}", f"{before[0]} … {joint}"]
    for order, cause, effect in (("forwards", left, right), ("backwards", right, left)):
        features = [f"{order} {feature}" for feature in at_joint]
        for role, words in (("cause", cause.words), ("effect", effect.words)):
            features += [f"{role} opens {words[0]}", f"{role} length {min(len(words) // 4, 6)}"]
            features += [f"{role} quantities {min(_quantities(words), 2)}"]
            features += [f"{role} has {word}" for word in words]
        yield Split(cause.span, effect.span, left.sentence is not right.sentence, features)


@dataclass(frozen=True)
class CauseModel:
    """Each array has a weight for every bucket, and then its bias."""

    detector: NDArray[np.float32]
    splitter: NDArray[np.float32]

    def probability(self, window: Sequence[Sentence]) -> float:
        """That the sentences state a cause."""
        return float(1 / (1 + np.exp(-score(self.detector, window_features(window)))))

    def best_split(self, window: Sequence[Sentence]) -> Split | None:
        return max(find_splits(window), key=lambda s: score(self.splitter, s.features), default=None)

    def save(self, folder: Path, credit: str) -> None:
        arrays = {"detector": self.detector, "splitter": self.splitter}
        save_arrays(folder / "weights.safetensors", {k: v.astype(np.float16) for k, v in arrays.items()})
        FORMAT.write(folder / "model.json", {"credit": credit})


@cache
def load_cause_model(folder: Path) -> CauseModel:
    FORMAT.read(folder / "model.json")
    arrays = load_arrays(folder / "weights.safetensors")
    return CauseModel(arrays["detector"].astype(np.float32), arrays["splitter"].astype(np.float32))
