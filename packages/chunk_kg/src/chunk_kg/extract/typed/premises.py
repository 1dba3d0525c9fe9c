"""A candidate as a short premise and a hypothesis, in which plain names mark the two parties."""

import re
from collections.abc import Iterator
from itertools import pairwise

from chunk_kg.extract.name_spans import TRADEMARKS
from chunk_kg.extract.names import Mention
from chunk_kg.extract.references import BODIES
from chunk_kg.extract.typed.candidates import Candidate
from chunk_kg.extract.typed.lists import POSSESSIVES, Names
from chunk_kg.ontology import Kind

# The model judges a sentence's grammar best when the names are short and mean nothing.
_STAND_INS: dict[Kind, tuple[str, str, str]] = {
    "organization": ("Acme", "Zenith", "Orion"),
    "person": ("Smith", "Jones", "Miller"),
    "place": ("Canada", "Denver", "Spain"),
    "other": ("Vega", "Nova", "Atlas"),
}
_WORDS_BEFORE, _WORDS_AFTER = 10, 8
_LONGEST_GAP = 18
_NO_SPACE = re.compile(r" (?=[,.;:)%]|['’]s\b)|(?<=[($]) ")


def as_pair(candidate: Candidate) -> tuple[str, str]:
    """The premise, and the hypothesis that it must entail."""
    type_ = candidate.type
    subject = _stand_in(candidate, candidate.subjects[0], type_.subject_kinds, 0)
    object_ = _stand_in(candidate, candidate.objects[0], type_.object_kinds, 1) if candidate.objects else ""
    words = _masked(candidate, {subject: candidate.subjects, object_: candidate.objects})
    premise = " ".join(_shortened(words, {*candidate.positions})).replace(" - ", "-")
    for stand_in, names in ((subject, candidate.subjects), (object_, candidate.objects)):
        if names and names[0].is_implied:
            premise = f"From {stand_in}: {premise}"
    return _NO_SPACE.sub("", premise), candidate.template.format(subject=subject, object=object_)


def _stand_in(candidate: Candidate, mention: Mention, kinds: tuple[Kind, ...], index: int) -> str:
    kind = mention.likeliest(kinds)
    return candidate.sentence.render(mention.positions) if kind == "topic" else _STAND_INS[kind][index]


def _masked(candidate: Candidate, parties: dict[str, Names]) -> dict[int, str]:
    """The words by position, with one stand-in for each list, and without asides that hold no party."""
    sentence = candidate.sentence
    spelt = enumerate(word.text for word in sentence.words)
    words = {at: word for at, word in spelt if word not in TRADEMARKS or at in candidate.positions}
    for aside in _brackets(candidate):
        if set(aside).isdisjoint(candidate.positions):
            words = {at: word for at, word in words.items() if at not in aside}
    own = {mention for names in parties.values() for mention in names}
    known = {mention.identity: stand_in for stand_in, names in parties.items() for mention in names}
    lists = [(names, stand_in) for stand_in, names in parties.items() if names]
    for names in candidate.reading.lists:
        # A list can span an aside, and the fact may stand in that.
        holds_the_fact = any(names[0].first <= at <= names[-1].last for at in candidate.positions)
        if own.isdisjoint(names) and names[0].kind != "topic" and not holds_the_fact:
            other = None if names[0].reference else _STAND_INS[names[0].kind][2]
            is_plain_pronoun = names[0].reference in ("it", "its", "he", "she", "him", "his")
            if not is_plain_pronoun and (shown := known.get(names[0].identity, other)):
                lists.append((names, shown))
    for names, stand_in in reversed(lists):
        first, last = names[0].first, names[-1].last
        if first in words:
            article = first - 1 if sentence.at(first - 1) == "the" and not names[0].reference else None
            words = {at: word for at, word in words.items() if not first < at <= last and at != article}
            is_based = sentence.folded[last].endswith("-based")
            words[first] = _in_place_of(names[0], stand_in) + "-based" * is_based
    return words


def _in_place_of(mention: Mention, stand_in: str) -> str:
    if mention.reference in BODIES:
        return f"{stand_in}'s board"
    return f"{stand_in}'s" if mention.reference in POSSESSIVES else stand_in


def _brackets(candidate: Candidate) -> Iterator[range]:
    depths, start = candidate.sentence.bracket_depths, 0
    for at, (before, after) in enumerate(pairwise([0, *depths])):
        if after and not before:
            start = at
        elif before and not after:
            yield range(start, at + 1)


def _shortened(words: dict[int, str], anchors: set[int]) -> Iterator[str]:
    """The words near the anchors. The model's time grows with their number."""
    texts = list(words.values())
    marks = [index for index, at in enumerate(words) if at in anchors]
    left_out = {*range(marks[0] - _WORDS_BEFORE), *range(marks[-1] + _WORDS_AFTER + 1, len(texts))}
    for one, other in pairwise(marks):
        left_out.update(range(one + _LONGEST_GAP // 2 + 1, other - _LONGEST_GAP // 2))
    for index, text in enumerate(texts):
        if index not in left_out:
            yield text
        elif index - 1 not in left_out:
            yield "..."
