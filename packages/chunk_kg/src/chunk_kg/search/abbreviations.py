"""Abbreviations that a question and the documents spell differently, such as "CEO" and its three words.

Initials propose a pair. Capitals or the sentence encoder must then confirm it, since "cost estimates of"
has those initials too.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from chunk_kg.graph.embedding import Encoder
from chunk_kg.search.index import ChunkIndex
from chunk_kg.search.terms import WORD, fold_word, term_of

_MOST_LETTERS = 5
_MOST_PROPOSALS = 12
_LEAST_SIMILARITY = 0.3
# Two letters match by chance far more often than three.
_LEAST_SIMILARITY_OF_TWO_WORDS = 0.55
_ABBREVIATION = re.compile(r"\b[A-Z](?:&?[A-Z]){1,4}(?=s?\b)")
_GAP = r"(?:,?\s|-)(?:(?:of|and|for|the|on|per|&)\s){0,2}"


class Respelling(NamedTuple):
    """The documents write `text` for what stands at `start:end` of the question."""

    start: int
    end: int
    text: str


class _Proposal(NamedTuple):
    respelling: Respelling
    short: str
    long: str


def find_respellings(question: str, text: str, index: ChunkIndex, encoder: Encoder) -> list[Respelling]:
    """The question's abbreviations as `text` spells them out, and its phrases as `text` abbreviates them."""
    proposals = [*_spelt_out(question, text, index), *_abbreviated(question, text)][:_MOST_PROPOSALS]
    if not proposals:
        return []
    vectors = encoder.encode([form for proposal in proposals for form in (proposal.short, proposal.long)])
    similarities = (vectors[::2] * vectors[1::2]).sum(axis=1)

    chosen: list[Respelling] = []
    for similarity, proposal in sorted(zip(similarities.tolist(), proposals, strict=True), reverse=True):
        new = proposal.respelling
        is_free = all(new.end <= other.start or other.end <= new.start for other in chosen)
        if is_free and _is_confirmed(proposal, similarity):
            chosen.append(new)
    return sorted(chosen)


def _letters(abbreviation: str) -> str:
    return fold_word(abbreviation).replace("&", "")


def _is_confirmed(proposal: _Proposal, similarity: float) -> bool:
    words = [word for word in WORD.findall(proposal.long) if term_of(word)]
    if len(words) < 3 and "&" not in proposal.short:
        return similarity >= _LEAST_SIMILARITY_OF_TWO_WORDS
    capitals = "".join(word[0] for word in words if word.istitle())
    return similarity >= _LEAST_SIMILARITY or capitals.lower() == _letters(proposal.short)


def _spelt_out(question: str, text: str, index: ChunkIndex) -> Iterator[_Proposal]:
    for word in WORD.finditer(question):
        spelling = word[0].removesuffix("s") if word[0][:-1].isupper() else word[0]
        letters = _letters(spelling)
        if not (1 < len(letters) <= _MOST_LETTERS and letters.isalpha() and term_of(spelling)):
            continue
        is_plain_word = index.has_spelling(letters) or index.has_spelling(letters.capitalize())
        if is_plain_word and not spelling.isupper():
            continue
        pattern = r"\b" + _GAP.join(rf"{letter}[^\W\d_]{{2,}}" for letter in letters)
        phrases = Counter(" ".join(found.split()) for found in re.findall(pattern, text, re.IGNORECASE))
        for phrase, _ in phrases.most_common(3):
            yield _Proposal(Respelling(*word.span(), phrase), spelling.upper(), phrase)


def _abbreviated(question: str, text: str) -> Iterator[_Proposal]:
    abbreviations = sorted(set(_ABBREVIATION.findall(text)) - set(WORD.findall(question)))
    words = [word for word in WORD.finditer(question) if term_of(word[0])]
    initials = "".join(fold_word(word[0])[:1] or " " for word in words)
    for abbreviation in abbreviations:
        letters = _letters(abbreviation)
        # People say "chief executive" for the CEO, too.
        for asked in (letters, letters[:-1]):
            if len(asked) > 1 and (at := initials.find(asked)) >= 0:
                start, end = words[at].start(), words[at + len(asked) - 1].end()
                if re.fullmatch(_GAP.join([r"\w+"] * len(asked)), question[start:end]):
                    yield _Proposal(Respelling(start, end, abbreviation), abbreviation, question[start:end])
                break
