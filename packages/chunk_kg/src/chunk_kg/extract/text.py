"""A passage as sentences of words, each with its offsets."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from chunk_kg.records.extraction import Passage
from evigraph_common.text.names import fold
from evigraph_common.text.sentences import split_sentences

_MOST_WORDS = 150
# Facts and names read the same passages, and so does the next edit. This holds a long filing.
_PASSAGES_REMEMBERED = 2048
_WORD = re.compile(
    r"""(?:[^\W\d]\.){2,} (?:-based)? | \b[A-Z]\.(?=\s) | (?i:inc|corp|co|ltd|bros|st|jr|mrs?|ms|dr)\.(?!\w)
    | ['’]s\b
    | [^\W_]+ (?: (?: [-&.\u0300-\u036f]+ | ['’](?!s\b) | (?<=\d)[,/](?=\d) ) [^\W_]+ )*
    | [^\s*_`\[\]]  # Markdown's emphasis and link marks are no words.""",
    re.VERBOSE,
)


class Word(NamedTuple):
    text: str
    start: int
    end: int


def split_words(text: str, start: int = 0) -> list[Word]:
    """Words and punctuation marks, placed from `start`. A possessive ending is a word of its own."""
    return [Word(match[0], start + match.start(), start + match.end()) for match in _WORD.finditer(text)]


def word_set(*lines: str) -> frozenset[str]:
    return frozenset(word for line in lines for word in line.split())


def folded_words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


class Origin(NamedTuple):
    """The item or row that a sentence was written out from, and the sentence's first word of it."""

    passage: Passage
    start: int
    end: int
    first_word: int


@dataclass(frozen=True, eq=False)
class Sentence:
    """`start`, `end` and the words' offsets count within the passage."""

    passage: Passage
    start: int
    end: int
    words: tuple[Word, ...]
    folded: tuple[str, ...]
    origin: Origin | None = None

    @classmethod
    def of(cls, passage: Passage, start: int, end: int) -> "Sentence":
        return cls(passage, start, end, *_words_from(passage.content[start:end], start))

    @property
    def text(self) -> str:
        return self.passage.content[self.start : self.end]

    @cached_property
    def bracket_depths(self) -> list[int]:
        """For each word, how many brackets are open after it."""
        steps = ((word == "(") - (word == ")") for word in self.folded)
        return list(accumulate(steps, lambda depth, step: max(depth + step, 0), initial=0))[1:]

    def span(self, first: int, last: int) -> tuple[int, int]:
        return self.words[first].start, self.words[last].end

    def at(self, position: int) -> str:
        """The folded word at `position`, and nothing beyond the sentence's ends."""
        return self.folded[position] if 0 <= position < len(self.folded) else ""

    def render(self, positions: Iterable[int], replaced: Mapping[int, str] | None = None) -> str:
        """The words at `positions` on one line, without markup."""
        pieces = []
        for position in positions:
            word = self.words[position]
            gap = self.passage.content[self.words[position - 1].end : word.start] if position else " "
            if text := (replaced or {}).get(position, word.text):
                pieces.append(f" {text}" if any(map(str.isspace, gap)) else text)
        return "".join(pieces).strip()


@lru_cache(maxsize=2 * _PASSAGES_REMEMBERED)
def _words_from(text: str, start: int) -> tuple[tuple[Word, ...], tuple[str, ...]]:
    """The words of a text that stands at `start`, as they are and folded."""
    words = tuple(split_words(text, start))
    return words, tuple(fold(word.text) for word in words)


@lru_cache(maxsize=_PASSAGES_REMEMBERED)
def sentence_spans(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(split_sentences(text))


def read_sentences(passage: Passage) -> list[Sentence]:
    """The passage's sentences. A run-on, such as a table, is cut up so that the work stays linear."""
    sentences = []
    for span in sentence_spans(passage.content):
        whole = Sentence.of(passage, *span)
        if len(whole.words) > _MOST_WORDS:
            parts = (whole.words[at : at + _MOST_WORDS] for at in range(0, len(whole.words), _MOST_WORDS))
            sentences += [Sentence.of(passage, part[0].start, part[-1].end) for part in parts]
        elif whole.words:
            sentences.append(whole)
    return sentences
