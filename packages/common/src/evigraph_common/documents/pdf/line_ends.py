"""Joining the lines of a paragraph or cell: with a space, with none, or by taking a hyphen away."""

import gzip
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

_ENDS_SENTENCE = re.compile(r"""[.:;!?。！？]["'”’)\]」]*(?: \[[^\]]{1,9}\])?$""")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]*")
_BROKEN_ADDRESS = re.compile(r"(?:https?://|www\.)\S*(?:[_=?] |[/.] (?:\d|\S*[/._-]\w))|https?: /")
_HYPHENS = ("-", "\u2010")
_SOFT_HYPHEN = "\u00ad"
# A hyphen before these stands for a shared ending, as in "short- and long-term".
_CONJUNCTIONS = ("and ", "or ", "und ", "oder ")
_PREFIXES = frozenset({"non", "anti", "multi", "semi", "quasi"})


def ends_sentence(text: str) -> bool:
    return bool(_ENDS_SENTENCE.search(text[-20:]))


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that puts no spaces between words, as Japanese and Chinese."""
    return bool(_UNSPACED.match(character))


class LineJoiner:
    """Tells the typesetter's hyphen ("employ-ment") from a word's own ("part-time").

    The document's own spelling decides first, and then an English lexicon.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        whole: set[str] = set()
        breaks = []
        for above, line in pairwise(["", *lines]):
            words = line.split(" ")
            if above.endswith(_HYPHENS):
                breaks.append(_halves(above, line))
            whole.update(words[above.endswith(_HYPHENS) : len(words) - line.endswith(_HYPHENS)])
        self._words = set(_WORD.findall(" ".join(whole).lower()))
        self._parts = {part for word in self._words for part in word.split("-")}
        added = sum(head + tail in self._parts for head, tail in breaks if head and tail)
        own = sum(f"{head}-{tail}" in self._words for head, tail in breaks)
        # Browsers and word processors break lines only at the hyphens that are there.
        self._adds_hyphens = own < 3 or added > own / 4

    def join(self, lines: Sequence[str]) -> str:
        return "".join(self.pieces(lines))

    def pieces(self, lines: Sequence[str]) -> list[str]:
        """Each line, with the end that lets the next follow directly."""
        ended = [self._end(line, following) for line, following in pairwise(lines)]
        return [piece.replace(_SOFT_HYPHEN, "") for piece in [*ended, *lines[-1:]]]

    def _end(self, line: str, following: str) -> str:
        if line.endswith(_SOFT_HYPHEN) or is_unspaced(line[-1]) or is_unspaced(following[0]):
            return line
        is_attached = len(line) > 1 and line[-2] != " "
        if line.endswith(_HYPHENS) and is_attached and not following.startswith(_CONJUNCTIONS):
            return line[:-1] if self._is_added(line, following) else line
        if line.endswith("—") and is_attached:
            return line
        joint = f"{line.rpartition(' ')[2]} {following.partition(' ')[0]}"
        return line if _BROKEN_ADDRESS.search(joint) else line + " "

    def _is_added(self, line: str, following: str) -> bool:
        head, tail = _halves(line, following)
        changes_case = following[0].isupper() and not (line[-2].isupper() and following[:2].isupper())
        if not (head and tail) or changes_case or f"{head}-{tail}" in self._words:
            return False
        if head + tail in self._parts:
            return True
        if not self._adds_hyphens or len(head) == 1:
            return False
        if head + tail in _lexicon():
            return True
        return not ((head in _PREFIXES or self._is_word(head)) and self._is_word(tail))

    def _is_word(self, letters: str) -> bool:
        return letters in self._parts or letters in _lexicon()


def _halves(line: str, following: str) -> tuple[str, str]:
    """The letters on each side of the hyphen that ends `line`."""
    head, tail = _LETTERS.match(line[-2::-1]), _LETTERS.match(following)
    return head[0][::-1].lower() if head else "", tail[0].lower() if tail else ""


@cache
def _lexicon() -> frozenset[str]:
    """English words in all their forms.

    LemmInflect's public look-up loads ten times slower, so this reads its table. A test holds the two alike.
    """
    from lemminflect import config

    with gzip.open(config.lemma_lu_fn, "rt", encoding="utf-8") as table:
        return frozenset(re.findall(r"(?m)^[a-z]+(?=,)", table.read()))
