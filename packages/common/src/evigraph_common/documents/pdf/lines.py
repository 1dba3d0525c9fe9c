"""From words to printed lines."""

import re
import unicodedata
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from statistics import median

from evigraph_common.documents.pdf.page import Style, Word

# Distances are in ems: multiples of the type's size.
_SAME_BASELINE = 0.42
_HIGHEST_SCRIPT = 0.75
_LOWEST_MARK = 0.15
PHRASE_GAP = 0.75
_WIDEST_TAB = 3
_LONGEST_SCRIPT = 9
_STEEPEST_SKEW = 0.13

MARK = re.compile(r"(?:[(\[]?(?:\d{1,3}|[a-z]|[ivx]{2,4}|[*∗†‡§¶]{1,3})(?:[)\]]|[,–-]|$),?)+")
# Symbol fonts put their bullets in Unicode's private area.
BULLET = re.compile("[•◦▪‣·●○■□◆◇♦➢➤►▶✓☐☒☑・\ue000-\uf8ff]")


@dataclass
class Line:
    """Words on one baseline, from left to right: a whole printed line, or a part of one."""

    words: Sequence[Word]
    page: int
    baseline: float
    size: float

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def starts_in_lower_case(self) -> bool:
        """As the middle of a sentence does, and a name such as "iPhone" does not."""
        first = self.words[0].text
        return first[0].islower() and not first[1:2].isupper()

    @cached_property
    def text(self) -> str:
        words = self.words
        text = " ".join([word.text for word in words])
        if not text.isascii() and any(
            unicodedata.bidirectional(word.text[0]) in ("R", "AL") for word in words
        ):
            return " ".join(word.text for word in sorted(words, key=attrgetter("order")))
        return text

    @cached_property
    def style(self) -> Style:
        """A trait counts if nearly all of the line has it."""
        first = self.words[0].style
        if all(word.style == first for word in self.words):
            return first
        lettered = [word for word in self.words if not word.is_mark and any(map(str.isalpha, word.text))]
        styles = {word.style for word in lettered or self.words}
        return Style(
            self.size,
            all(style.bold or style.fixed_pitch for style in styles) and any(style.bold for style in styles),
            all(style.italic for style in styles),
            all(style.fixed_pitch for style in styles),
        )

    @cached_property
    def phrases(self) -> list["Line"]:
        """The line, cut at every gap that is wider than a space."""
        widest = PHRASE_GAP * self.size
        return self.cut([index for index, gap in enumerate(self.gaps, 1) if gap > widest])

    @cached_property
    def items(self) -> list["Line"]:
        """Its phrases, with each bullet joined to the words after it."""
        joined = self.phrases[:1]
        for phrase in self.phrases[1:]:
            before = joined[-1]
            if (
                BULLET.fullmatch(before.words[-1].text)
                and phrase.left - before.right < _WIDEST_TAB * self.size
            ):
                joined[-1] = self.with_words([*before.words, *phrase.words])
            else:
                joined.append(phrase)
        return joined

    @property
    def opens_with_bullet(self) -> bool:
        return len(self.words) > 1 and BULLET.fullmatch(self.words[0].text) is not None

    @cached_property
    def gaps(self) -> list[float]:
        return [after.left - before.right for before, after in pairwise(self.words)]

    def cut(self, indices: Sequence[int]) -> list["Line"]:
        """The parts of the line, with a new one starting at each of these words."""
        edges = [0, *indices, len(self.words)]
        return [self.with_words(self.words[start:end]) for start, end in pairwise(edges)]

    def with_words(self, words: Sequence[Word]) -> "Line":
        return Line(words, self.page, self.baseline, self.size)


