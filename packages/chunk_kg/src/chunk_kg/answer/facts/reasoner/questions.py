"""Random questions in an ontology's words, each with the chain of relations that answers it."""

import re
from collections.abc import Callable, Collection
from random import Random
from typing import NamedTuple

from chunk_kg.answer.facts.reasoner.clauses import OTHER_ROLE, Role
from chunk_kg.answer.facts.reasoner.grammar import ANYONE, OTHER_NAME, TOPIC, Relation, foreign_relations
from chunk_kg.answer.facts.reasoner.phrasing import Hop, Phrasing
from chunk_kg.ontology import Ontology

_MOST_HOPS = 3
_HOP_SHARES = (0.2, 0.36, 0.44)
_FOCUS_SHARE = 0.4
_FEW_CLAUSES, _MANY_CLAUSES = 10, 150


class Example(NamedTuple):
    """A step is a type and whether it leads from subject to object. Without steps, no chain answers it."""

    text: str
    steps: tuple[tuple[str, bool], ...]


def _steps(hops: list[Hop]) -> tuple[tuple[str, bool], ...]:
    steps = tuple((hop.relation.name, hop.wanted == "object") for hop in hops if hop.relation.name)
    return steps if len(steps) == len(hops) else ()


class QuestionWriter:
    """Types with more wordings come up more often, and those in `focus` most of all."""

    def __init__(self, ontology: Ontology, seed: int, focus: Collection[str] = ()) -> None:
        self._random = Random(seed)
        self._say = Phrasing(self._random)
        self._relations = list(map(Relation.of, ontology.fact_types))
        self._foreign = foreign_relations(self._relations)
        self._links = [relation for relation in self._relations if relation.links]
        self._focus = focus

    def write(self) -> Example:
        shares: dict[Callable[[], Example], float] = {self._listing: 12, self._free: 7}
        if self._links:
            shares |= {self._chain: 66, self._joint: 4, self._foreign_chain: 3, self._no_entity: 8}
        text, steps = self._random.choices(list(shares), list(shares.values()))[0]()
        text = re.sub(r" (?=[,.;:'])", "", " ".join(text.split()))
        return Example(re.sub(r"\b(it|them)'s", "its", text), steps)

    def _chain(self) -> Example:
        hops = self._hops(self._random.choices(range(1, _MOST_HOPS + 1), _HOP_SHARES)[0])
        return Example(self._say.padded(self._say.ask_chain(hops, TOPIC)), _steps(hops))

    def _foreign_chain(self) -> Example:
        hops = self._hops(self._random.randrange(2))
        foreign = Hop(self._random.choice(self._foreign), self._role())
        hops.insert(self._random.randint(0, len(hops)), foreign)
        return Example(self._say.padded(self._say.ask_chain(hops, TOPIC)), ())

    def _joint(self) -> Example:
        """Two conditions on the answer. Each name is followed on its own, so only X's step counts."""
        hops = self._hops(2)
        names = self._random.sample([TOPIC, OTHER_NAME], 2)
        if self._say.chance(0.25):
            return Example(self._say.ask(hops[0], "both {} and {}".format(*names)), _steps(hops[:1]))
        if self._say.chance(0.5):
            text = self._say.ask(
                hops[0], names[0], which=f"which {self._say.describe(hops[1], names[1], article='')}"
            )
        else:
            clauses = [clause for clause in hops[1].relation.links if clause.lead == hops[1].wanted]
            if not clauses:
                return self._chain()
            question = self._say.ask(hops[0], names[0])
            text = f"{question} and {self._say.predicate(self._say.pick_clause(clauses), names[1])}"
        return Example(text, _steps([hops[names.index(TOPIC)]]))

    def _listing(self) -> Example:
        relation = self._pick(self._links if self._links and self._say.chance(0.3) else self._relations)
        clause = self._say.pick_clause(relation.clauses)
        wanted, which = clause.lead, "which_reporter" if relation.is_report else ""
        if relation.events and self._say.chance(0.2):
            wanted = "subject"
            text = self._say.expand("listing").format(events=self._random.choice(relation.events))
        else:
            predicate = self._say.predicate(clause, self._say.expand("anyone"))
            if self._say.chance(0.85 if wanted == "object" else 0.4):
                predicate = self._say.predicate(clause.without_preposition(), "")
            if self._say.chance(0.2):
                text = self._say.expand("everyone").format(predicate=predicate)
            else:
                text = f"{self._say.expand(which or f'which_{self._say.kind(relation, wanted)}')} {predicate}"
        return Example(ANYONE + self._say.padded(text), _steps([Hop(relation, wanted)]))

    def _free(self) -> Example:
        text = self._say.padded(self._say.expand("free"))
        # Topics and stray words are entities too, so any question may come with a word masked.
        return Example(ANYONE + text if self._say.chance(0.7) else self._mask_a_word(text), ())

    def _mask_a_word(self, text: str) -> str:
        words = text.split()
        words[self._random.randrange(len(words) // 2, len(words))] = TOPIC
        return " ".join(words)

    def _no_entity(self) -> Example:
        """A question about X whose answer is a date, an amount, a reason, a yes or a description."""
        form = self._random.choices(
            ["circumstance", "event", "entity", "attribute", "aside"], [30, 6, 6, 50, 8]
        )[0]
        (hop,) = self._hops(1)
        names = self._random.sample([TOPIC, OTHER_NAME], 2)
        clause = self._say.pick_clause(
            self._pick(self._relations).clauses if self._say.chance(0.3) else hop.relation.links
        )
        if not clause.has_slot:
            names[0] = TOPIC
        if form == "circumstance":
            text = self._say.expand(form).format(inverted=self._random.choice(clause.inversions(*names)))
        elif form == "event":
            text = self._say.expand("about_event").format(
                statement=f"{names[0]} {self._say.predicate(clause, names[1])}"
            )
        elif form == "aside":
            question = self._say.ask(hop, OTHER_NAME)
            text = f"{question} {self._random.choice(['in', 'at', 'as', 'over', 'for'])} {TOPIC}"
        else:
            phrase = (
                self._say.describe(hop, TOPIC) if form == "attribute" and self._say.chance(0.15) else TOPIC
            )
            text = self._say.expand(f"about_{form}").format(phrase=phrase)
        return Example(self._say.padded(text), ())

    def _hops(self, count: int) -> list[Hop]:
        return [Hop(self._pick(self._links), self._role()) for _ in range(count)]

    def _pick(self, relations: list[Relation]) -> Relation:
        focused = [relation for relation in relations if relation.name in self._focus]
        if focused and self._say.chance(_FOCUS_SHARE):
            return self._random.choice(focused)
        weights = [
            (len(relation.links) if relations is self._links else 0) or _FEW_CLAUSES for relation in relations
        ]
        weights = [min(weight, _MANY_CLAUSES) ** 0.8 for weight in weights]
        return self._random.choices(relations, weights)[0]

    def _role(self) -> Role:
        return self._random.choice(list(OTHER_ROLE))
