"""The entities that a question names: exactly, in the plural, by a part of the name, or misspelt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.queries import Span
from kgqa_gnn.programs.bits import first_of, holds, is_subset, last_of, run_of, span_of, union
from kgqa_gnn.programs.reading import english
from kgqa_gnn.programs.reading.lexicon import Lexicon
from kgqa_gnn.programs.reading.words import Word, words_in

Spelling = Literal["exact", "loose", "plural", "part", "misspelt", "derived"]

_LONGEST_NAME = 20
_MOST_MENTIONS = 16
_MOST_GUESSES = 5
_MOST_UNKNOWN_RUNS = 4
_DERIVED = re.compile(r"\w{3,}(an|ish|ese|ch|ic|al|ist|i)s?")
_LEAST_COSINE_OF_DERIVED = 0.62


@dataclass(frozen=True, eq=False)
class Mention:
    """Words that name some entities of one kind. A `sure` one is marked by brackets or by its capitals."""

    words: int
    nodes: Ints
    spelling: Spelling
    sure: bool


def find_mentions(
    text: str, words: list[Word], lexicon: Lexicon, marked: Sequence[tuple[Span, list[int]]]
) -> list[Mention]:
    """`marked` gives the places of the topics that the caller knows, each with its entities."""
    kb = lexicon.kb
    found: dict[tuple[int, Spelling, bool], list[int]] = defaultdict(list)
    fixed = 0
    for span, nodes in marked:
        run = words_in(words, span)
        found[run, "exact", True] += nodes
        fixed |= run
    for run, spelling, sure, node in _spelled(text, words, lexicon):
        if not run & fixed:
            found[run, spelling, sure].append(node)
    runs = [run for run, _, _ in found]
    for run in islice(_unknown_runs(words, runs, lexicon), _MOST_UNKNOWN_RUNS):
        spelling, nodes = _guess(text[words[first_of(run)].start : words[last_of(run)].end], lexicon)
        if 0 < len(nodes) <= _MOST_GUESSES:
            found[run, spelling, False] += nodes

    mentions = []
    for (run, spelling, sure), nodes in found.items():
        named = np.unique(np.array(nodes, dtype=np.int64))
        kinds = kb.kinds.of_node[named]
        mentions += [Mention(run, named[kinds == kind], spelling, sure) for kind in np.unique(kinds)]
    mentions.sort(key=lambda mention: (not mention.sure, -mention.words.bit_count()))
    return mentions[:_MOST_MENTIONS]


def _forms(text: str, first: Word, last: Word) -> Iterator[tuple[str, Spelling]]:
    """The names that a run of words may stand for."""
    whole = text[first.start : last.end]
    yield whole, "exact"
    yield f"the {whole}", "loose"
    if last.is_plural:
        yield text[first.start : last.start] + english.singular(last.text), "plural"
    elif last.role == "noun":
        yield f"{whole}s", "plural"
    if first.is_plural and first is not last:  # "heads of state"
        yield english.singular(first.text) + text[first.end : last.end], "plural"


def _spelled(text: str, words: list[Word], lexicon: Lexicon) -> Iterator[tuple[int, Spelling, bool, int]]:
    """Each run of words that spells a name, how it does, whether it surely is one, and the entity."""
    index, entities = lexicon.kb.spellings
    candidates = [
        (start, end, form, spelling)
        for start, first in enumerate(words)
        for end, last in enumerate(words[start : start + _LONGEST_NAME], start + 1)
        for form, spelling in _forms(text, first, last)
    ]
    for at, place in index.matches([form for _, _, form, _ in candidates]):
        start, end, _, spelling = candidates[at]
        inside = words[start:end]
        # A name may begin or end with punctuation, which the run of words leaves out.
        surroundings = text[max(inside[0].start - 2, 0) : inside[-1].end + 2]
        if spelling == "exact" and index.names[place] not in surroundings:
            spelling = "loose"
        sure = spelling == "exact" and any(word.capital for word in inside)
        is_possessive = inside[0].text in ("'s", "'") or inside[-1].text == "'"
        if not is_possessive and (sure or any(word.role != "function" for word in inside)):
            yield run_of(start, end), spelling, sure, int(entities[place])


def _unknown_runs(words: list[Word], known: list[int], lexicon: Lexicon) -> Iterator[int]:
    """Runs that look like names, and that no name covers."""
    start = 0
    while start < len(words):
        end = start + 1
        if words[start].role == "name":
            while end < len(words) and _continues_name(words[end], lexicon):
                end += 1
            yield from _around_capitals(words, run_of(start, end), known)
        elif not holds(union(known), start) and _may_be_name(words[start], lexicon):
            yield 1 << start
            for low, high in ((start - 1, start), (start, start + 1)):
                if low >= 0 and high < len(words) and "function" not in (words[low].role, words[high].role):
                    yield run_of(low, high + 1)
        start = end


def _continues_name(word: Word, lexicon: Lexicon) -> bool:
    """A word that no dictionary has belongs to the name before it: "Rosa canina"."""
    is_strange = word.role == "noun" and not english.lemmas(word.text)
    return word.role in ("name", "number") or (is_strange and not lexicon.is_schema_word(word.text))


def _around_capitals(words: list[Word], run: int, known: list[int]) -> Iterator[int]:
    if any(is_subset(run, name) for name in known):
        return
    if first_of(run) == 1 and words[0].role != "function":  # The first word's capital tells nothing.
        yield run | 1
    yield run
    if (rest := span_of(run & ~union(known))) not in (0, run):
        yield rest


def _may_be_name(word: Word, lexicon: Lexicon) -> bool:
    """For a word in lower case."""
    if word.role not in ("noun", "adjective") or lexicon.is_schema_word(word.text):
        return False
    return not english.lemmas(word.text) or bool(_DERIVED.fullmatch(word.text))


def _guess(name: str, lexicon: Lexicon) -> tuple[Spelling, list[int]]:
    """The entities of which an unknown name is a part, a misspelling, or an adjective ("Norwegian")."""
    index, entities = lexicon.kb.spellings
    if lexicon.is_schema_word(name.lower()):
        return "part", []
    longer = index.containing(name, 4 * _MOST_GUESSES)
    if parts := [at for at in longer if _stands_for(name, index.names[at], int(entities[at]), lexicon)]:
        return "part", entities[parts].tolist()
    if misspelt := index.within_a_slip(name) or index.within_a_slip(f"the {name}"):
        return "misspelt", entities[misspelt].tolist()
    if _DERIVED.fullmatch(name) and (alike := index.beginning_with(name[:2], 50)):
        vectors = lexicon.encoder.encode([name, *(index.names[place] for place in alike)])
        cosines = vectors[1:] @ vectors[0]
        if cosines.max() >= _LEAST_COSINE_OF_DERIVED:
            return "derived", [int(entities[alike[cosines.argmax()]])]
    return "part", []


def _stands_for(part: str, name: str, node: int, lexicon: Lexicon) -> bool:
    """A name's beginning stands for it, as does a surname. "Mexico" is not "New Mexico"."""
    kind = int(lexicon.kb.kinds.of_node[node])
    left_out = english.content_words(name[: max(name.lower().find(part.lower()), 0)])
    common = lexicon.sketches.nouns[kind]
    return lexicon.sketches.is_person(1 << kind) > 0.5 or all(
        word in english.FUNCTION_WORDS or english.root(word) in common for word in left_out
    )
