"""Words reduced to stems, so that "acquired" meets "acquires". Stored models depend on every letter."""

from functools import lru_cache

from Stemmer import Stemmer


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """The English Snowball stem of a word in lower case."""
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(Stemmer("english").stemWord(word))


def prefix_stem(word: str, letters: int, *, endings: tuple[str, ...] = ()) -> str:
    """A word's first `letters` letters, after each of `endings` is taken off in turn.

    It is rougher than `stem`: it joins "acquire" and "acquisition", and works in any language.
    """
    for ending in endings:
        word = word.removesuffix(ending)
    return word[:letters]
