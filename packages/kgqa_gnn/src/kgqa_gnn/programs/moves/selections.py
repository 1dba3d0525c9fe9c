"""Comparisons and extremes: the members of a set that a measure picks."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from kgqa_gnn.programs.bits import after, end_of, first_of, holds, is_subset, last_of
from kgqa_gnn.programs.moves.links import FAIR_MATCH, GUESS_COST, MOST_LINKS, STEP_COST, Links, crossing_cost
from kgqa_gnn.programs.program import Link, Measure, Part
from kgqa_gnn.programs.reading.cues import Cue
from kgqa_gnn.programs.reading.quantities import CURRENCIES
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.reading.words import text_at

_MOST_MEASURES = 6
_KNOWN_WORD = 0.85
_MONEY = re.compile(r"price|cost|fee|salary|pay|wage|fare|rent|budget|revenue|value|worth|amount|usd|eur|gbp")
_TOTALS: tuple[Literal["sum", "mean"], ...] = ("sum", "mean")


class Selections:
    """Proposes a part for each cue such as "largest" and each measure that it may mean."""

    def __init__(self, question: ReadQuestion, links: Links) -> None:
        self._question, self._links = question, links
        self._kb, self._alignment = question.lexicon.kb, question.alignment
        self._cues = question.cues_for("compare", "extreme")
        self._known: dict[tuple[int, Cue], list[Measure]] = {}

    def after(self, part: Part) -> Iterator[Part]:
        """Extremes, and comparisons with a stated number."""
        for cue in self._cues:
            if cue.operator == "extreme" or cue.quantities:
                yield from self._selections((part,), cue)

    def between(self, part: Part, standard: Part) -> Iterator[Part]:
        """Comparisons with other entities: "longer than the Nile"."""
        for cue in self._cues:
            is_open = cue.operator == "compare" and not cue.quantities
            if is_open and first_of(standard.words) >= end_of(cue.words) and len(standard.nodes):
                yield from self._selections((part, standard), cue)

    def _selections(self, inputs: tuple[Part, ...], cue: Cue) -> Iterator[Part]:
        part, words = inputs[0], inputs[0].words | inputs[-1].words
        for measure in self._usable_measures(part, cue, words):
            if not is_subset(self._modified_noun(cue), part.head | measure.words):
                continue
            if not is_subset(self._owner(cue, measure), part.head):
                continue
            new = (cue.words | measure.words) & ~words
            score = part.score + self._question.weight_of(cue.words & ~words) + measure.gain - STEP_COST
            score += sum(standard.score for standard in inputs[1:]) - crossing_cost(new, part.words)
            yield Part(
                "compare" if cue.operator == "compare" else "extreme",
                inputs=inputs,
                words=words | new,
                head=part.head,
                score=score,
                kinds=part.kinds,
                sort=part.sort,
                guesses=part.guesses,
                cue=cue,
                measure=measure,
            )

    def _usable_measures(self, part: Part, cue: Cue, taken: int) -> list[Measure]:
        is_extreme = cue.operator == "extreme"
        hop = part.link if part.operation == "hop" and is_extreme else None
        # "The highest point" may name a relation and ask for an extreme at once.
        reusable = hop.words if hop and len(part.nodes) > 1 else 0
        if cue.words & part.words & ~reusable or (part.operation == "entity" and is_extreme):
            return []
        if part.sort == "thing":
            measures = self._measures(part.kinds, cue)
            free = (measure for measure in measures if not measure.words & taken & ~cue.words)
            return list(islice(free, _MOST_MEASURES))
        if hop and cue.sign(part.sort, self._kb.relation_names[hop.step // 2]):
            return [Measure("own")]
        return []

    def _owner(self, cue: Cue, measure: Measure) -> int:
        """The noun that "with" ties a selection to, as in "borders the state with the most lakes"."""
        words, opener = self._question.words, first_of(cue.words | measure.words) - 1
        if text_at(words, opener) in ("the", "a", "an"):
            opener -= 1
        noun = opener - 1
        if noun < 0 or words[opener].text not in ("with", "whose") or words[noun].role != "noun":
            return 0
        if holds(self._question.mentioned, noun) or (noun > 0 and words[noun - 1].role == "name"):
            return 0
        return 1 << noun if self._alignment.clear_noun(1 << noun) else 0

    def _modified_noun(self, cue: Cue) -> int:
        """The word after a superlative, which must be what it picks from or what it measures."""
        at, words = end_of(cue.words), self._question.words
        if cue.operator != "extreme" or at >= len(words) or words[at].role not in ("noun", "verb"):
            return 0
        if words[at].text.endswith(("ing", "ed")):  # "best-selling"
            is_modified = words[last_of(cue.words)].text in ("best", "most", "highest", "top")
        else:
            ends_phrase = at + 1 == len(words) or words[at + 1].role != "noun"
            is_modified = words[at].role == "noun" and ends_phrase and not holds(self._question.mentioned, at)
        return 1 << at if is_modified and self._alignment.best_fits[at] >= _KNOWN_WORD else 0

    def _measures(self, kinds: int, cue: Cue) -> list[Measure]:
        """All that a cue may measure of these kinds, best first."""
        if (kinds, cue) not in self._known:
            found = list(self._values(kinds, cue))
            for via in self._links.leaving(kinds):
                if via.sort == "thing" and not via.words & cue.words:
                    found += self._counts(via, kinds, cue)
                    found += self._totals(via, cue)
            self._known[kinds, cue] = sorted(found, key=lambda measure: -measure.gain)
        return self._known[kinds, cue]

    def _values(self, kinds: int, cue: Cue) -> Iterator[Measure]:
        is_money = any(quantity.unit in CURRENCIES for quantity in cue.quantities)
        for link in self._links.leaving(kinds):
            name = self._kb.relation_names[link.step // 2]
            if cue.sign(link.sort, name) and all(quantity.suits(name) for quantity in cue.quantities):
                # The cue's own adjective counts for less than a word that names the relation.
                gain = link.gain / 2 if link.words & cue.words else link.gain
                if is_money and _MONEY.search(name):
                    gain += 2 * GUESS_COST
                yield Measure("value", link, None, link.words, gain)

    def _counts(self, via: Link, kinds: int, cue: Cue) -> Iterator[Measure]:
        if not (cue.may_count and cue.sign("number", "")):
            return
        if last_of(via.words) >= first_of(cue.words):
            yield Measure("count", None, via, via.words, via.gain)
        if not via.noun:
            yield from islice(self._counts_beyond(via, kinds, cue), 2)

    def _counts_beyond(self, via: Link, kinds: int, cue: Cue) -> Iterator[Measure]:
        """Counts of what lies two hops away and no nearer: a customer's products, by way of orders."""
        near = self._kb.steps_from(kinds).values()
        for link in islice(self._links.leaving(via.kinds), MOST_LINKS):
            noun = link.noun
            if not noun or noun.strength < FAIR_MATCH or link.words & (via.words | cue.words):
                continue
            if noun.words & after(cue.words, 2) and not any(ends & link.kinds for ends in near):
                yield Measure("count", link, via, link.words | via.words, link.gain + via.gain - STEP_COST)

    def _totals(self, via: Link, cue: Cue) -> Iterator[Measure]:
        """The sum or mean of the neighbours' values: "the team with the highest average age"."""
        for how in _TOTALS:
            for total in self._question.cues_for(how):
                for value in islice(self._values(via.kinds, cue), 2):
                    link = value.link
                    if link and link.sort == "number" and not link.words & (via.words | total.words):
                        gain = value.gain + via.gain + 1 - STEP_COST
                        yield Measure(how, link, via, link.words | via.words | total.words, gain)
