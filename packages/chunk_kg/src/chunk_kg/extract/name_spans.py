"""Where a name begins and ends, by its capitals and the marks around it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.tagger import LINKS, has_capital
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.titles import find_titles
from chunk_kg.resolution.keys import spells_legal_form

LEAST_FOR_FIRST_WORD = 0.2
TRADEMARKS = ("®", "™", "℠", "TM", "SM")

# Elsewhere "and" parts two names, whatever the tagger says: "Securities and Exchange Commission" is one.
_PUBLIC_BODIES = word_set("commission administration authority agency office board")
_PAPERS = word_set(
    "agreement plan act code report note notes item district sheet sheets statement statements index"
)
_DATES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
)
_NEVER_IN_A_NAME = re.compile(
    r"""mrs?\.?|ms\.?|dr\.?|[js]r\.?|(?:co-?)?founders?|subsidiaries|series|the|an?|i|on|in|as|to|by|at|of|for
    |and|with|from|we|he|she|they|when|after|during|its?|our|.+-(?:listed|owned|backed|led)""",
    re.VERBOSE,
)
_MODEL_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d{1,4}(?:\.\d)?")
_UNITS = word_set("% percent million billion years months days")
_FIELDS = word_set("name title date dated")
_BRANDS = word_set("brand brands trademark trademarks")
_BEFORE_A_LIST = word_set("including include includes such as are like : , the")
_WITHIN_A_LIST = word_set(", and the 's", *TRADEMARKS)
_QUOTES = word_set('" “ ”')
_LONGEST_ASIDE = 3
_LONGEST_QUOTED_NAME = 6


def is_legal_form(word: str) -> bool:
    return (word[:1].isupper() or word == "plc") and spells_legal_form(word)


def find_spans(sentence: Sentence, words: Sequence[str], named: NDArray[np.float32]) -> Iterator[range]:
    """The runs of `words` that may be names. `named` is the tagger's probability for each word."""
    runs = _Runs(sentence, words, named)
    first = 0
    if subject := _heading_that_is_defined(sentence):
        yield subject
        first = subject.stop
    while first < len(words):
        last = first
        if runs.is_part(first):
            while (part := runs.next_part(last)) is not None:
                last = part
            if not runs.names_a_paper(last):
                yield range(first, last + 1)
        first = last + 1


def _heading_that_is_defined(sentence: Sentence) -> range | None:
    """Under "Rope and Sail Works", "The Rope and Sail Works was a ..." opens with one name."""
    heading = sentence.passage.heading.partition(" (")[0].removeprefix("The ")
    if " " not in heading or heading not in sentence.text:  # Spares most headings a pattern of their own.
        return None
    opening = re.match(rf"(?:The )?({re.escape(heading)})(?: \(.*?\))? (?:is|was) an? ", sentence.text)
    if not opening or not has_capital(heading.split()[-1]):
        return None
    start, end = (sentence.start + offset for offset in opening.span(1))
    own = [at for at, word in enumerate(sentence.words) if start < word.end <= end]
    return range(own[0], own[-1] + 1) if own else None


class _Runs:
    def __init__(self, sentence: Sentence, words: Sequence[str], named: NDArray[np.float32]) -> None:
        self._sentence, self._words, self._named = sentence, words, named
        self._in_titles = {at for title in find_titles(sentence.folded) for at in title}

    def is_part(self, at: int) -> bool:
        word, folded = self._word(at), self._sentence.at(at)
        if at in self._in_titles or not has_capital(word) or _NEVER_IN_A_NAME.fullmatch(folded):
            return False
        if word in TRADEMARKS and not has_capital(self._word(at + 1)):
            return False
        if folded in _FIELDS and self._word(at + 1) == ":":
            return False
        if folded in _DATES:
            return bool(self._named[at] > 0.5)
        return bool(at > 0 or self._named[at] > LEAST_FOR_FIRST_WORD or has_capital(word[1:]))

    def next_part(self, last: int) -> int | None:
        """The next word of the name that has got to `last`."""
        word, following, after = (self._word(last + step) for step in range(3))
        if word.endswith("-based"):
            return None
        if is_legal_form(following):
            return last + 1
        if self._sentence.at(last + 1) in (",", "'s") and is_legal_form(after):
            return last + 2
        if is_legal_form(word) and word.endswith("."):
            return None
        if self.is_part(last + 1):
            return last + 1
        is_nickname = following in _QUOTES and self._word(last + 3) in _QUOTES and self.is_part(last + 2)
        if is_nickname and self.is_part(last + 4):
            return last + 4
        if following == "(":
            return self._legal_form_after_aside(last + 1)
        beyond = last + 2 + ((following, after) == ("of", "the"))
        return beyond if self.is_part(beyond) and self._joins(last + 1) else None

    def names_a_paper(self, last: int) -> bool:
        """As "Credit Agreement" does, and also the first word of "Outside Director Stock Plan"."""
        while last + 1 in self._in_titles and has_capital(self._word(last + 1)):
            last += 1
            if last + 1 not in self._in_titles:
                while self.is_part(last + 1):
                    last += 1
        return self._sentence.at(last) in _PAPERS

    def _word(self, at: int) -> str:
        return self._words[at] if at < len(self._words) else ""

    def _joins(self, at: int) -> bool:
        word = self._words[at]
        if word == "/":
            return _is_attached(self._sentence, at + 1) and 1 in map(len, self._words[at - 1 : at + 2 : 2])
        if word == "and" and self._word(at + 1) in ("Company", "Co."):
            return not has_capital(self._word(at + 2))
        joins_body = word == "and" and self._sentence.at(at + 2) in _PUBLIC_BODIES
        return word == "&" or bool((word in LINKS or joins_body) and self._named[at] > 0.5)

    def _legal_form_after_aside(self, opening: int) -> int | None:
        """As in "Norvik Trading (Shanghai) Co., Ltd."."""
        for closing in range(opening + 2, opening + 2 + _LONGEST_ASIDE):
            if self._word(closing) == ")":
                return closing + 1 if is_legal_form(self._word(closing + 1)) else None
        return None


