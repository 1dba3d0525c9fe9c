"""Where a sentence gives someone's title, such as "Senior Vice President and General Counsel"."""

from collections.abc import Sequence

from chunk_kg.extract.text import word_set
from chunk_kg.records.titles import OFFICE

_RANKS = word_set(
    "senior executive vice deputy managing general chief corporate global interim acting independent lead",
    "non-executive principal assistant associate founding board finance co non -",
)
_JOINTS = word_set(", and & / a the")
_LONGEST_CHIEF = 5


def find_titles(words: Sequence[str]) -> list[range]:
    """The positions of each title among the folded `words`. Titles in a row count as one."""
    titles: list[range] = []
    for at, word in enumerate(words):
        if not OFFICE.fullmatch(word) or (titles and at in titles[-1]):
            continue
        first, stop = _start(words, at), at + 1
        for ending in ("of the board of directors", "of the board"):
            if " ".join(words[stop : stop + ending.count(" ") + 1]) == ending:
                stop += ending.count(" ") + 1
                break
        if word == "directors" and words[at - 1] == "of":
            continue
        while titles and (first <= titles[-1].stop or _JOINTS.issuperset(words[titles[-1].stop : first])):
            first = min(first, titles.pop().start)
        titles.append(range(first, stop))
    return titles


def _start(words: Sequence[str], last: int) -> int:
    first = last
    if words[last] == "officer":
        openings = range(last - 1, max(last - _LONGEST_CHIEF, 0) - 1, -1)
        first = next((at for at in openings if words[at] in ("chief", "principal")), last)
    while first and words[first - 1] in _RANKS:
        first -= 1
    return first + (words[first] == "-")
