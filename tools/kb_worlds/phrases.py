"""Noun phrases and conditions over a world's facts, each with the set that it stands for."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from kb_worlds.facts import Facts, inflect, invent_name, plural
from kb_worlds.worlds import Class, Relation
from kgqa_gnn.programs.reading.english import lemmas

T = TypeVar("T")
Comparison = tuple[dict[str, str], Callable[[float], bool]]  # Its wordings, and the values that it keeps.

_IRREGULAR = {"good": ("better", "best"), "bad": ("worse", "worst"), "far": ("farther", "farthest")}
_PLURAL_VERBS = {"is": "are", "has": "have", "does": "do"}
_UPWARD = ("more than", "over", "above", "greater than", "at least")
_DOWNWARD = ("less than", "under", "below", "at most")


class UnwritableError(Exception):
    """The world has no words or no facts for the question that was begun."""


@dataclass(frozen=True)
class Phrase:
    """A noun phrase, or a condition.

    A condition's `text` follows "that", `asked` follows "which films", `reduced` follows a noun (or, if it
    ends in " _", stands before it), and `negated` is its opposite. `{is}`, `{has}` and `{does}` agree with
    the subject, and `<s|p>` is a verb's two forms.
    """

    text: str
    members: frozenset[str]
    relations: frozenset[Relation] = frozenset()
    many: bool = False
    asked: str = ""
    reduced: str = ""
    negated: str = ""
    is_noun: bool = False  # Whether a modifier can stand alone, as "comedies" does.


def agree(text: str, many: bool) -> str:
    text = re.sub(r"<([^|<>]*)\|([^|<>]*)>", r"\2" if many else r"\1", text)
    return text.format_map({one: several if many else one for one, several in _PLURAL_VERBS.items()})


def degrees(adjective: str) -> tuple[str, str]:
    if adjective in _IRREGULAR:
        return _IRREGULAR[adjective]
    if len(adjective) > 5 and adjective not in ("narrow", "shallow"):
        return f"more {adjective}", f"most {adjective}"
    stem = re.sub(r"y$", "i", adjective.removesuffix("e")) + "g" * (adjective == "big")
    return f"{stem}er", f"{stem}est"


def number_of(value: str) -> float:
    return float(value[:4]) + int(value[5:7] + value[8:]) / 1300 if value[4:5] == "-" else float(value)


class Phraser:
    """`unknown` is set once a phrase names an entity that the KB lacks."""

    def __init__(self, facts: Facts, random: Random) -> None:
        self.facts, self.random = facts, random
        self.unknown = False

    def pick(self, options: Iterable[T]) -> T:
        if not (options := list(options)):
            raise UnwritableError
        return self.random.choice(options)

    def maybe(self, p: float) -> bool:
        return self.random.random() < p

    def noun(self, kind: Class, many: bool = False) -> str:
        noun = kind.nouns[0] if self.maybe(0.7) else self.pick(kind.nouns)
        if kind.style == "person" and self.maybe(0.08):
            noun = "person"
        return plural(noun) if many else noun

    def links(self, kind: Class) -> list[tuple[Relation, bool]]:
        """The relations to other entities that a class has, and whether it is their tail."""
        relations = [relation for relation in self.facts.world.relations if relation.tail]
        return [(r, False) for r in relations if r.head == kind] + [
            (r, True) for r in relations if r.tail == kind and r.mark != "<>"
        ]

    def is_only_link(self, relation: Relation, kind: Class) -> bool:
        """Whether its two classes alone tell a relation."""
        return sum({r.head, r.tail} == {relation.head, relation.tail} for r, _ in self.links(kind)) == 1

    def measures(self, kind: Class, marks: str = "#@") -> list[Relation]:
        return [r for r in self.facts.world.relations if r.head == kind and r.mark in marks]

    def reach(self, members: Iterable[str], relation: Relation, backward: bool) -> frozenset[str]:
        edges = self.facts.edges[relation, backward and relation.mark != "<>"]
        return frozenset(other for member in members for other in edges[member])

    def value(self, member: str, relation: Relation) -> float:
        return number_of(min(self.facts.edges[relation, False][member]))

    def name(self, kind: Class, among: Iterable[str] | None = None) -> Phrase:
        name = self.pick(sorted(among or self.facts.members[kind]))
        if self.maybe(0.02) and "," not in kind.style:
            name = invent_name(kind.style, self.random)
        self.unknown |= name not in self.facts.present
        text = name
        if kind.modifies and self.maybe(0.6):
            text = name.lower()
        elif kind.style != "person" and self.maybe(0.18):
            noun, link = (
                self.noun(kind),
                self.pick(["", "", "called ", "of " if kind.style == "place" else ""]),
            )
            text = self.pick([f"the {noun} {link}{name}", f"the {name.removeprefix('The ')} {noun}"])
        elif len(name) > 7 and name[-3:].isalpha() and self.maybe(0.03):
            text = name[:-3] + name[-2:]
        return Phrase(text, frozenset([name]))

    def thing(self, kind: Class, depth: int) -> Phrase:
        """A name or, while `depth` lasts, a description."""
        if depth <= 0:
            return self._in_apposition(kind) if self.maybe(0.06) else self.name(kind)
        choice = self.random.random()
        if choice < 0.2:
            return self.extreme(kind, self.condition(kind, depth - 1) if self.maybe(0.3) else None)
        if choice < 0.6:
            relation, is_tail = self.pick(self.links(kind))
            return self.role(
                relation, is_tail, self.thing(relation.head if is_tail else relation.tail, depth - 1)
            )
        return self.described(kind, self.any_condition(kind, depth - 1))

    def _in_apposition(self, kind: Class) -> Phrase:
        """As in "Portland, Oregon", or "Ada from Sales"."""
        name = self.name(kind)
        relation = self.pick(
            r for r, is_tail in self.links(kind) if not is_tail and r.mark == ">" and r.tail != kind
        )
        other = self.pick(sorted(self.reach(name.members, relation, False)))
        link = {"place": [",", " in", ""], "person": [" by"]}.get(relation.tail.style, [" from", " at"])
        return replace(name, text=f"{name.text}{self.pick(link)} {other}", relations=frozenset([relation]))

    def role(self, relation: Relation, is_tail: bool, other: Phrase) -> Phrase:
        """As in "the manager of X", or "X's manager"."""
        members = self.reach(other.members, relation, not is_tail)
        noun = self.pick(relation.phrases("=", is_tail))
        noun = plural(noun) if len(members) > 1 else noun
        is_possessive = len(other.text.split()) < 4 and self.maybe(0.35)
        text = f"{other.text}'s {noun}" if is_possessive else f"the {noun} of {other.text}"
        return Phrase(text, members, other.relations | {relation}, len(members) > 1)

    def described(self, kind: Class, condition: Phrase, article: str = "the ") -> Phrase:
        many = len(condition.members) != 1 or not article
        text = article + self.qualified(self.noun(kind, many), kind, condition, many)
        return Phrase(text, condition.members, condition.relations, many)

    def qualified(self, noun: str, kind: Class, condition: Phrase, many: bool) -> str:
        if condition.reduced.endswith(" _"):
            if (
                condition.text == f"{{is}} {condition.reduced[:-2]}"
                and many
                and condition.is_noun
                and self.maybe(0.6)
            ):
                return plural(condition.reduced[:-2].lower())
            return condition.reduced[:-1] + noun
        if condition.reduced and self.maybe(0.6):
            return f"{noun} {agree(condition.reduced, many)}"
        pronoun = "who" if kind.style == "person" else self.pick(["that", "that", "which"])
        return f"{noun} {pronoun} {agree(condition.text, many)}"

    def any_condition(self, kind: Class, depth: int) -> Phrase:
        choice = self.random.random()
        if choice < 0.17:
            return self.comparison(kind)
        if choice < 0.22 and (flags := self.measures(kind, "?")):
            flag = self.pick(flags)
            word, members = flag.values, self.reach(["true"], flag, True)
            return Phrase(
                f"{{is}} {word}",
                members,
                frozenset([flag]),
                reduced=f"{word} _",
                negated=f"{{is}} not {word}",
            )
        return self.condition(kind, depth)

    def condition(self, kind: Class, depth: int) -> Phrase:
        relation, is_tail = self.pick(self.links(kind))
        return self.related(relation, is_tail, self.thing(relation.head if is_tail else relation.tail, depth))

    def related(self, relation: Relation, is_tail: bool, other: Phrase) -> Phrase:
        """The condition of having this relation with `other`."""
        x, kind = other.text, relation.head if is_tail else relation.tail
        found = Phrase("", self.reach(other.members, relation, not is_tail), other.relations | {relation})
        own, theirs = relation.phrases("", is_tail), relation.phrases("", not is_tail)
        options = [self.active(verb, x) for verb in own] * 2
        for verb in theirs:
            options.append(self._inverted(verb, other))
            if " " not in verb and verb != "have":
                done, was = f"{inflect(verb, 'VBN')} by {x}", self.pick(["{is}", "<was|were>"])
                options.append({"text": f"{was} {done}", "reduced": done, "negated": f"{was} not {done}"})
        for noun in relation.phrases("=", not is_tail)[:2]:
            text = self.pick([f"{x} as <its|their> {noun}", f"the {noun} {x}"])
            options.append(
                {"text": f"{{has}} {text}", "reduced": self.pick([f"whose {noun} is {x}", f"with {text}"])}
            )
        chosen = self.pick(options)
        if self.is_only_link(relation, kind) and not is_tail and self.maybe(0.8 if kind.modifies else 0.45):
            particle = next((verb.split()[-1] for verb in own if " " in verb), "of")
            if kind.modifies and len(x.split()) == 1:
                chosen = {"text": f"{{is}} {x}", "reduced": f"{x} _", "negated": f"{{is}} not {x}"}
                chosen["is_noun"] = set(lemmas(x.lower())) == {"NOUN"}
            elif particle in ("in", "at", "on", "from", "by", "of"):
                chosen = self.active(f"be {particle}", x)
                if self.maybe(0.3):
                    chosen["asked"] = f"does {x} have"
        return replace(found, **chosen)

    def active(self, verb: str, x: str) -> dict[str, str]:
        if verb.startswith("be "):
            rest = f"{verb[3:]} {x}".strip()
            return {"text": f"{{is}} {rest}", "reduced": rest, "negated": f"{{is}} not {rest}"}
        finite = inflect(verb, "VBD") if self.maybe(0.3) else f"<{inflect(verb, 'VBZ')}|{verb}>"
        negated = self.pick(["{does} not", "{does}n't", "did not"]) + f" {verb} {x}"
        return {
            "text": f"{finite} {x}",
            "reduced": f"{inflect(verb, 'VBG')} {x}" * self.maybe(0.4),
            "negated": negated,
        }

    def _inverted(self, verb: str, other: Phrase) -> dict[str, str]:
        x = other.text
        if verb.startswith("be "):
            be = "are" if other.many else "is"
            return {"text": f"{x} {be} {verb[3:]}", "asked": f"{be} {x} {verb[3:]}"}
        if self.maybe(0.35):
            return {
                "text": f"{x} {inflect(verb, 'VBD')}",
                "asked": self.pick([f"did {x} {verb}", f"has {x} {inflect(verb, 'VBN')}"]),
            }
        finite, do = (verb, "do") if other.many else (inflect(verb, "VBZ"), "does")
        return {"text": f"{x} {finite}", "asked": f"{do} {x} {verb}"}

    def value_question(self, relation: Relation, x: Phrase) -> str:
        """A question for a number, a date or a text of `x`."""
        be, do = ("are", "do") if x.many else ("is", "does")
        options = [f"what is the {noun} of {x.text}" for noun in relation.phrases("=")]
        if len(x.text.split()) < 4:
            options += [f"what is {x.text}'s {noun}" for noun in relation.phrases("=")[:2]]
            options += [f"{noun} {self.pick(['of', 'for'])} {x.text}" for noun in relation.phrases("=")[:1]]
        whs = ["when", "when", "in what year", "what year"] if relation.mark == "@" else ["how much", "what"]
        for verb in relation.phrases(""):
            is_passive = verb.startswith("be ")
            clause = f"was {x.text} {verb[3:]}" if is_passive else f"{self.pick([do, 'did'])} {x.text} {verb}"
            options += [f"{self.pick(whs)} {clause}"] * 2
        if relation.mark == "#":
            options += [f"how {words.split('/')[0]} {be} {x.text}" for words in relation.phrases("~")] * 3
        for unit in relation.phrases("#"):
            options += [f"how many {unit} {do} {x.text} have", f"how many {unit} are there in {x.text}"]
            options += [f"how many {unit} {verb} {x.text}" for verb in relation.phrases("+")]
        return self.pick(options)

    def adjective(self, relation: Relation) -> tuple[str, int]:
        """An adjective for a measure, and 1 if it points to the larger values."""
        words = self.pick(relation.phrases("~")).split("/")
        word = self.pick(filter(None, words))
        sign = 1 if word == words[0] else -1
        return word, -sign if relation.mark == "@" else sign

    def comparison(self, kind: Class) -> Phrase:
        if self.maybe(0.12):
            return self._count_comparison(kind)
        relation, other = self.pick(self.measures(kind)), self.name(kind)
        if self.unknown:
            raise UnwritableError
        bound = self.value(min(other.members), relation)
        if self.maybe(0.25):
            forms, keeps = self._beyond_entity(relation, other.text, bound)
        elif relation.mark == "@":
            forms, keeps = self._in_period(relation, int(bound))
        else:
            forms, keeps = self._beyond_number(relation, float(f"{bound:.2g}"))
        kept = frozenset(member for member in self.facts.members[kind] if keeps(self.value(member, relation)))
        return Phrase(members=kept, relations=frozenset([relation]), **forms)

    def _beyond_entity(self, relation: Relation, name: str, bound: float) -> Comparison:
        sign = self.pick([1, -1])
        if relation.phrases("~") and self.maybe(0.7):
            word, sign = self.adjective(relation)
            forms = self.active(f"be {degrees(word)[0]} than", name)
        elif relation.mark == "@":
            forms = self.active(
                self.pick(relation.phrases("")), f"{'after' if sign > 0 else 'before'} {name}"
            )
        else:
            noun = self.pick(relation.phrases("="))
            forms = self.having(f"a {'higher' if sign > 0 else 'lower'} {noun} than {name}")
        return forms, lambda value: sign * value > sign * bound

    def _in_period(self, relation: Relation, year: int) -> Comparison:
        periods = {
            f"after {year}": (year + 1, 9999),
            f"before {year}": (0, year - 1),
            f"in {year}": (year, year),
            f"since {year}": (year, 9999),
            f"between {year} and {year + 5}": (year, year + 5),
        }
        when = self.pick([*periods, f"in {year}"])
        low, high = periods[when]
        forms = self.active(self.pick(relation.phrases("")), when)
        forms["text"] = forms["text"].replace("{is}", "<was|were>")
        if low == high and len(self.measures(relation.head, "@")) == 1 and self.maybe(0.3):
            forms["reduced"] = f"from {year}"
        return forms, lambda value: low <= int(value) <= high

    def _beyond_number(self, relation: Relation, bound: float) -> Comparison:
        sign = self.pick([1, -1])
        word = self.pick(_UPWARD if sign > 0 else _DOWNWARD)
        stated = f"{bound:,.0f}" if bound > 9999 and self.maybe(0.5) else f"{bound:.1f}".removesuffix(".0")
        of = "of " if " " in word and word != "greater than" else ""
        options = [self.having(f"a {noun} {of}{word} {stated}") for noun in relation.phrases("=")]
        options += [self.active(verb, f"{word} {stated}") for verb in relation.phrases("")]
        options += [self.having(f"{word} {stated} {unit}") for unit in relation.phrases("#")] * 2
        if relation.phrases("~") and self.maybe(0.3):
            word, sign = self.adjective(relation)
            options = [self.active(f"be {degrees(word)[0]} than", stated)]
        margin = 1e-6 if word.startswith("at ") else 0
        return self.pick(options), lambda value: sign * value > sign * bound - margin

    def having(self, text: str) -> dict[str, str]:
        return {"text": f"{{has}} {text}", "reduced": f"with {text}"}

    def counted(self, kind: Class, amount: str) -> tuple[Relation, bool, dict[str, str]]:
        """As in "has `amount` players", or "wrote `amount` books"."""
        relation, is_tail = self.pick(link for link in self.links(kind) if link[1] or link[0].mark != ">")
        others = self.noun(relation.head if is_tail else relation.tail, True)
        options = [self.active(verb, f"{amount} {others}") for verb in relation.phrases("", is_tail)]
        options += [self.having(f"{amount} {plural(noun)}") for noun in relation.phrases("=", not is_tail)]
        if self.is_only_link(relation, kind):
            options += [self.having(f"{amount} {others}")] * 3
        return relation, is_tail, self.pick(options)

    def _count_comparison(self, kind: Class) -> Phrase:
        least = self.random.randint(1, 4)
        in_words = ["one", "two", "three", "four"][least - 1]
        amount = self.pick([f"more than {least}", f"at least {least + 1}", f"more than {in_words}"])
        relation, is_tail, forms = self.counted(kind, amount)
        kept = frozenset(
            m for m in self.facts.members[kind] if len(self.reach([m], relation, is_tail)) > least
        )
        return Phrase(members=kept, relations=frozenset([relation]), **forms)

    def superlative(self, kind: Class, among: Phrase | None) -> Phrase:
        """The condition of being the extreme. Where an adjective says so, `reduced` is that and " _"."""
        members = among.members if among else self.facts.members[kind]
        sign = self.pick([1, 1, -1])
        if len(members) < 2 or self.unknown:
            raise UnwritableError
        if self.maybe(0.3):
            amount = self.pick(
                ["the most", "the most", "the largest number of"] if sign > 0 else ["the fewest"]
            )
            relation, is_tail, forms = self.counted(kind, amount)
            sizes = {m: len(self.reach([m], relation, is_tail)) for m in members}
        else:
            relation = self.pick(self.measures(kind))
            sizes = {member: self.value(member, relation) for member in members}
            if relation.phrases("~") and self.maybe(0.6):
                word, sign = self.adjective(relation)
                forms = {"text": f"{{is}} the {degrees(word)[1]}", "reduced": f"{degrees(word)[1]} _"}
            elif relation.mark == "@":
                forms = self.active(
                    self.pick(relation.phrases("")),
                    self.pick(["most recently", "last"] if sign > 0 else ["first", "earliest"]),
                )
            else:
                end = self.pick(
                    ["highest", "largest", "biggest", "greatest"] if sign > 0 else ["lowest", "smallest"]
                )
                most = "the most" if sign > 0 else "the least"
                options = [self.having(f"the {end} {noun}") for noun in relation.phrases("=")]
                options += [self.active(verb, most) for verb in relation.phrases("")]
                options += [
                    self.having(f"{most.replace('least', 'fewest')} {unit}") for unit in relation.phrases("#")
                ]
                forms = self.pick(options)
        best = max(sign * size for size in sizes.values())
        kept = frozenset(member for member, size in sizes.items() if sign * size == best)
        return Phrase(
            members=kept, relations=frozenset([relation]) | (among.relations if among else set()), **forms
        )

    def extreme(self, kind: Class, among: Phrase | None) -> Phrase:
        best = self.superlative(kind, among)
        noun = self.qualified(self.noun(kind), kind, among, False) if among else self.noun(kind)
        return Phrase(f"the {self.qualified(noun, kind, best, False)}", best.members, best.relations)
