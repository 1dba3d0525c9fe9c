"""Random questions in an ontology's words, each with the chain of relations that answers it."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from chunk_kg.answer.reasoner.clauses import OTHER_ROLE, Clause, Role
from chunk_kg.answer.reasoner.grammar import Relation, choose, expand, foreign_relations
from chunk_kg.ontology import Ontology

TOPIC = "X"
OTHER_NAME = "Y"
ANYONE = f"{TOPIC}: "
"""Opens a question that names nobody, whose one step then leads from every entity."""

MOST_HOPS = 3

_HOP_SHARES = (0.2, 0.36, 0.44)
_FOCUS_SHARE = 0.4
_FEW_CLAUSES, _MANY_CLAUSES = 10, 150
_PLAIN_CLAUSES = 4


class Example(NamedTuple):
    """A step is a type and whether it leads from subject to object. Without steps, no chain answers it."""

    text: str
    steps: tuple[tuple[str, bool], ...]


@dataclass(frozen=True)
class _Hop:
    relation: Relation
    wanted: Role


def _steps(hops: list[_Hop]) -> tuple[tuple[str, bool], ...]:
    steps = tuple((hop.relation.name, hop.wanted == "object") for hop in hops if hop.relation.name)
    return steps if len(steps) == len(hops) else ()


class QuestionWriter:
    """Types with more wordings come up more often, and those in `focus` most of all."""

    def __init__(self, ontology: Ontology, seed: int, focus: Collection[str] = ()) -> None:
        self._random = Random(seed)
        self._relations = [r for r in map(Relation.of, ontology.fact_types) if r.clauses]
        self._foreign = foreign_relations(self._relations)
        self._links = [relation for relation in self._relations if relation.links]
        self._focus = focus

    def write(self) -> Example:
        shares: dict[Callable[[], Example], float] = {self._listing: 12, self._free: 7}
        if self._links:
            shares |= {self._chain: 66, self._joint: 4, self._foreign_chain: 3, self._no_entity: 8}
        text, steps = self._random.choices(list(shares), list(shares.values()))[0]()
        return Example(re.sub(r" (?=[,.;:'])", "", " ".join(text.split())), steps)

    def _chain(self) -> Example:
        hops = self._hops(self._random.choices(range(1, MOST_HOPS + 1), _HOP_SHARES)[0])
        return Example(self._padded(self._ask_chain(hops, TOPIC)), _steps(hops))

    def _foreign_chain(self) -> Example:
        hops = self._hops(self._random.randrange(2))
        foreign = _Hop(self._random.choice(self._foreign), self._role())
        hops.insert(self._random.randint(0, len(hops)), foreign)
        return Example(self._padded(self._ask_chain(hops, TOPIC)), ())

    def _joint(self) -> Example:
        """Two conditions on the answer. Each name is followed on its own, so only X's step counts."""
        hops = self._hops(2)
        names = self._random.sample([TOPIC, OTHER_NAME], 2)
        if self._chance(0.25):
            return Example(self._ask(hops[0], "both {} and {}".format(*names)), _steps(hops[:1]))
        if self._chance(0.5):
            text = self._ask(
                hops[0], names[0], which=f"which {self._describe(hops[1], names[1], article='')}"
            )
        else:
            clauses = [clause for clause in hops[1].relation.links if clause.lead == hops[1].wanted]
            if not clauses:
                return self._chain()
            text = f"{self._ask(hops[0], names[0])} and {self._predicate(self._one(clauses), names[1])}"
        return Example(text, _steps([hops[names.index(TOPIC)]]))

    def _listing(self) -> Example:
        relation = self._pick(self._links if self._links and self._chance(0.3) else self._relations)
        clause = self._one(relation.clauses)
        wanted, which = clause.lead, "which_reporter" if relation.is_report else ""
        if relation.events and self._chance(0.2):
            wanted, text = (
                "subject",
                self._expand("listing").format(events=self._random.choice(relation.events)),
            )
        else:
            predicate = self._predicate(clause, self._expand("anyone"))
            if self._chance(0.85 if wanted == "object" else 0.4):
                predicate = self._predicate(clause.without_preposition(), "")
            if self._chance(0.2):
                text = self._expand("everyone").format(predicate=predicate)
            else:
                text = f"{self._expand(which or f'which_{self._kind(relation, wanted)}')} {predicate}"
        return Example(ANYONE + self._padded(text), _steps([_Hop(relation, wanted)]))

    def _free(self) -> Example:
        text = self._padded(self._expand("free"))
        # Topics and stray words are entities too, so any question may come with a word masked.
        return Example(ANYONE + text if self._chance(0.7) else self._mask_a_word(text), ())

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
        clause = self._one(self._pick(self._relations).clauses if self._chance(0.3) else hop.relation.links)
        if not clause.has_slot:
            names[0] = TOPIC
        if form == "circumstance":
            text = self._expand(form).format(inverted=self._random.choice(clause.inversions(*names)))
        elif form == "event":
            text = self._expand("about_event").format(
                statement=f"{names[0]} {self._predicate(clause, names[1])}"
            )
        elif form == "aside":
            question = self._ask(hop, OTHER_NAME)
            text = f"{question} {self._random.choice(['in', 'at', 'as', 'over', 'for'])} {TOPIC}"
        else:
            phrase = self._describe(hop, TOPIC) if form == "attribute" and self._chance(0.15) else TOPIC
            text = self._expand(f"about_{form}").format(phrase=phrase)
        return Example(self._padded(text), ())

    def _ask_chain(self, hops: list[_Hop], known: str) -> str:
        """Nest the hops in one sentence, or tell the first of them in a sentence of their own."""
        told = self._random.randrange(1, len(hops)) if len(hops) > 1 and self._chance(0.25) else 0
        if not told:
            return self._ask(hops[-1], self._nest(hops[:-1], known))
        question = self._ask_chain(hops[told:], self._expand("it"))
        if self._chance(0.3):
            return self._expand("considering").format(
                phrase=self._nest(hops[:told], known), question=question
            )
        return self._expand("story").format(statement=self._tell(hops[:told], known), question=question)

    def _tell(self, hops: list[_Hop], known: str) -> str:
        if len(hops) > 1 and self._chance(0.5):
            follows = [clause for clause in hops[-1].relation.links if clause.lead != hops[-1].wanted]
            if follows:
                then = self._predicate(self._one(follows), self._expand("someone"))
                return f"{self._tell(hops[:-1], known)} {self._expand('that')} {then}"
        return self._state(hops[-1], self._nest(hops[:-1], known), self._expand("someone"))

    def _nest(self, hops: list[_Hop], known: str) -> str:
        for hop in hops:
            known = self._describe(hop, known)
        return known

    def _state(self, hop: _Hop, known: str, wanted: str) -> str:
        clause = self._clause(hop, known)
        lead, other = (wanted, known) if clause.lead == hop.wanted else (known, wanted)
        return f"{lead} {self._predicate(clause, other)}"

    def _ask(self, hop: _Hop, known: str, which: str | None = None) -> str:
        """ "who sued X", "which firm did X sue", "name the buyer of X"."""
        if which is None and self._chance(0.2):
            return self._expand("request").format(phrase=self._describe(hop, known))
        if which is None and (deed := self._deed(hop, known)):
            return self._expand("doer_question").format(deed=deed)
        if which is None and self._chance(0.025):
            clause, anyone = self._clause(hop, known), self._expand("any")
            lead, other = (anyone, known) if clause.lead == hop.wanted else (known, anyone)
            return self._random.choice(clause.inversions(lead, other))
        which = which or self._expand(f"which_{self._kind(hop.relation, hop.wanted)}")
        clause = self._clause(hop, known)
        if clause.lead == hop.wanted:
            cleft = self._expand("cleft") if self._chance(0.07) else ""
            return f"{which} {cleft} {self._predicate(clause, known)}"
        if self._chance(0.2):
            return f"{known} {self._predicate(clause, which)}"
        if clause.preposition and self._chance(0.25):
            which, clause = f"{clause.preposition} {which}", clause.without_preposition()
        if self._chance(0.12):  # As in "tell me who X sued" and "who was it that X sued".
            opening = (
                f"{self._expand('opening')} {which}"
                if self._chance(0.6)
                else f"{which} {self._expand('cleft')}"
            )
            return f"{opening} {known} {self._predicate(clause, '')}"
        return f"{which} {self._random.choice(clause.inversions(known, ''))} {self._detail()}"

    def _describe(self, hop: _Hop, known: str, article: str = "the") -> str:
        """ "the firm that sued X", "the firm X sued", "X's buyer"."""
        nouns = hop.relation.nouns[hop.wanted]
        if nouns and article and self._chance(0.2):
            noun = choose(nouns, self._random)
            role, _, preposition = noun.rpartition(" ")
            owned = preposition in ("of", "in") and not {"in", "of"} & set(role.split())
            if owned and len(known.split()) <= 3 and self._chance(0.55):
                return f"its {role}" if known == "it" else f"{known}'s {role}"
            return f"{self._random.choice(['the', 'the', 'the', 'a'])} {noun} {known}"
        if article and (deed := self._deed(hop, known)):
            return f"the {self._expand('doer').format(deed=deed)}"
        if article:
            article = self._random.choice([article] * 20 + ["a", "a", "any", "whichever"])
        head = f"{article} {self._expand(self._kind(hop.relation, hop.wanted))}"
        clause, that = self._clause(hop, known), self._expand("that")
        if clause.lead == hop.wanted:
            if self._chance(0.6 if clause.is_copular else 0.08):
                return f"{head} {clause.participle(known)}"
            start = "whoever" if article and self._chance(0.07) else f"{head} {that}"
            return f"{start} {self._predicate(clause, known)}"
        if clause.preposition and self._chance(0.3):
            that, clause = f"{clause.preposition} which", clause.without_preposition()
        elif self._chance(0.35):
            that = ""
        return f"{head} {that} {known} {self._predicate(clause, '')}"

    def _deed(self, hop: _Hop, known: str) -> str | None:
        """Now and then, "the takeover of X", for a hop to whoever did it."""
        is_apt = hop.relation.deeds and hop.wanted == "subject" and self._chance(0.08)
        return f"the {choose(hop.relation.deeds, self._random)} {known}" if is_apt else None

    def _clause(self, hop: _Hop, known: str) -> Clause:
        """As people do, prefer the plainest wordings, and avoid burying a long phrase inside a passive."""
        links = hop.relation.links[: _PLAIN_CLAUSES if self._chance(0.2) else None]
        first = self._one(links)
        return self._one(links) if first.is_copular and first.lead != hop.wanted and known != TOPIC else first

    def _one(self, clauses: list[Clause]) -> Clause:
        return self._random.choices(clauses, [clause.weight for clause in clauses])[0]

    def _predicate(self, clause: Clause, other: str) -> str:
        adverb = self._expand("adverb") if self._chance(0.05) else ""
        return f"{adverb} {self._random.choice(clause.predicates(other))} {self._detail()}"

    def _detail(self) -> str:
        return self._expand("detail") if self._chance(0.05) else ""

    def _padded(self, question: str) -> str:
        return self._expand("padded").format(question=question) if self._chance(0.08) else question

    def _hops(self, count: int) -> list[_Hop]:
        return [_Hop(self._pick(self._links), self._role()) for _ in range(count)]

    def _pick(self, relations: list[Relation]) -> Relation:
        focused = [relation for relation in relations if relation.name in self._focus]
        if focused and self._chance(_FOCUS_SHARE):
            return self._random.choice(focused)
        weights = [
            (len(relation.links) if relations is self._links else 0) or _FEW_CLAUSES for relation in relations
        ]
        weights = [min(weight, _MANY_CLAUSES) ** 0.8 for weight in weights]
        return self._random.choices(relations, weights)[0]

    def _role(self) -> Role:
        return self._random.choice(list(OTHER_ROLE))

    def _kind(self, relation: Relation, role: Role) -> str:
        kinds = relation.kinds[role]
        return kinds[0] if self._chance(0.85) else self._random.choice(kinds)

    def _expand(self, rule: str) -> str:
        return expand(rule, self._random)

    def _chance(self, p: float) -> bool:
        return self._random.random() < p
