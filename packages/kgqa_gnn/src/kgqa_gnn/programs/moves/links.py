"""The steps that may leave some kinds of entity, each with the words that may stand for it."""

from collections.abc import Iterator
from itertools import product

from kgqa_gnn.programs.bits import span_of
from kgqa_gnn.programs.program import Link
from kgqa_gnn.programs.reading.matches import Anchor, Noun, words_of
from kgqa_gnn.programs.reading.question import ReadQuestion

# A part scores the worth of the words that it accounts for, less these costs.
START_COST = 0.1
STEP_COST = 0.25
GUESS_COST = 0.2
_CROSSING_COST = 0.3

MOST_GUESSES = 2
MOST_LINKS = 24
FAIR_MATCH = 0.4

_GIST_WEIGHT = 0.3
_MOST_STEPS = 60
_FILTERING_NOUN = 0.35


def crossing_cost(new: int, earlier: int) -> float:
    """Phrases nest, so new words seldom stand amid those that a part has already."""
    return _CROSSING_COST if new & span_of(earlier) & ~earlier else 0.0


def ends_of(noun: Noun | None, targets: int) -> int:
    """The kinds that a step leads to. A noun that fits well enough narrows them."""
    return noun.kinds if noun and noun.strength >= _FILTERING_NOUN else targets


class Links:
    """Finds and prices the links of one question."""

    def __init__(self, question: ReadQuestion) -> None:
        self._question, self._kb, self._alignment = question, question.lexicon.kb, question.alignment
        self._known: dict[int, list[Link]] = {}

    def leaving(self, kinds: int) -> list[Link]:
        """Every way to leave entities of these kinds, best first."""
        if kinds not in self._known:
            self._known[kinds] = sorted(self._find(kinds), key=lambda link: -link.gain)
        return self._known[kinds]

    def head(self, link: Link) -> int:
        """The words that name what a link leads to. "Capital" does not name the state that has one."""
        head = words_of(link.noun)
        if link.anchor and (link.sort != "thing" or self._question.leads_to_agent(link.step, link.anchor)):
            head |= link.anchor.words
        return head

    def worth(self, match: Anchor | Noun) -> float:
        return self._question.weight_of(match.words) * match.strength

    def gain(self, anchor: Anchor | None, noun: Noun | None) -> float:
        if anchor is None:
            return (self.worth(noun) if noun else 0) - GUESS_COST
        if noun is None:
            return self.worth(anchor)
        if anchor.words & noun.words:  # One word counts once, with a little more for fitting twice.
            return max(self.worth(anchor), self.worth(noun)) + 0.1 * min(anchor.strength, noun.strength)
        return self.worth(anchor) + self.worth(noun)

    def _find(self, kinds: int) -> Iterator[Link]:
        targets_of = self._kb.steps_from(kinds)
        steps = sorted(targets_of, key=self._promise, reverse=True)[:_MOST_STEPS]
        is_everything = kinds == self._kb.all_kinds
        best_degrees = {} if is_everything else self._best_degrees(steps)
        for step in steps:
            leaves_a_value = step % 2 and self._kb.sorts[step // 2] != "thing"
            if leaves_a_value and not is_everything:
                continue
            anchors = self._anchors(step, targets_of[step])
            kept = [anchor for anchor in anchors if anchor.strength >= best_degrees.get(anchor.words, 0)]
            yield from self._along(step, targets_of[step], kept)

    def _promise(self, step: int) -> float:
        return self._alignment.name_fit(step // 2) + self._question.gist[step // 2]

    def _best_degrees(self, steps: list[int]) -> dict[int, float]:
        """Each adjective's best fit, since "largest" means the one measure that suits it best."""
        best: dict[int, float] = {}
        for step in steps:
            for anchor in self._alignment.anchors(step // 2):
                if anchor.source == "degree" and not step % 2:
                    best[anchor.words] = max(best.get(anchor.words, 0), anchor.strength)
        return best

    def _anchors(self, step: int, targets: int) -> Iterator[Anchor]:
        """A word for one kind of entity seldom stands for a step to another."""
        nouns = self._alignment.nouns(targets)
        for anchor in self._alignment.anchors(step // 2):
            as_noun = self._alignment.clear_noun(anchor.words)
            names_the_value = anchor.source == "same" and self._kb.sort_after(step) != "thing"
            names_the_target = any(noun.words == anchor.words and noun.strength >= 0.5 for noun in nouns)
            if as_noun is None or names_the_value or names_the_target:
                yield anchor
            elif anchor.source == "same":
                yield anchor.scaled(0.7)
            elif anchor.source == "part" or as_noun.strength < 1:
                yield anchor.scaled(0.5)

    def _along(self, step: int, targets: int, anchors: list[Anchor]) -> Iterator[Link]:
        sort = self._kb.sort_after(step)
        nouns = self._alignment.nouns(targets) if sort == "thing" else []
        options: list[Anchor | None] = [*anchors, None]
        if step // 2 in self._kb.vocabulary.class_relations:  # It leads everywhere, so it must be asked for.
            options = [anchor for anchor in anchors if anchor.source in ("same", "synonym") and not step % 2]
        gist = _GIST_WEIGHT * self._question.gist[step // 2]
        for anchor, noun in product(options, (*nouns, None)):
            if anchor and anchor.is_likeness and anchor.words & words_of(noun):
                continue
            words, gain = words_of(anchor, noun), self.gain(anchor, noun) + gist
            yield Link(step, anchor, noun, ends_of(noun, targets), sort, words, gain)
