"""Questions over a world's facts, with their answers worked out apart from the product's own programs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

from kb_worlds.facts import Facts, plural
from kb_worlds.phrases import Phrase, UnwritableError, agree, degrees
from kb_worlds.unanswerable import UnanswerableWriter
from kb_worlds.worlds import Class, World

_OPENINGS = ("Can you tell me ", "Please tell me ", "I'd like to know ", "Do you know ", "I wonder ")
_REQUESTS = ("List", "Name", "Show me", "Give me", "Find", "What are", "List all", "Tell me")
_ASIDES = (
    "currently",
    "exactly",
    "these days",
    "right now",
    "at the moment",
    "officially",
    "overall",
    "again",
)


@dataclass(frozen=True)
class Written:
    """`answers` is None where the KB cannot answer."""

    text: str
    answers: list[str] | None
    relations: list[str]


def write_questions(facts: Facts, others: list[World], random: Random) -> Iterator[Written]:
    """Endless questions. `others` lend relations and classes that this world lacks."""
    while True:
        writer = _Writer(facts, random, others)
        try:
            found = writer.question()
        except UnwritableError:
            continue
        used = {part for relation in found.relations for part, _ in relation.parts or [(relation, False)]}
        answerable = not writer.unknown and all(relation in facts.stored for relation in used)
        if not answerable or found.members or random.random() < 0.15:
            relations = sorted(facts.stored.get(relation, "") for relation in used)
            yield Written(writer.finish(found.text), sorted(found.members) if answerable else None, relations)


class _Writer(UnanswerableWriter):
    def question(self) -> Phrase:
        shares = {
            self._which: 20,
            self._role: 9,
            self._attribute: 15,
            self._count: 9,
            self._extreme: 11,
            self._both: 7,
            self._negation: 4,
            self._total: 5,
            self._whether: 9,
            self._peers: 3,
            self._choice: 2,
            self._where: 4,
            self._holder: 2,
            self.unanswerable: 14,
        }
        kinds = list(self.facts.world.classes.values())
        (kind,) = self.random.choices(kinds, [len(self.links(k)) + len(self.measures(k)) for k in kinds])
        return self.random.choices(list(shares), list(shares.values()))[0](kind)

    def finish(self, text: str) -> str:
        if self.maybe(0.06):
            text = f"{text} {self.pick(_ASIDES)}"
        if self.maybe(0.04) and text.startswith(("wh", "how")):
            text = self.pick(_OPENINGS) + text
        text = text[0].upper() + text[1:] + self.pick(["?", "?", ""])
        return text.lower() if self.maybe(0.08) else text

    def _depth(self) -> int:
        return self.random.choices([0, 1, 2], [60, 36, 4])[0]

    def _asking(self, kind: Class, condition: Phrase) -> Phrase:
        many = self.maybe(0.85 if len(condition.members) != 1 else 0.15)
        if many and self.maybe(0.7 if condition.reduced.endswith(" _") else 0.25):
            text = f"{self.pick(_REQUESTS)} {self.described(kind, condition, self.pick(['the ', ''])).text}"
        elif kind.style == "person" and self.maybe(0.55):
            text = f"who {agree(condition.asked or condition.text, False)}"
        elif condition.asked and self.maybe(0.15):
            text = f"what {condition.asked}"
        else:
            wh, asked = (
                f"{self.pick(['which', 'what'])} {self.noun(kind, many)}",
                condition.asked or condition.text,
            )
            *rest, last = agree(asked, many).split()
            fronted = last in ("in", "at", "to", "for", "on") and self.maybe(0.3)
            text = " ".join([last, wh, *rest] if fronted else [wh, *rest, last])
        return replace(condition, text=text)

    def _which(self, kind: Class) -> Phrase:
        return self._asking(kind, self.any_condition(kind, self._depth()))

    def _role(self, kind: Class) -> Phrase:
        relation, is_tail = self.pick(self.links(kind))
        role = self.role(
            relation, is_tail, self.thing(relation.head if is_tail else relation.tail, self._depth())
        )
        wh = "who" if kind.style == "person" else "what"
        opening = self.pick([f"{wh} {'are' if role.many else 'is'}"] * 5 + ["tell me", "name", "give me"])
        return replace(role, text=f"{opening} {role.text}")

    def _attribute(self, kind: Class) -> Phrase:
        relation, x = self.pick(self.measures(kind, "#@$")), self.thing(kind, self._depth())
        text = self.value_question(relation, x)
        if x.many and text.startswith("how m"):
            raise UnwritableError
        return Phrase(text, self.reach(x.members, relation, False), x.relations | {relation})

    def _count(self, kind: Class) -> Phrase:
        nouns = self.noun(kind, True)
        if self.maybe(0.1):
            text = f"how many {nouns} {self.pick(['are there', 'are there in total', 'exist', 'do we have'])}"
            members = self.facts.present.intersection(self.facts.members[kind])
            self.unknown |= not members
            return Phrase(text, frozenset([str(len(members))]))
        condition = self.any_condition(kind, self._depth() // 2 + self.maybe(0.15))
        described = self.described(kind, condition, "").text
        options = [f"how many {nouns} {agree(condition.asked or condition.text, True)}"] * 5
        options += [
            f"what is the number of {described}",
            f"count the {described}",
            f"how many {described} are there",
        ]
        return Phrase(self.pick(options), frozenset([str(len(condition.members))]), condition.relations)

    def _extreme(self, kind: Class) -> Phrase:
        among = self.any_condition(kind, self.maybe(0.15)) if self.maybe(0.5) else None
        if self.maybe(0.4):
            best = self.extreme(kind, among)
            return replace(best, text=f"{'who' if kind.style == 'person' else 'what'} is {best.text}")
        best = self.superlative(kind, among)
        if among is None:
            return self._asking(kind, replace(best, reduced=""))
        subject = self.qualified(self.noun(kind), kind, among, False)
        group = self.described(kind, among).text
        options = [f"which {subject}"] * 3 + [f"which of {group}", f"among {group}, which"]
        return replace(best, text=f"{self.pick(options)} {agree(best.text, False)}")

    def _both(self, kind: Class) -> Phrase:
        if self.maybe(0.35):
            relation, is_tail = self.pick(self.links(kind))
            other = relation.head if is_tail else relation.tail
            first, second = self.name(other), self.name(other)
            sets = [self.reach(x.members, relation, not is_tail) for x in (first, second)]
            both, either = sets[0] & sets[1], sets[0] | sets[1]
            forms = {
                f"both {first.text} and {second.text}": both,
                f"{first.text} and {second.text}": both or either,
                f"{first.text} or {second.text}": either,
                f"{first.text} but not {second.text}": sets[0] - sets[1],
            }
            names, members = self.pick(forms.items())
            condition = self.related(relation, is_tail, Phrase(names, frozenset(), many=True))
            if first.members == second.members or condition.asked:
                raise UnwritableError
            return self._asking(kind, replace(condition, members=members))
        first, second = self.any_condition(kind, 0), self.any_condition(kind, 0)
        if self.maybe(0.3) and not (first.asked or second.asked):
            text = f"{self.noun(kind, True)} {agree(first.text, True)} and {agree(second.text, True)}"
        else:
            subject = self.qualified(self.noun(kind, True), kind, first, True)
            text = f"{subject} {agree(second.asked or second.text, True)}"
        members, relations = first.members & second.members, first.relations | second.relations
        if self.maybe(0.2):
            return Phrase(f"how many {text}", frozenset([str(len(members))]), relations)
        return Phrase(f"which {text}", members, relations)

    def _negation(self, kind: Class) -> Phrase:
        everyone = frozenset(self.facts.present.intersection(self.facts.members[kind]))
        if self.maybe(0.3):
            relation, is_tail, forms = self.counted(kind, "no")
            members = frozenset(member for member in everyone if not self.reach([member], relation, is_tail))
            return self._asking(kind, Phrase(members=members, relations=frozenset([relation]), **forms))
        barred = self.any_condition(kind, 0)
        if not barred.negated:
            raise UnwritableError
        if self.maybe(0.4):
            return self._asking(kind, Phrase(barred.negated, everyone - barred.members, barred.relations))
        among = self.condition(kind, 0)
        text = f"which {self.described(kind, among, '').text} {agree(barred.negated, True)}"
        return Phrase(text, among.members - barred.members, among.relations | barred.relations)

    def _total(self, kind: Class) -> Phrase:
        relation = self.pick(self.measures(kind, "#"))
        everyone = Phrase(f"all {self.noun(kind, True)}", frozenset(self.facts.members[kind]))
        x = self.described(kind, self.any_condition(kind, 0)) if self.maybe(0.8) else everyone
        if self.maybe(0.15):
            first, second = self.name(kind), self.name(kind)
            x = Phrase(f"{first.text} and {second.text}", first.members | second.members)
        if len(x.members) < 2 or self.unknown:
            raise UnwritableError
        numbers, noun = (
            [self.value(member, relation) for member in x.members],
            self.pick(relation.phrases("=")),
        )
        word = self.pick(["total", "total", "combined", "average", "average", "mean", "highest", "lowest"])
        result = {"total": sum, "combined": sum, "highest": max, "lowest": min}.get(word, fmean)(numbers)
        text = f"what is the {word} {noun} of {x.text}"
        if word in ("total", "average") and self.maybe(0.3):
            text = f"{self.value_question(relation, x)} {'in total' if word == 'total' else 'on average'}"
        is_stored_decimal = word in ("highest", "lowest") and "." in relation.values
        answer = f"{result:.1f}" if is_stored_decimal else f"{result:.3f}".removesuffix(".000")
        return Phrase(text, frozenset([answer]), x.relations | {relation})

    def _whether(self, kind: Class) -> Phrase:
        if self.maybe(0.25):
            relation, is_tail = self.pick(self.links(kind))
            condition = self.role(relation, is_tail, self.name(relation.head if is_tail else relation.tail))
            condition = replace(condition, text=f"{{is}} {condition.text}")
        else:
            condition = self.any_condition(kind, self.maybe(0.15))
        if self.maybe(0.1):
            text = f"are there any {self.described(kind, condition, '').text}"
            return Phrase(text, frozenset(["yes" if condition.members else "no"]), condition.relations)
        x = self.name(kind, condition.members if self.maybe(0.5) else None)
        verb, _, rest = condition.text.partition(" ")
        if verb in ("{is}", "<was|were>"):
            text = f"{agree(verb, False)} {x.text} {agree(rest, False)}"
        elif condition.negated.startswith(("{does}", "did")):
            text = f"does {x.text} {condition.negated.replace(' not ', ' ', 1).partition(' ')[2]}"
        elif verb == "{has}":
            text = f"does {x.text} have {agree(rest, False)}"
        else:
            raise UnwritableError
        return Phrase(
            text, frozenset(["yes" if x.members <= condition.members else "no"]), condition.relations
        )

    def _peers(self, kind: Class) -> Phrase:
        relation, is_tail = self.pick(link for link in self.links(kind) if link[0].mark != "<>")
        x, other = self.name(kind), relation.head if is_tail else relation.tail
        members = self.reach(self.reach(x.members, relation, is_tail), relation, not is_tail) - x.members
        options = [
            self.active(verb, f"the same {self.noun(other)} as {x.text}")
            for verb in relation.phrases("", is_tail)
        ]
        for noun in relation.phrases("=", not is_tail):
            options += [
                self.having(f"the same {noun} as {x.text}"),
                {"text": f"<shares|share> a {noun} with {x.text}"},
            ]
        condition = Phrase(members=members, relations=frozenset([relation]), **self.pick(options))
        if self.maybe(0.3):
            measure, peers = self.pick(self.measures(kind)), self.described(kind, condition)
            text = f"what are the {plural(self.pick(measure.phrases('=')))} of {peers.text}"
            return Phrase(text, self.reach(members, measure, False), condition.relations | {measure})
        return self._asking(kind, condition)

    def _choice(self, kind: Class) -> Phrase:
        relation, first, second = self.pick(self.measures(kind)), self.name(kind), self.name(kind)
        if self.unknown or first.members == second.members:
            raise UnwritableError
        word, sign = self.adjective(relation)
        best = max(first.members | second.members, key=lambda name: (sign * self.value(name, relation), name))
        wh = "who" if kind.style == "person" else "which"
        text = f"{wh} is {degrees(word)[0]}, {first.text} or {second.text}"
        return Phrase(text, frozenset([best]), frozenset([relation]))

    def _holder(self, kind: Class) -> Phrase:
        """The superlative belongs to the other noun: which city has the oldest museum."""
        relation, is_tail = self.pick(link for link in self.links(kind) if link[1])
        best = self.extreme(relation.head, None)
        if not self.is_only_link(relation, kind):
            raise UnwritableError
        members = self.reach(best.members, relation, not is_tail)
        return Phrase(f"which {self.noun(kind)} has {best.text}", members, best.relations | {relation})

    def _where(self, kind: Class) -> Phrase:
        relation = self.pick(
            r for r, is_tail in self.links(kind) if not is_tail and r.tail.style == "place" and not r.parts
        )
        verb, x = self.pick(relation.phrases("")), self.thing(kind, self.maybe(0.3))
        if not verb.endswith((" in", " at")):
            raise UnwritableError
        text = (
            f"where is {x.text} {verb[3:-3]}"
            if verb.startswith("be ")
            else f"where does {x.text} {verb[:-3]}"
        )
        return Phrase(text.strip(), self.reach(x.members, relation, False), x.relations | {relation})
