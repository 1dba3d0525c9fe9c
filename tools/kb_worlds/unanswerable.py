"""Questions about a relation, a class or a property that a world has no word for."""

from random import Random

from kb_worlds.facts import Facts, inflect, plural
from kb_worlds.phrases import Phrase, Phraser, UnwritableError, agree
from kb_worlds.worlds import Class, World

_MODIFIERS = "famous foreign retired former cancelled award-winning illegal favourite rural insured haunted"
_STRANGE_VERBS = "inspect insure steal repair nominate photograph rescue interview audit rename evacuate ban"
_STRANGE_NOUNS = "mascot motto postcode nickname anthem dentist hobby slogan logo password barcode accountant"

Lacking = tuple[str, str]  # A question, and its words that the world must lack.


class UnanswerableWriter(Phraser):
    """`others` lend their relations and classes."""

    def __init__(self, facts: Facts, random: Random, others: list[World]) -> None:
        super().__init__(facts, random)
        self._others = others

    def unanswerable(self, kind: Class) -> Phrase:
        shares = {
            self._other_class: 5,
            self._other_modifier: 4,
            self._strange_verb: 3,
            self._strange_noun: 4,
            self._other_value: 6,
            self._other_relation: 6,
            self._other_subject: 1,
        }
        (write,) = self.random.choices(list(shares), list(shares.values()))
        text, lacking = write(kind, self.thing(kind, self.maybe(0.2)), self.pick(self._others))
        world = self.facts.world
        own = [phrase for relation in world.relations for phrase in (*relation.of_head, *relation.of_tail)]
        own += [noun for each in world.classes.values() for noun in each.nouns]
        if _plain_words(" ".join(own)) & _plain_words(lacking):
            raise UnwritableError
        self.unknown = True
        return Phrase(text, frozenset())

    def _asking_for(self, nouns: str, kind: Class) -> str:
        condition = self.condition(kind, 0)
        return f"{self.pick(['which', 'how many'])} {nouns} {agree(condition.asked or condition.text, True)}"

    def _other_class(self, kind: Class, x: Phrase, other: World) -> Lacking:
        noun = self.pick(other.classes)
        nouns = plural(noun)
        if self.maybe(0.5):
            return self._asking_for(nouns, kind), noun
        options = [
            f"how many {nouns} does {x.text} have",
            f"list the {nouns}",
            f"which {nouns} are in {x.text}",
        ]
        for measure in self.measures(kind):
            options += [f"what is the {noun} {name} of {x.text}" for name in measure.phrases("=")[:1]]
        return self.pick(options), noun

    def _other_modifier(self, kind: Class, x: Phrase, _other: World) -> Lacking:
        word, nouns = self.pick(_MODIFIERS.split()), self.noun(kind, True)
        if self.maybe(0.5):
            return self._asking_for(f"{word} {nouns}", kind), word
        return self.pick([f"is {x.text} {word}", f"which {nouns} are {word}"]), word

    def _strange_verb(self, _kind: Class, x: Phrase, _other: World) -> Lacking:
        verb, nouns = self.pick(_STRANGE_VERBS.split()), self.noun(self.pick(self.facts.members), True)
        done = inflect(verb, "VBN")
        options = [
            f"who {inflect(verb, 'VBD')} {x.text}",
            f"when was {x.text} {done}",
            f"where was {x.text} {done}",
            f"how often is {x.text} {done}",
            f"has {x.text} been {done}",
            f"which {nouns} were {done} by {x.text}",
        ]
        return self.pick(options), verb

    def _strange_noun(self, kind: Class, x: Phrase, _other: World) -> Lacking:
        noun = self.pick(_STRANGE_NOUNS.split())
        options = [
            f"what is the {noun} of {x.text}",
            f"{noun} for {x.text}",
            f"does {x.text} have a {noun}",
            f"how many {plural(noun)} does {x.text} have",
            f"which {self.noun(kind)} has the most {plural(noun)}",
        ]
        return self.pick(options), noun

    def _other_value(self, _kind: Class, x: Phrase, other: World) -> Lacking:
        relation = self.pick(relation for relation in other.relations if relation.tail is None)
        return self.value_question(relation, x), " ".join(relation.of_head)

    def _other_relation(self, kind: Class, x: Phrase, other: World) -> Lacking:
        relation = self.pick(relation for relation in other.relations if relation.tail)
        if self.maybe(0.4):
            noun = self.pick(relation.phrases("=", of_tail=True))
            return f"{'who' if relation.tail.style == 'person' else 'what'} is the {noun} of {x.text}", noun
        if self.maybe(0.5):
            verb = self.pick(relation.phrases("", of_tail=True))
            return f"who {inflect(verb, 'VBD')} {x.text}", verb
        verb, noun = self.pick(relation.phrases("")), relation.tail.nouns[0]
        deed = agree(self.active(verb, f"a {noun}")["text"], True)
        return f"which {self.noun(kind, True)} {deed}", f"{verb} {noun}"

    def _other_subject(self, _kind: Class, _x: Phrase, other: World) -> Lacking:
        """A question that has nothing to do with the world."""
        relation = self.pick(relation for relation in other.relations if relation.tail is None)
        noun = relation.head.nouns[0]
        text = self.value_question(relation, Phrase(f"the {noun}", frozenset()))
        return self.pick([text, f"is there a {noun}"]), " ".join([noun, *relation.of_head])


def _plain_words(phrases: str) -> set[str]:
    return {word.strip("=#~+,") for word in phrases.split()} - {"be", "in", "of"}
