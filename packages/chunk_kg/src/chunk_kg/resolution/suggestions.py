"""Names that are close enough to ask about, and too far apart to merge unasked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from chunk_kg.records.results import Suggestion
from chunk_kg.resolution.keys import core_words, initialisms, name_key

_LARGEST_BLOCK = 200
_LEAST_LIKENESS = 0.9
_MOST_EXPANSIONS = 2
_GENERIC_WORDS = frozenset(
    "group holding holdings international companies industries technologies systems brands "  # noqa: SIM905
    "enterprises worldwide global platforms".split()
)


def suggest_pairs(names: Iterable[str]) -> list[Suggestion]:
    """Likely pairs, best first: a short form, an initialism, or a slip of spelling."""
    by_key: dict[str, list[str]] = defaultdict(list)
    for name in sorted(set(names)):
        by_key[name_key(name)].append(name)
    words = {key: core_words(spellings[0]) for key, spellings in by_key.items() if not key.endswith(")")}
    scores: dict[tuple[str, str], float] = {}
    for first, second, score in (*_initialisms(by_key), *_short_forms(words), *_slips(words)):
        pair = min(first, second), max(first, second)
        scores[pair] = max(score, scores.get(pair, 0.0))
    found = [
        Suggestion(first=min(one, other), second=max(one, other), score=round(score, 3))
        for (first, second), score in scores.items()
        for one in by_key[first]
        for other in by_key[second]
    ]
    return sorted(found, key=lambda suggestion: (-suggestion.score, suggestion.first, suggestion.second))


def _initialisms(by_key: dict[str, list[str]]) -> Iterator[tuple[str, str, float]]:
    meanings = defaultdict(set)
    for key, spellings in by_key.items():
        for letters in {letters for spelling in spellings for letters in initialisms(spelling)}:
            if len(letters) > 2 and letters in by_key and letters != key:
                meanings[letters].add(key)
    for letters, keys in meanings.items():
        if len(keys) <= _MOST_EXPANSIONS:
            yield from ((letters, key, 0.7 / len(keys)) for key in keys)


def _short_forms(words: dict[str, list[str]]) -> Iterator[tuple[str, str, float]]:
    longer = defaultdict(list)
    for key, own in words.items():
        for size in range(1, len(own)):
            if (short := "".join(own[:size]).replace("'", "")) in words:
                longer[short].append((key, own[size:]))
    for short, found in longer.items():
        for key, rest in found:
            if _GENERIC_WORDS.issuperset(rest):
                yield short, key, 0.9
            elif len(found) <= _MOST_EXPANSIONS:
                yield short, key, 0.8 / len(found)


def _slips(words: dict[str, list[str]]) -> Iterator[tuple[str, str, float]]:
    from rapidfuzz import fuzz

    # One slip leaves the start or the end whole, so only names that share one are compared.
    blocks = defaultdict(list)
    for key in words:
        blocks["start", key[:5]].append(key)
        blocks["end", key[-8:]].append(key)
    for block in blocks.values():
        for part in (sorted(block)[at : at + _LARGEST_BLOCK] for at in range(0, len(block), _LARGEST_BLOCK)):
            for first, second in combinations(part, 2):
                likeness = fuzz.ratio(first, second) / 100
                if likeness >= _LEAST_LIKENESS and _differ_by_slips(words[first], words[second]):
                    yield first, second, likeness * 0.9


def _differ_by_slips(first: list[str], second: list[str]) -> bool:
    """Long names can be alike overall and differ in the one word that matters, such as a city or a number."""
    from rapidfuzz import fuzz

    one, other = "".join(w for w in first if w not in second), "".join(w for w in second if w not in first)
    return re.findall(r"\d+", one) == re.findall(r"\d+", other) and fuzz.ratio(one, other) >= 75
