"""How well each word of a question fits each relation and each kind of entity."""

from functools import cached_property

import numpy as np

from kgqa_gnn.programs.bits import as_bits, positions_of
from kgqa_gnn.programs.reading.anchors import AnchorFinder
from kgqa_gnn.programs.reading.english import DEGREES
from kgqa_gnn.programs.reading.matches import CLEAR, SYNONYM, Anchor, Noun
from kgqa_gnn.programs.reading.nouns import find_kind_fits
from kgqa_gnn.programs.reading.word_fits import WordFits

_KINDS_MARGIN = 0.12
_BEST_KINDS_MARGIN = 0.04


class Alignment:
    """A question's anchors and nouns, found as the search asks for them."""

    def __init__(self, fits: WordFits) -> None:
        self._fits, self._finder = fits, AnchorFinder(fits)
        self._kind_fits = list(find_kind_fits(fits))
        self._anchors: dict[int, list[Anchor]] = {}
        self._nouns: dict[int, list[Noun]] = {}
        self.familiar = self._finder.familiar

    def anchors(self, relation: int) -> list[Anchor]:
        """The words that may stand for a relation, best first."""
        if relation not in self._anchors:
            self._anchors[relation] = self._finder.find(relation)
        return self._anchors[relation]

    def name_fit(self, relation: int) -> float:
        """How well any word fits a relation's name, which is quicker to tell than its anchors."""
        return float(self._fits.with_relations[relation].max(initial=0))

    def nouns(self, kinds: int) -> list[Noun]:
        """The words that may stand for some of these kinds, each with those that it fits best."""
        if kinds not in self._nouns:
            places, found = np.array(list(positions_of(kinds)), dtype=np.int64), []
            for words, strengths, declared in self._kind_fits:
                best = float(strengths[places].max(initial=0))
                if self._fits.is_enough(words, best):
                    kept = places[strengths[places] >= best - _KINDS_MARGIN]
                    found.append(Noun(words, best, as_bits(kept.tolist()), declared))
            self._nouns[kinds] = found
        return self._nouns[kinds]

    def clear_noun(self, words: int) -> Noun | None:
        """The kinds that these words clearly stand for, if any."""
        nouns = self.nouns(self._fits.lexicon.kb.all_kinds)
        clear = (noun for noun in nouns if noun.words == words and noun.strength >= CLEAR)
        return max(clear, key=lambda noun: noun.strength, default=None)

    def best_kinds(self, noun: Noun) -> Noun:
        """A noun with only the kinds that fit it best of all, where no class vouches for the others."""
        if noun.declared:
            return noun
        strengths = next(
            fit.strengths for fit in self._kind_fits if fit.words == noun.words and not fit.declared
        )
        least = noun.strength - _BEST_KINDS_MARGIN
        return noun._replace(
            kinds=as_bits(kind for kind in positions_of(noun.kinds) if strengths[kind] >= least)
        )

    @cached_property
    def best_fits(self) -> list[float]:
        """For each word, how well it fits anything in the KB's schema."""
        fits = self._fits
        best: list[float] = np.vstack([fits.with_words, fits.with_relations]).max(axis=0, initial=0).tolist()
        groups = {usage.group for synonyms in fits.lexicon.synonyms for usage, _ in synonyms}
        matches = [(words, SYNONYM) for words, usage in self._finder.usages if usage.group in groups]
        matches += [(words, float(strengths.max())) for words, strengths, _ in self._kind_fits]
        matches += [(1 << at, SYNONYM) for at in positions_of(fits.free) if fits.base(at) in DEGREES]
        for words, strength in matches:
            for at in positions_of(words):
                best[at] = max(best[at], strength)
        return best
