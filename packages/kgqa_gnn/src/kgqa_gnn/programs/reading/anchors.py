"""The words of a question that may stand for each relation."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kgqa_gnn.data.arrays import Floats
from kgqa_gnn.programs.bits import as_bits, first_of, is_subset, positions_of, union
from kgqa_gnn.programs.reading.english import DEGREES, root
from kgqa_gnn.programs.reading.matches import CONTRAST, SYNONYM, WEAKEST, Anchor, strength_of
from kgqa_gnn.programs.reading.word_fits import WordFits
from kgqa_gnn.programs.reading.wordings import Usage
from kgqa_gnn.programs.schema.values import ORDERED

_MOST_ANCHORS = 5
_PART_OF_NAME = 0.75
_LEAST_NEAR_COSINE = 0.55
_UNSPECIFIC = ("date", "year", "name", "id", "value", "amount", "item")


class AnchorFinder:
    """Matches by a relation's name, by its known synonyms, by adjectives, and by nearness to a synonym.

    Attributes:
        usages: Each word and each pair of words that the ranker's training used for some relation.
        familiar: The single words among those.
    """

    def __init__(self, fits: WordFits) -> None:
        self._fits, self._lexicon = fits, fits.lexicon
        self.usages = list(self._find_usages())
        self.familiar = union(words for words, _ in self.usages if words.bit_count() == 1)

    def find(self, relation: int) -> list[Anchor]:
        """The best anchor for each set of words, best first."""
        synonyms = list(self._by_synonym(relation))
        found = (
            *self._by_name(relation),
            *synonyms,
            *self._by_degree(relation),
            *self._by_nearness(relation),
        )
        best: dict[int, Anchor] = {}
        for anchor in found:
            words = anchor.words
            is_better = words not in best or anchor.strength > best[words].strength
            if (
                is_better
                and is_subset(words, self._fits.free)
                and self._fits.is_enough(words, anchor.strength)
            ):
                best[words] = anchor
        for synonym in synonyms:  # A likeness may be stronger, but only a synonym tells the direction.
            likeness = best.get(synonym.words)
            if likeness and likeness.source in ("alike", "near"):
                best[synonym.words] = synonym._replace(strength=likeness.strength)
        ranked = sorted(best.values(), key=lambda anchor: -anchor.strength * anchor.words.bit_count())
        return ranked[:_MOST_ANCHORS]

    def _find_usages(self) -> Iterator[tuple[int, Usage]]:
        roots, wordings = self._fits.roots, self._lexicon.wordings
        for at, following in pairwise([*positions_of(self._fits.free), -1]):
            for usage in wordings.usages((roots[at],)):
                yield 1 << at, usage
            if 0 < following - at <= 2:
                for usage in wordings.usages((roots[at], roots[following])):
                    yield as_bits((at, following)), usage

    def _by_name(self, relation: int) -> Iterator[Anchor]:
        lexicon = self._lexicon
        name = lexicon.relation_words[relation]
        fits = self._fits.with_words[[lexicon.places[word] for word in name]]  # [its words, the question's]
        with_a_word = fits.max(axis=0)
        share = 1 if len(name) == 1 else _PART_OF_NAME
        strengths = np.maximum(with_a_word * share, self._fits.with_relations[relation])
        for at in np.flatnonzero(strengths >= WEAKEST).tolist():
            strength = float(strengths[at])
            if with_a_word[at] == 1:
                yield from self._literal(relation, fits, at, strength)
            elif self._means_something_else(at, relation):
                yield Anchor(1 << at, strength * CONTRAST, "contrast")
            else:
                yield Anchor(1 << at, strength, "alike")

    def _literal(self, relation: int, fits: Floats, at: int, strength: float) -> Iterator[Anchor]:
        """For a word of the relation's own name."""
        lexicon, name = self._lexicon, self._lexicon.relation_words[relation]
        if len(name) == 2 and name[1] in _UNSPECIFIC and fits[0, at] == 1:  # "released", `release year`
            strength = max(strength, SYNONYM)
        # In `plays position` the head plays, and the tail is the position.
        converse = fits[-1, at] == 1 and lexicon.names_tail[relation] and not lexicon.tail_is_agent[relation]
        yield Anchor(1 << at, strength, "same" if len(name) == 1 else "part", bool(converse))

        chosen = {at}  # With the nearest words that match the rest of the name: "year ... released".
        for row in fits[fits[:, at] < 1]:
            if options := [place for place in np.flatnonzero(row == 1).tolist() if place not in chosen]:
                chosen.add(min(options, key=lambda place: abs(place - at)))
        if len(chosen) == len(name) > 1:
            yield Anchor(as_bits(chosen), 1.0, "same")
        elif len(chosen) > 1:
            yield Anchor(as_bits(chosen), 0.9, "part")

    def _means_something_else(self, at: int, relation: int) -> bool:
        """Whether the KB or the ranker's training knows a word as another relation."""
        own = self._lexicon.groups_of(relation)
        others = {usage.group for words, usage in self.usages if words == 1 << at}
        return self._fits.in_schema[at] or bool(own and others and not own & others)

    def _by_synonym(self, relation: int) -> Iterator[Anchor]:
        said = {word.text for word in self._fits.words}
        for own, trust in self._lexicon.synonyms[relation]:
            for words, usage in self.usages:
                if usage.group != own.group:
                    continue
                strength = SYNONYM * trust
                if usage.particle and usage.particle not in said:
                    strength *= 0.75
                if words.bit_count() == 1 and self._fits.in_schema[first_of(words)]:
                    strength *= 0.8
                yield Anchor(words, strength, "synonym", usage.of_tail != own.of_tail)

    def _by_nearness(self, relation: int) -> Iterator[Anchor]:
        """A word that nothing else explains may still lie close to a known synonym: "crowd", "spectators"."""
        strange = [
            at for at in positions_of(self._fits.free & ~self.familiar) if not self._fits.in_schema[at]
        ]
        if not strange:
            return
        converses, vectors = self._lexicon.single_synonyms(relation)
        for at in strange:
            cosines = vectors @ self._fits.vectors[at]
            if cosines.max(initial=0) >= _LEAST_NEAR_COSINE:
                strength = 0.8 * float(strength_of(cosines).max())
                yield Anchor(1 << at, strength, "near", converses[cosines.argmax()])

    def _by_degree(self, relation: int) -> Iterator[Anchor]:
        """Adjectives such as "cheap", for `price`. An adjective's first dimensions suit it best."""
        lexicon = self._lexicon
        sort = lexicon.kb.sorts[relation]
        if sort not in ORDERED:
            return
        roots, groups = set(map(root, lexicon.relation_words[relation])), lexicon.groups_of(relation)
        for at in positions_of(self._fits.free):
            degree = DEGREES.get(self._fits.base(at))
            if degree is None:
                continue
            if sort == "date" and degree.time_sign:
                yield Anchor(1 << at, 0.5, "degree")
            for rank, dimension in enumerate(map(root, degree.dimensions)):
                if dimension in roots:
                    yield Anchor(1 << at, 0.95 - 0.02 * rank, "degree")
                elif groups & {usage.group for usage in lexicon.wordings.usages((dimension,))}:
                    yield Anchor(1 << at, 0.78 - 0.02 * rank, "degree")
