"""Organisations that one document names in full and another by their first words."""

from collections import defaultdict
from collections.abc import Iterable

from chunk_kg.resolution.keys import core_words, name_key, name_words

ORGANIZATION = "organization"
# A firm's name of one unknown word is often tagged as a person's.
_KINDS_OF_SHORT_NAMES = {ORGANIZATION, "person", "other", ""}
_MOST_SHORT_WORDS = 2


def first_word(name: str) -> str:
    """The word that a name shares with its short forms."""
    return core_words(name)[0]


def find_short_names(names: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Pair each short name with the one full name that it can stand for.

    "Velmar" stands for "Velmar Freight Lines" unless there is also a "Velmar Foods", or it is a name in its
    own right: a place, a heading, or "Velmar Inc.".

    Args:
        names: Spellings with their kinds, among them all that share a `first_word` with any.

    Returns:
        Each `(short spelling, full spelling)`.
    """
    spellings: dict[str, str] = {}
    organizations, whole_names = set(), set()
    longer: dict[str, set[str]] = defaultdict(set)
    for spelling, kind in sorted(names):
        key, words = name_key(spelling), core_words(spelling)
        spellings.setdefault(key, spelling)
        has_legal_form = len(words) < len(name_words(spelling))
        if kind == ORGANIZATION or has_legal_form:
            organizations.add(key)
        if kind not in _KINDS_OF_SHORT_NAMES or has_legal_form:
            whole_names.add(key)
        for size in range(1, min(len(words), _MOST_SHORT_WORDS + 1)):
            longer[name_key(" ".join(words[:size]))].add(key)

    pairs = set()
    for short in (longer.keys() & spellings.keys()) - whole_names:
        # "Velmar Freight" is no rival of "Velmar Freight Lines".
        longest = {key for key in longer[short] if key not in longer or key in whole_names} - {short}
        if len(longest) == 1 and longest <= organizations:
            pairs.add((spellings[short], spellings[longest.pop()]))
    return pairs
