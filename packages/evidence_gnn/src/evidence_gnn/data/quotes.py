"""Finding the sentences that a pasted quote came from."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from evidence_gnn.data.arrays import starts_of

_ELLIPSIS = re.compile(r"…|\.\s?\.\s?\.")
_NOT_A_WORD = re.compile(r"[\W_]+")
_LEAST_SIMILARITY = 85
_SHORTEST_LOOSE_QUOTE = 12
_ENOUGH_OVERLAP = 20


def _plain(text: str) -> str:
    """Only the words: copying changes case, spacing, ligatures and quotation marks."""
    words = _NOT_A_WORD.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()
    return words or text.strip()


class QuoteFinder:
    """Matches quotes in one post."""

    def __init__(self, sentences: Sequence[str]) -> None:
        plain = [_plain(sentence) for sentence in sentences]
        self._text = f" {' '.join(plain)} "
        self._starts = starts_of([len(sentence) + 1 for sentence in plain]) + 1
        self._sids: dict[str, list[int]] = {}
        for sid, sentence in enumerate(plain):
            self._sids.setdefault(sentence, []).append(sid)
        self._times_quoted: Counter[tuple[object, str]] = Counter()

    def find(self, quote: str, criterion: object = None) -> list[int]:
        """The sids that `quote` covers, or none. It may span sentences and skip text with an ellipsis.

        Where a post repeats a sentence, each further quote of it for one `criterion` takes the next.
        """
        plain = _plain(quote)
        if twins := self._sids.get(plain):
            self._times_quoted[criterion, plain] += 1
            return [twins[(self._times_quoted[criterion, plain] - 1) % len(twins)]]
        pieces = [_plain(piece) for piece in _ELLIPSIS.split(quote) if any(map(str.isalnum, piece))]
        found, position = set[int](), 0
        for piece in pieces:
            span = self._locate(piece, position) or self._locate(piece, 0)
            if span is None:
                return []
            found.update(self._covered(*span))
            position = span[0]
        return sorted(found)

    def _locate(self, piece: str, start: int) -> tuple[int, int] | None:
        if (at := self._text.find(f" {piece} ", start)) >= 0:
            return at + 1, at + 1 + len(piece)
        # Padded, since the matcher would otherwise look for a short post within a long quote.
        text = self._text[start:].ljust(len(piece) + 1)
        if len(piece) >= _SHORTEST_LOOSE_QUOTE and (
            match := fuzz.partial_ratio_alignment(piece, text, score_cutoff=_LEAST_SIMILARITY)
        ):
            return start + match.dest_start, start + match.dest_end
        return None

    def _covered(self, start: int, end: int) -> list[int]:
        """A loose match may spill a few characters into a neighbour, which does not count."""
        starts, ends = self._starts[:-1], self._starts[1:] - 1
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        enough = np.minimum((ends - starts) / 2, min((end - start) / 2, _ENOUGH_OVERLAP))
        covered: list[int] = np.flatnonzero((shared > 0) & (shared >= enough)).tolist()
        return covered
