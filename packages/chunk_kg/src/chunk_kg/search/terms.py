"""Text as words, and words as the terms that search compares. The hop model's features depend on these."""

import re
from functools import lru_cache

from chunk_kg.extract.text import word_set
from evigraph_common.text.names import strip_accents
from evigraph_common.text.stems import stem

WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W_]+(?:(?:[&\u0300-\u036f]+|(?<=\d)[.,](?=\d))[^\W_]+)*")
"""A word, a number such as `1,452.4`, or an abbreviation such as `U.S.` or `R&D`."""

_STOP_WORDS = word_set(
    "a an the this that these those such any some no not s t and or but if as than then also there",
    "i me my we our you your he him his she her it its they them their",
    "is are was were be been being do does did has have had can could will would should",
    "at by for from in into of on to with about what when where which who whom whose why how",
)


@lru_cache(maxsize=65_536)
def fold_word(word: str) -> str:
    """Without case, accents or an abbreviation's full stops."""
    plain = word.lower() if word.isascii() else strip_accents(word.casefold())
    return plain.replace(".", "") if plain.endswith(".") else plain


def term_of(word: str) -> str | None:
    """A word's stem, or None for a word that says nothing of the topic. "WHO" and "IT" are terms."""
    folded = fold_word(word)
    if folded in _STOP_WORDS and not (len(word) > 1 and word.isupper()):
        return None
    return stem(folded)


def stems(text: str) -> list[str]:
    """The terms of a text, in order."""
    return [term for term in map(term_of, WORD.findall(text)) if term]


def phrase_of(text: str) -> str:
    """The folded words with a space around each, so that `in` finds only whole words."""
    return f" {' '.join(map(fold_word, WORD.findall(text)))} "
