"""The words of a question that may stand for each kind of entity."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kgqa_gnn.data.arrays import Floats
from kgqa_gnn.programs.bits import positions_of, run_of
from kgqa_gnn.programs.reading import english
from kgqa_gnn.programs.reading.english import root, singular
from kgqa_gnn.programs.reading.matches import CLEAR, CONTRAST, SYNONYM, WEAKEST, strength_of
from kgqa_gnn.programs.reading.word_fits import WordFits

_MOST_OF_LIKENESS = 0.5  # A likeness to a kind's members can choose among kinds, but never vouch for one.
_PEOPLE = ("people", "person", "persons", "individuals")


class KindFits(NamedTuple):
    """A run of words, its strength for every kind, and whether that comes from the names of classes."""

    words: int
    strengths: Floats
    declared: bool


def find_kind_fits(fits: WordFits) -> Iterator[KindFits]:
    sketches = fits.lexicon.sketches
    exact = _class_names(fits)
    for run, strengths in exact.items():
        yield KindFits(run, strengths, True)
    for at in positions_of(fits.free):
        word = fits.words[at]
        if 1 << at in exact or word.role == "cue":
            continue
        is_noun = word.role in ("noun", "name") or word.is_plural or word.text in english.LIGHT_WORDS
        trust = (
            1.0 if is_noun else 0.7 * sketches.has_codes
        )  # A verb may stand for its records: "lent", loans.
        declared = trust * _with_classes(fits, at)
        induced = trust * _with_sketches(fits, at) * sketches.has_names
        if fits.in_schema[at]:  # Then a likeness to another word is chance.
            declared[declared < CLEAR * trust] *= CONTRAST
        yield KindFits(1 << at, declared, True)
        yield KindFits(1 << at, induced * (induced > declared), False)


def _class_names(fits: WordFits) -> dict[int, Floats]:
    """The runs of words that spell a class's name."""
    lexicon, said = fits.lexicon, [singular(word.text) for word in fits.words]
    found: dict[int, Floats] = {}
    for name, kinds in zip(lexicon.class_words, lexicon.class_kinds, strict=True):
        wanted = list(map(singular, name))
        for at in positions_of(fits.free | fits.named):
            if said[at : at + len(name)] == wanted:
                strengths = found.setdefault(run_of(at, at + len(name)), np.zeros(lexicon.kb.kinds.total))
                strengths[list(positions_of(kinds))] = 1
    return found


def _with_classes(fits: WordFits, at: int) -> Floats:
    lexicon = fits.lexicon
    strengths = np.zeros(lexicon.kb.kinds.total)
    synonyms = lexicon.wordings.noun_synonyms.get(fits.roots[at], set())
    likenesses = strength_of(lexicon.class_vectors @ fits.vectors[at]).tolist()
    for name, kinds, strength in zip(lexicon.class_words, lexicon.class_kinds, likenesses, strict=True):
        last = root(name[-1])
        if last == fits.roots[at] or last in synonyms:
            strength = max(strength, SYNONYM)
        elif synonyms and last in lexicon.wordings.noun_synonyms:
            strength *= CONTRAST
        if strength >= WEAKEST:
            held = list(positions_of(kinds))
            strengths[held] = np.maximum(strengths[held], strength)
    return strengths


def _with_sketches(fits: WordFits, at: int) -> Floats:
    kb, sketches, word = fits.lexicon.kb, fits.lexicon.sketches, fits.words[at]
    if word.text in _PEOPLE:
        return np.array([0.8 * (sketches.is_person(1 << kind) > 0.4) for kind in range(kb.kinds.total)])
    own = {fits.roots[at]}
    own |= {root(short) for _, short in fits.lexicon.short_words if english.abbreviates(short, word.text)}
    synonyms = fits.lexicon.wordings.noun_synonyms.get(fits.roots[at], set())
    strengths: Floats = np.array([_by_nouns(nouns, own, synonyms) for nouns in sketches.nouns])
    if word.role == "noun" and not fits.in_schema[at]:
        likeness = np.clip((sketches.vectors @ fits.vectors[at] - 0.2) / 0.6, WEAKEST, _MOST_OF_LIKENESS)
        strengths = np.maximum(strengths, likeness)
    if kb.vocabulary.has_rdf_classes:
        strengths[: kb.kinds.first_induced] = 0
    return strengths


def _by_nouns(nouns: dict[str, float], own: set[str], synonyms: set[str]) -> float:
    """A word's strength for a kind that these nouns may stand for. A synonym counts only for a sure one."""
    direct = [nouns.get(word, 0.0) for word in own]
    indirect = [SYNONYM * nouns[word] for word in synonyms if nouns.get(word, 0) >= CLEAR]
    return max(direct + indirect)
