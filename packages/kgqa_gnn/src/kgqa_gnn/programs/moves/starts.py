"""The first parts of a program: a name, a class, or all that have some relation."""

from collections.abc import Iterator
from itertools import islice

from kgqa_gnn.data.arrays import distinct
from kgqa_gnn.programs.bits import after, end_of, last_of, span_of
from kgqa_gnn.programs.moves.links import FAIR_MATCH, GUESS_COST, MOST_LINKS, START_COST, STEP_COST, Links
from kgqa_gnn.programs.program import Link, Part
from kgqa_gnn.programs.reading.matches import Noun
from kgqa_gnn.programs.reading.mentions import Mention, Spelling
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.reading.words import text_at
from kgqa_gnn.programs.schema.values import ORDERED

_APPOSITION_GAIN = 0.25
_LEAST_WORTH_IN_A_NAME = 0.3
_MOST_UNNAMED_CLASSES = 6
_MOST_OF_A_KIND = 0.75
_TRUST: dict[Spelling, float] = {
    "exact": 1.0,
    "loose": 0.9,
    "plural": 0.9,
    "part": 0.8,
    "misspelt": 0.8,
    "derived": 0.75,
}


class Starts:
    """Proposes the parts that have no input."""

    def __init__(self, question: ReadQuestion, links: Links) -> None:
        self._question, self._links = question, links
        self._kb, self._alignment = question.lexicon.kb, question.alignment
        self._is_negated = bool(question.cues_for("not"))
        self.entities = [part for mention in question.mentions for part in self._entities(mention)]

    def all(self) -> Iterator[Part]:
        yield from self.entities
        for noun in self._class_nouns():
            score = self._links.worth(noun) - START_COST
            yield Part("class", (), noun.words, noun.words, score, noun.kinds, noun=noun)
        yield from self._from_everything()
        if self._question.cues_for("compare", "extreme", "not"):
            yield from self._unnamed_classes()

    def only_says_it_exists(self, link: Link) -> bool:
        """Whether a start from everything only says that its result has the relation: "has a courier"."""
        assert link.anchor
        is_verb = self._question.words[last_of(link.anchor.words)].role == "verb"
        return is_verb or not self._links.head(link) & link.anchor.words

    def _entities(self, mention: Mention) -> Iterator[Part]:
        """The name alone, and with each noun for its class: "the state of Ohio"."""
        words, kinds = mention.words, self._kb.kinds_of(mention.nodes)
        worth = max(self._question.weight_of(words), _LEAST_WORTH_IN_A_NAME * words.bit_count())
        score = worth * _TRUST[mention.spelling] - START_COST
        yield Part("entity", (), words, words, score, kinds, mention=mention)
        for noun in self._alignment.nouns(kinds):
            if self._stands_beside(noun, words):
                both = span_of(words | noun.words)
                total = score + self._links.worth(noun)
                if noun.strength == 1 and not self._question.words[last_of(noun.words)].is_plural:
                    total += _APPOSITION_GAIN
                yield Part("entity", (), both, both, total, kinds, mention=mention, noun=noun)

    def _stands_beside(self, noun: Noun, name: int) -> bool:
        if noun.words & name:
            return False
        gap = (span_of(noun.words | name) & ~noun.words & ~name).bit_count()
        following = text_at(self._question.words, end_of(noun.words))
        return not gap or (gap == 1 and noun.words < name and following in ("of", "named", "called", "the"))

    def _class_nouns(self) -> Iterator[Noun]:
        """Each noun's best kinds. Where the KB has no classes to go by, the next best too."""
        alignment, everything = self._alignment, self._kb.all_kinds
        for noun in map(alignment.best_kinds, alignment.nouns(everything)):
            if noun.declared:
                yield noun
            elif self._is_negated or not self._is_role(noun):
                yield noun
                for other in alignment.nouns(everything & ~noun.kinds):
                    if other.words == noun.words and not other.declared:
                        yield alignment.best_kinds(other)

    def _is_role(self, noun: Noun) -> bool:
        """Whether a noun stands for only some of its kinds' members, as "directors" does among people."""
        for link in self._links.leaving(self._kb.all_kinds):
            anchor = link.anchor
            if anchor and anchor.is_literal and self._links.head(link) == anchor.words == noun.words:
                holders = distinct(self._kb.edges(link.step).targets)
                return len(holders) < _MOST_OF_A_KIND * self._kb.member_count(noun.kinds)
        return False

    def _from_everything(self) -> Iterator[Part]:
        """All the ends of a relation ("the capitals"), and all that a flag is true of ("electric")."""
        everything = self._kb.all_kinds
        links = self._links.leaving(everything)
        named = (link for link in links if link.anchor and link.anchor.strength >= FAIR_MATCH)
        for link in islice(named, MOST_LINKS):
            if link.sort == "flag":
                holders = self._kb.steps_from(everything)[link.step ^ 1]
                yield Part("flag", (), link.words, 0, link.gain - START_COST, holders, link=link)
            elif self._is_negated or not (self._has_object(link) or self._leaves_a_value(link)):
                score = link.gain - STEP_COST - GUESS_COST * self.only_says_it_exists(link)
                yield Part(
                    "hop", (), link.words, self._links.head(link), score, link.kinds, link.sort, link=link
                )

    def _leaves_a_value(self, link: Link) -> bool:
        return bool(link.step % 2) and self._kb.sorts[link.step // 2] != "thing"

    def _has_object(self, link: Link) -> bool:
        """Whether a verb goes on to say with what, so that "with anything" is no reading of it."""
        assert link.anchor
        is_verb = self._question.words[last_of(link.anchor.words)].role == "verb"
        return is_verb and bool(self._question.content & ~link.words & after(link.anchor.words, 3))

    def _unnamed_classes(self) -> Iterator[Part]:
        """All that have some relation, for "who is the oldest", which names no class."""
        targets_of = self._kb.steps_from(self._kb.all_kinds)
        holders = dict.fromkeys(
            targets_of[self._kb.back(link.step)]
            for link in self._links.leaving(self._kb.all_kinds)
            if (link.anchor or link.noun or link.sort in ORDERED) and not self._leaves_a_value(link)
        )
        for kinds in islice(holders, _MOST_UNNAMED_CLASSES):
            yield Part("class", (), 0, 0, -GUESS_COST, kinds)
