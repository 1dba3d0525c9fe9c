"""The many ways to put a chain of hops into English."""

from dataclasses import dataclass
from random import Random

from chunk_kg.answer.facts.reasoner.clauses import SLOT, Clause, Role
from chunk_kg.answer.facts.reasoner.grammar import TOPIC, Relation, choose, expand

_PLAIN_CLAUSES = 4
_PHRASE_OPENINGS = ("the ", "a ", "any ", "whichever ", "whoever ", "both ")


@dataclass(frozen=True)
class Hop:
    """From an entity that is known to the one with the role `wanted`."""

    relation: Relation
    wanted: Role


class Phrasing:
    """Each method takes the phrase for what is `known` so far, and draws one wording at random."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def ask_chain(self, hops: list[Hop], known: str) -> str:
        """Nest the hops in one sentence, or tell the first of them in a sentence of their own."""
        told = self._random.randrange(1, len(hops)) if len(hops) > 1 and self.chance(0.25) else 0
        if not told:
            return self.ask(hops[-1], self._nest(hops[:-1], known))
        question = self.ask_chain(hops[told:], self.expand("it"))
        if self.chance(0.3):
            return self.expand("considering").format(phrase=self._nest(hops[:told], known), question=question)
        return self.expand("story").format(statement=self._tell(hops[:told], known), question=question)

    def _tell(self, hops: list[Hop], known: str) -> str:
        if len(hops) > 1 and self.chance(0.5):
            follows = [clause for clause in hops[-1].relation.links if clause.lead != hops[-1].wanted]
            if follows:
                then = self.predicate(self.pick_clause(follows), self.expand("someone"))
                return f"{self._tell(hops[:-1], known)} {self.expand('that')} {then}"
        return self._state(hops[-1], self._nest(hops[:-1], known), self.expand("someone"))

    def _nest(self, hops: list[Hop], known: str) -> str:
        for hop in hops:
            known = self.describe(hop, known)
        return known

    def _state(self, hop: Hop, known: str, wanted: str) -> str:
        clause = self._clause(hop, known)
        lead, other = (wanted, known) if clause.lead == hop.wanted else (known, wanted)
        return f"{lead} {self.predicate(clause, other)}"

    def ask(self, hop: Hop, known: str, which: str | None = None) -> str:
        """Such as "who sued X", "which firm did X sue", "name the buyer of X"."""
        if which is None and self.chance(0.2):
            return self.expand("request").format(phrase=self.describe(hop, known))
        if which is None and (action := self._action_phrase(hop, known)):
            return self.expand("doer_question").format(action=action)
        if which is None and self.chance(0.025):
            clause, anyone = self._clause(hop, known), self.expand("any")
            lead, other = (anyone, known) if clause.lead == hop.wanted else (known, anyone)
            return self._random.choice(clause.inversions(lead, other))
        which = which or self.expand(f"which_{self.kind(hop.relation, hop.wanted)}")
        if hop.relation.action_nouns and hop.wanted == "object" and known == TOPIC and self.chance(0.06):
            noun, _, preposition = choose(hop.relation.action_nouns, self._random).rpartition(" ")
            return f"{which} {self._random.choice(['was', 'is'])} {known}'s {noun} {preposition}"
        clause = self._clause(hop, known)
        if clause.lead == hop.wanted:
            cleft = self.expand("cleft") if self.chance(0.07) else ""
            return f"{which} {cleft} {self.predicate(clause, known)}"
        if self.chance(0.2):
            return f"{known} {self.predicate(clause, which)}"
        if clause.preposition and self.chance(0.25):
            which, clause = f"{clause.preposition} {which}", clause.without_preposition()
        if self.chance(0.12):  # As in "tell me who X sued" and "who was it that X sued".
            opening = (
                f"{self.expand('opening')} {which}" if self.chance(0.6) else f"{which} {self.expand('cleft')}"
            )
            return f"{opening} {known} {self.predicate(clause, '')}"
        return f"{which} {self._random.choice(clause.inversions(known, ''))} {self._detail()}"

    def describe(self, hop: Hop, known: str, article: str = "the") -> str:
        """Such as "the firm that sued X", "the firm X sued", "X's buyer"."""
        nouns = hop.relation.nouns[hop.wanted]
        if nouns and article and self.chance(0.3):
            # In "the buyer of X's partner", the possessive belongs to X, so a phrase cannot take one.
            noun, can_own = choose(nouns, self._random), not known.startswith(_PHRASE_OPENINGS)
            if SLOT in noun and can_own:
                return f"the {noun.format(known)}"
            noun = noun if SLOT not in noun else choose(nouns[:1], self._random)
            role, _, preposition = noun.rpartition(" ")
            owned = preposition in ("of", "in") and not {"in", "of"} & set(role.split())
            if owned and can_own and self.chance(0.6):
                return f"{known}'s {role}"
            return f"{self._random.choice(['the', 'the', 'the', 'a'])} {noun} {known}"
        if article and (action := self._action_phrase(hop, known)):
            return f"the {self.expand('doer').format(action=action)}"
        if article:
            article = self._random.choice([article] * 20 + ["a", "a", "any", "whichever"])
        head = f"{article} {self.expand(self.kind(hop.relation, hop.wanted))}"
        clause, that = self._clause(hop, known), self.expand("that")
        if clause.lead == hop.wanted:
            if self.chance(0.6 if clause.is_copular else 0.1):
                link = "responsible for" if not clause.is_copular and self.chance(0.25) else ""
                comma = "," if self.chance(0.08) else ""
                return f"{head}{comma} {link} {clause.participle(known)}{comma}"
            start = "whoever" if article and self.chance(0.07) else f"{head} {that}"
            return f"{start} {self.predicate(clause, known)}"
        if clause.preposition and self.chance(0.3):
            that, clause = f"{clause.preposition} which", clause.without_preposition()
        elif self.chance(0.35):
            that = ""
        return f"{head} {that} {known} {self.predicate(clause, '')}"

    def _action_phrase(self, hop: Hop, known: str) -> str | None:
        """Now and then, "the takeover of X", for a hop to whoever did it."""
        is_apt = hop.relation.action_nouns and hop.wanted == "subject" and self.chance(0.08)
        return f"the {choose(hop.relation.action_nouns, self._random)} {known}" if is_apt else None

    def _clause(self, hop: Hop, known: str) -> Clause:
        """As people do, prefer the plainest wordings, and avoid burying a long phrase inside a passive."""
        links = hop.relation.links[: _PLAIN_CLAUSES if self.chance(0.2) else None]
        first = self.pick_clause(links)
        return (
            self.pick_clause(links)
            if first.is_copular and first.lead != hop.wanted and known != TOPIC
            else first
        )

    def pick_clause(self, clauses: list[Clause]) -> Clause:
        return self._random.choices(clauses, [clause.weight for clause in clauses])[0]

    def predicate(self, clause: Clause, other: str) -> str:
        adverb = self.expand("adverb") if self.chance(0.05) else ""
        return f"{adverb} {self._random.choice(clause.predicates(other))} {self._detail()}"

    def _detail(self) -> str:
        return self.expand("detail") if self.chance(0.05) else ""

    def padded(self, question: str) -> str:
        return self.expand("padded").format(question=question) if self.chance(0.08) else question

    def kind(self, relation: Relation, role: Role) -> str:
        kinds = relation.kinds[role]
        return kinds[0] if self.chance(0.85) else self._random.choice(kinds)

    def expand(self, rule: str) -> str:
        return expand(rule, self._random)

    def chance(self, p: float) -> bool:
        return self._random.random() < p
