"""Text as the terms of the word index. They are made here, so that every store matches the same words.

Chunks store their terms: a change to any of them needs a new format version.
"""

from functools import lru_cache

import regex
from Stemmer import Stemmer

from chunk_kg.store.schema import Node
from evigraph_common.text.names import strip_accents

TERM_SOURCES = ("header_path", "lead", "content")

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*"
_RUN = regex.compile(_LETTERS)
_WORD = regex.compile(rf"{_LETTERS}(?:['’.,]{_LETTERS})*")
_MOST_WORDS = 200
_SHORTEST_STEMMED = 3
_LONGEST_TERM = 100  # Neo4j would cut a much longer one in two.
_STOP_WORDS = frozenset(
    "a an and are as at be but by did do does for had has have how if in into is it no not "  # noqa: SIM905
    "of on or such that the their then there these they this to was were what when where which who whom "
    "why will with".split()
)


def chunk_terms(chunk: Node) -> str:
    """The `terms` property of a chunk."""
    return _terms(" ".join(chunk[name] or "" for name in TERM_SOURCES))


def query_words(text: str) -> list[str]:
    """The words to look up, as they are written but for a possessive."""
    words = (regex.sub(r"['’][sS]$", "", written) for written in _WORD.findall(text))
    return [word for word in words if word.lower() not in _STOP_WORDS]


def query_phrases(text: str) -> list[str]:
    """The terms of each distinct word to look up. A word such as "O'Neil" or "1,452" has several."""
    phrases = dict.fromkeys(filter(None, map(_terms, query_words(text))))
    return list(phrases)[:_MOST_WORDS]


def _terms(text: str) -> str:
    return " ".join(term for run in _RUN.findall(text) for term in _terms_of_run(run))


@lru_cache(maxsize=65_536)
def _terms_of_run(run: str) -> tuple[str, ...]:
    """Mostly one, but `½` unfolds into two."""
    folded = strip_accents(run).upper().casefold()  # By way of the capital, a dotless i meets the dotted.
    # Porter's rules are frozen, while those of Snowball's English change between its releases.
    stemmer = Stemmer("porter")
    words = (word[:_LONGEST_TERM] for word in _RUN.findall(folded))
    return tuple(stemmer.stemWord(word) if len(word) >= _SHORTEST_STEMMED else word for word in words)