def is_product(sentence: Sentence, span: range) -> bool:
    """By its form, as "Skylark®", "CH-47 Chinook" and "737 MAX" are. The tagger takes them for firms."""
    word = sentence.words[span[0]].text
    follows_a_number = word.isupper() and len(span) == 1 and re.fullmatch(r"\d{3}", sentence.at(span[0] - 1))
    is_a_model = follows_a_number or re.fullmatch(r"[A-Z]{1,3}-\d{1,3}[A-Z]{0,2}", word)
    return bool(is_a_model) or _is_trademark(sentence, span.stop)


def is_called_a_brand(sentence: Sentence, span: range, spans: Sequence[range]) -> bool:
    """As in "brands such as Ostra and Carver" and "the Ostra and Carver brands"."""
    in_names = {at for other in spans for at in other}
    before, after = span.start - 1, span.stop
    while before in in_names or sentence.at(before) in _WITHIN_A_LIST:
        before -= 1
    while after in in_names or sentence.at(after) in _WITHIN_A_LIST - {"'s"}:
        after += 1
    opens_a_list = sentence.at(before) in _BEFORE_A_LIST
    while sentence.at(before) in _BEFORE_A_LIST:
        before -= 1
    is_definite = any(sentence.at(at) in ("the", "our", "its") for at in range(before + 1, span.start))
    return (opens_a_list and sentence.at(before) in _BRANDS) or (
        is_definite and sentence.at(after) in _BRANDS
    )


def whole_product_name(sentence: Sentence, span: range, later: Sequence[range]) -> range:
    """As in "the 737 MAX", "Skylark 12 Pro", "Skylark+" and "Skylark mini®". `later` spans may join it."""
    if quoted := _quoted_name(sentence, span.start):
        return quoted
    first, stop = span.start, span.stop
    is_definite = sentence.at(first - 2) in ("the", "our", "its", "'s")
    if _MODEL_NUMBER.fullmatch(sentence.at(first - 1)) and (is_definite or sentence.render(span).isupper()):
        first -= 1
    if _MODEL_NUMBER.fullmatch(sentence.at(stop)) and sentence.at(stop + 1) not in _UNITS:
        stop = next((other.stop for other in later if other.start == stop + 1), stop + 1)
    if sentence.at(stop) == "+" and _is_attached(sentence, stop):
        return range(first, stop + 1)
    is_marked_later = sentence.at(stop).isalpha() and _is_trademark(sentence, stop + 1)
    return range(first, stop + is_marked_later)


def _quoted_name(sentence: Sentence, first: int) -> range | None:
    """The few words from `first` on, if they stand in quotation marks, as the title of a work does."""
    if not first or sentence.words[first - 1].text not in _QUOTES or not _is_attached(sentence, first):
        return None
    for stop in range(first + 1, min(first + _LONGEST_QUOTED_NAME + 1, len(sentence.words))):
        if sentence.words[stop].text in _QUOTES:
            return range(first, stop - (sentence.at(stop - 1) in (",", ".")))
    return None


def _is_trademark(sentence: Sentence, at: int) -> bool:
    return at < len(sentence.words) and sentence.words[at].text in TRADEMARKS


def _is_attached(sentence: Sentence, at: int) -> bool:
    return sentence.words[at - 1].end == sentence.words[at].start
