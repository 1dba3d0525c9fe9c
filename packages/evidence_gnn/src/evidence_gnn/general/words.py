"""How much of a criterion's wording a text has."""

import importlib.util
import math
import re
import runpy
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from evigraph_common.text.stems import stem


def _english_stop_words() -> frozenset[str]:
    """scikit-learn's list. Its file is run alone, since importing the package takes most of a second."""
    package = importlib.util.find_spec("sklearn")
    file = Path((package and package.origin) or "").parent / "feature_extraction" / "_stop_words.py"
    if file.is_file():
        return frozenset(runpy.run_path(str(file))["ENGLISH_STOP_WORDS"])
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


_WORD = re.compile(r"[^\W\d_]{2,}|\d+")
_STOP_WORDS = (_english_stop_words() | {"did", "does"}) - {"interest", "amount", "system", "third", "bill"}


def stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text.casefold()) if word not in _STOP_WORDS]


class Coverage:
    """Shares of a criterion's terms, each weighted by how few of the `compared` texts have it."""

    NAMES = ("words", "rare_words", "word_pairs", "numbers", "names")

    def __init__(self, criterion: str, compared: Sequence[str]) -> None:
        words, texts = stems(criterion), [set(stems(text)) for text in compared]
        capitals = " ".join(word for word in _WORD.findall(criterion)[1:] if word[0].isupper())
        self.size = len(set(words))
        self._kinds: list[dict[object, float]] = [
            dict.fromkeys(words, 1.0),
            {word: math.log((len(texts) + 2) / (sum(word in text for text in texts) + 1)) for word in words},
            dict.fromkeys(pairwise(words), 1.0),
            dict.fromkeys((word for word in words if word.isdecimal()), 1.0),
            dict.fromkeys(stems(capitals), 1.0),
        ]

    def of(self, text: str) -> list[float]:
        """One share for each of `NAMES`. Where the criterion has no such term, nothing is missing."""
        words = stems(text)
        present = {*words, *pairwise(words)}
        shares = []
        for weights in self._kinds:
            found = sum(weight for term, weight in weights.items() if term in present)
            shares.append(found / sum(weights.values()) if weights else 1.0)
        return shares
