"""The words that a path model was trained on. They tell which questions it can be trusted with."""

import re
from collections.abc import Iterable

from kgqa_gnn.programs.reading.english import AUXILIARIES, root
from kgqa_gnn.programs.reading.vectors import PhraseEncoder

_YES_OR_NO = "yes or no"


def wording_of(masked: str) -> set[str]:
    """A question's words, and a mark if it opens as one for yes or no does."""
    words = re.findall(r"[^\W_]+", masked.casefold())
    return {*words, _YES_OR_NO} if words and words[0] in AUXILIARIES else set(words)


class PathWords:
    """The model reads word pieces, so it also knows other forms of its words, and words run together."""

    def __init__(self, words: Iterable[str], encoder: PhraseEncoder) -> None:
        self._words, self._encoder = set(words), encoder
        self._roots = set(map(root, self._words))
        self._pieces = {piece for word in self._words for piece in encoder.pieces(word)}

    def new_in(self, masked: str) -> set[str]:
        return {word for word in wording_of(masked) - self._words if not self._knows(word)}

    def _knows(self, word: str) -> bool:
        if word == _YES_OR_NO:
            return False
        return root(word) in self._roots or self._pieces.issuperset(self._encoder.pieces(word))