def find_rows(words: Iterable[Word], page: int) -> list[Line]:
    """Words by baseline, from the top down. Small raised and lowered ones join the row beside them."""
    runs = defaultdict(list)
    for word in sorted(words, key=lambda word: word.host is not None):
        host = word.host or word
        runs[round(host.baseline), host.style.size].append(word)
    rows: dict[float, list[Word]] = {}
    baselines: list[float] = []
    # Large and long runs come first, so that a row's first word has the row's own size and baseline.
    for run in sorted(runs.values(), key=lambda run: (-run[0].style.size, -len(run))):
        baseline, reach = run[0].baseline, 2 * run[0].style.size
        near = baselines[bisect_left(baselines, baseline - reach) : bisect_right(baselines, baseline + reach)]
        hosts = [host for host in near if _belongs(run, rows[host][0])]
        if hosts:
            rows[min(hosts, key=lambda host: abs(host - baseline))] += run
        else:
            rows[baseline] = run
            insort(baselines, baseline)
    return [_row(rows[baseline], page) for baseline in baselines]


def _belongs(run: list[Word], host: Word) -> bool:
    rise, size = host.baseline - run[0].baseline, run[0].style.size
    if abs(rise) <= _SAME_BASELINE * size:
        return True
    is_script = size < 0.9 * host.style.size and all(len(word.text) <= _LONGEST_SCRIPT for word in run)
    host_size = min(host.style.size, 2 * size)
    return is_script and -_SAME_BASELINE * host_size <= rise <= _HIGHEST_SCRIPT * host_size


def _row(words: list[Word], page: int) -> Line:
    main = words[0]
    if any(word.style.size != main.style.size for word in words):
        # A large symbol does not set the size of its line, and nor does a long mark.
        letters: Counter[float] = Counter()
        for word in words:
            if not is_raised(word, main.baseline, main.style.size) or not MARK.fullmatch(word.text):
                letters[word.style.size] += len(word.text)
        size = letters.most_common(1)[0][0]
        main = next(word for word in words if word.style.size == size)
    return Line(sorted(words, key=attrgetter("left")), page, main.baseline, main.style.size)


def is_raised(word: Word, baseline: float, size: float) -> bool:
    """Whether a word stands above the baseline of text of this size, as a mark or an exponent does."""
    is_script = word.style.size < 0.9 * size or (word.host is not None and word.text.isdecimal())
    return is_script and word.baseline < baseline - _LOWEST_MARK * size


def straighten(words: Sequence[Word]) -> None:
    """Level the text layer of a scan that lay askew, by the slope from each word to the next."""
    slopes = []
    for before, after in pairwise(words[:200]):
        run, rise = after.left - before.left, after.baseline - before.baseline
        if run > before.style.size and abs(rise) < _STEEPEST_SKEW * run:
            slopes.append(rise / run)
    slope = median(slopes) if len(slopes) >= 5 else 0
    if abs(slope) > _STEEPEST_SKEW / 100:
        for word in words:
            shift = slope * (word.baseline - words[0].baseline)
            word.baseline -= slope * word.left
            word.left, word.right = word.left + shift, word.right + shift


def tie_scripts(words: Sequence[Word]) -> None:
    """Tie each short word that is drawn right after another, but off its baseline, to that word's line."""
    for before, word in pairwise(words):
        if word.baseline == before.baseline or len(word.text) > _LONGEST_SCRIPT:
            continue
        host = before.host or before
        size = host.style.size
        is_off_line = _LOWEST_MARK * size < abs(word.baseline - host.baseline) < _HIGHEST_SCRIPT * size
        if abs(word.left - before.right) >= size / 10:
            continue
        if is_off_line and word.style.size <= size:
            word.host, word.attached = host, True
        elif before.host:
            word.attached = True


def lift_initials(words: Sequence[Word]) -> None:
    """Put each large initial letter on the first of the lines that it stands beside."""
    for initial, rest in pairwise(words):
        size = rest.style.size
        if initial.style.size < 2 * size or len(initial.text) > 1 or not initial.text.isupper():
            continue
        if (
            abs(rest.left - initial.right) < size
            and 0 < initial.baseline - rest.baseline < initial.style.size
        ):
            initial.baseline, initial.style, initial.right = rest.baseline, rest.style, rest.left
            rest.attached = initial.text not in "AI" or rest.order - initial.order != 2
