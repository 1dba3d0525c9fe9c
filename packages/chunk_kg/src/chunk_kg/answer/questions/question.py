"""A question as words, in which each name is one word."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

from chunk_kg.extract.text import word_set
from evigraph_common.text.names import fold
from evigraph_common.text.stems import stem

DO = word_set("do does did")
BE = word_set("am is are was were")
HAVE = word_set("has have had")
AUXILIARIES = DO | BE | HAVE | word_set("can could will would shall should may might must")
ARTICLES = word_set("a an the")
WH_WORDS = word_set("who whom whose what which when where why how")
PREPOSITIONS = word_set(
    "of in on at by for from to with into as about during over under between among against"
)
FUNCTION_WORDS = (
    AUXILIARIES
    | ARTICLES
    | WH_WORDS
    | PREPOSITIONS
    | word_set(
        "and or but if than that this these those there both either be been being not s 's",
        "i me my we us our you your he him his she her it its they them their many much",
    )
)

_WORD = re.compile(r"['’][sS]\b|(?<=s)['’](?!\w)|\w+(?:[-&./,]\w+|['’](?![sS]\b)\w+)*|[^\s\"“”]")
_TERM = re.compile(r"[^\W_]+(?:[.,]\d+)*")
_CLINGS_TO_THE_LEFT = re.compile(r" (?=['’]s?(?!\w)|[,:;?)])|(?<=\() ")
_NO_WORD = ""


class Word(NamedTuple):
    text: str
    is_name: bool = False

    @property
    def plain(self) -> str:
        """The word in lower case, to match with grammar. A name has none, so "Help" is never a verb."""
        return _NO_WORD if self.is_name else fold(self.text)

    @property
    def is_content(self) -> bool:
        return self.is_name or (self.text[:1].isalnum() and self.plain not in FUNCTION_WORDS)

    def lemmas(self, part_of_speech: str) -> tuple[str, ...]:
        """The base forms that the word has as a `NOUN`, `VERB`, `ADJ` or `ADV`."""
        return _lemmas(self.plain).get(part_of_speech, ())

    @property
    def may_be_noun(self) -> bool:
        """True also of a word that the dictionary lacks."""
        return self.is_content and (bool(self.lemmas("NOUN")) or not _lemmas(self.plain))


@dataclass(frozen=True)
class Question:
    text: str
    words: tuple[Word, ...]

    @classmethod
    def parse(cls, text: str, names: Iterable[tuple[int, int]] = ()) -> Self:
        """`names` are the spans of the text's names, in order."""
        words, position = [], 0
        for start, end in names:
            words += split_words(text[position:start])
            words.append(Word(text[start:end], is_name=True))
            position = end
        words += split_words(text[position:])
        while words and words[-1].text in "?.!":
            words.pop()
        return cls(text, tuple(words))

    @classmethod
    def of(cls, *parts: str | Sequence[Word]) -> Self:
        """A question put together from plain text and the words of another."""
        words: list[Word] = []
        for part in parts:
            words += split_words(part) if isinstance(part, str) else part
        text = join_words(words).strip(" ,:")
        return cls(f"{text[:1].upper()}{text[1:]}?", tuple(words))

    def at(self, position: int) -> str:
        """The plain word at `position`, and nothing beyond the question's ends."""
        return self.words[position].plain if 0 <= position < len(self.words) else _NO_WORD

    @property
    def names(self) -> list[str]:
        return [word.text for word in self.words if word.is_name]

    @property
    def asks_yes_or_no(self) -> bool:
        is_request = self.at(1) == "you"
        return self.at(0) in AUXILIARIES and not is_request


def split_words(text: str) -> list[Word]:
    return [Word(word) for word in _WORD.findall(text)]


def join_words(words: Iterable[Word]) -> str:
    return _CLINGS_TO_THE_LEFT.sub("", " ".join(word.text for word in words))


def content_words(text: str) -> set[str]:
    """The words that say what a text is about, in lower case."""
    return set(_TERM.findall(fold(text))) - FUNCTION_WORDS


def content_stems(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


@cache
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))
