"""What each kind of entity looks like, by its members' names and its relations. It stands in for classes."""

import re
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from kgqa_gnn.data.arrays import Flags, Floats
from kgqa_gnn.programs.bits import positions_of
from kgqa_gnn.programs.reading.english import content_words, root
from kgqa_gnn.programs.reading.schema_words import PLACE_WORDS, SchemaWords
from kgqa_gnn.programs.reading.vectors import Vectors, unit_length

_EXAMPLES = 8
_LONGEST_EXAMPLE = 60
_MOST_SKETCHED_KINDS = 150
_PEOPLE = ("John Miller", "Maria Santos", "Priya Patel", "Chen Wei", "Anna Berg", "Omar Hassan")
_PLACES = ("London", "Ohio", "Springfield", "Kenya", "Northbridge", "East Wing")
_PERSON_WORDS = ("person", "employee", "member", "author")
_CODE = re.compile(r"\S*\d\S*")


class Sketches:
    """Arrays and lists run over the kinds."""

    def __init__(self, schema: SchemaWords) -> None:
        self._schema, self._kb, self._encoder = schema, schema.kb, schema.encoder
        self._examples = self._find_examples()
        self.has_names: Flags = np.array([bool(names) for names in self._examples])
        self._all_codes = [all(map(_CODE.fullmatch, names)) for names in self._examples]
        self.has_codes: Flags = self.has_names & self._all_codes

    def are_codes(self, kinds: int) -> bool:
        """Whether these kinds are known by numbers, as orders and bookings are."""
        named = [kind for kind in positions_of(kinds) if self._examples[kind]]
        return bool(named) and all(self._all_codes[kind] for kind in named)

    def is_person(self, kinds: int) -> float:
        """From 0 to 1, how much entities of these kinds look like people."""
        return max((float(self._like_people[kind]) for kind in positions_of(kinds)), default=0.0)

    def is_place(self, kinds: int) -> float:
        return max((float(self._like_places[kind]) for kind in positions_of(kinds)), default=0.0)

    @cached_property
    def vectors(self) -> Vectors:
        """`[kinds, width]`: each kind by its members' names and by the relations that it has."""
        having = []
        for kind in range(self._kb.kinds.total):
            relations = [step // 2 for step in self._kb.steps_from(1 << kind)]
            having.append(self._schema.relation_vectors[relations].sum(axis=0))
        return unit_length(self._name_vectors + unit_length(np.stack(having)))

    @cached_property
    def subject(self) -> Vectors:
        """What the KB as a whole is about: the mean direction of its best connected entities' names."""
        _, nodes = self._kb.spellings
        hubs = nodes[np.argsort(-self._kb.degrees[nodes], kind="stable")[: 3 * _EXAMPLES]]
        return self._direction(*self._kb.names.gather(hubs))

    @cached_property
    def nouns(self) -> list[dict[str, float]]:
        """The roots of the nouns that may stand for each kind, with how surely they do."""
        return [self._nouns_of(kind) if names else {} for kind, names in enumerate(self._examples)]

    def _nouns_of(self, kind: int) -> dict[str, float]:
        """Sure ones stand in its members' names ("Ward 3") or in a relation that leads to it (`director`)."""
        schema, names = self._schema, self._examples[kind]
        shared = Counter(word for name in names for word in set(map(root, content_words(name))))
        sure = {word: 0.9 for word, count in shared.items() if count > max(len(names) * 0.4, 1)}
        steps = self._kb.steps_from(1 << kind)
        votes: dict[str, float] = defaultdict(float)
        for step in steps:
            relation, is_tail = divmod(step, 2)
            usual = self._usual_nouns(relation, bool(is_tail))
            for word, count in usual.items():
                votes[word] += count / max(usual.values())
            if schema.names_tail[relation]:
                words = schema.relation_words[relation]
                if is_tail and not self._kb.mutual[relation]:
                    sure.setdefault(root(words[-1]), 0.8)
                elif not is_tail and len(words) > 1:  # `loan fee`
                    votes[root(words[0])] += 1
        guessed = {word: min(0.3 + 0.7 * count / (len(steps) + 1), 0.66) for word, count in votes.items()}
        return guessed | sure

    def _usual_nouns(self, relation: int, is_tail: bool) -> Counter[str]:
        """The nouns that stood at this end of such a relation in the ranker's training."""
        usual: Counter[str] = Counter()
        for usage, _ in self._schema.synonyms[relation]:
            group = self._schema.wordings.groups[usage.group]
            is_turned = group.sort == "thing" and usage.of_tail != self._schema.tail_is_agent[relation]
            usual.update(set(map(root, group.tail_nouns if is_tail != is_turned else group.head_nouns)))
        return usual

    def _find_examples(self) -> list[list[str]]:
        """The names of each kind's best connected entities. Values, classes and small kinds get none."""
        kb = self._kb
        largest = set(np.argsort([-len(nodes) for nodes in kb.by_kind])[:_MOST_SKETCHED_KINDS].tolist())
        is_named = np.isnan(kb.values.numbers) & ~kb.values.is_flag
        is_named[list(kb.kinds.classes)] = False
        examples: list[list[str]] = [[] for _ in kb.by_kind]
        for kind in largest:
            named = kb.by_kind[kind][is_named[kb.by_kind[kind]]]
            best = named[np.argsort(-kb.degrees[named], kind="stable")[:_EXAMPLES]]
            examples[kind] = [name[:_LONGEST_EXAMPLE] for name in kb.names.gather(best)]
        return examples

    def _direction(self, *texts: str) -> Vectors:
        return unit_length(self._encoder.encode(texts, cached=True).sum(axis=0))

    @cached_property
    def _name_vectors(self) -> Vectors:
        self._encoder.encode(
            [name for names in self._examples for name in names], cached=True
        )  # As one batch.
        return np.stack([self._direction(*names) for names in self._examples])

    @cached_property
    def _lean_to_people(self) -> Floats:
        return self._name_vectors @ self._direction(*_PEOPLE) - self._name_vectors @ self._direction(*_PLACES)

    @cached_property
    def _like_people(self) -> Floats:
        return self._likeness(self._lean_to_people - 0.05, _PERSON_WORDS)

    @cached_property
    def _like_places(self) -> Floats:
        return self._likeness(-self._lean_to_people - 0.15, PLACE_WORDS)

    def _likeness(self, lean: Floats, words: tuple[str, ...]) -> Floats:
        """From 0 to 1: by how far the members' names lean that way, or by a class that is like `words`."""
        likeness: Floats = np.clip(0.5 + 4 * lean, 0, 1)
        cosines = self._schema.class_vectors @ self._encoder.encode(words, cached=True).T
        for kinds, cosine in zip(self._schema.class_kinds, cosines.max(axis=1), strict=True):
            held = list(positions_of(kinds))
            likeness[held] = np.maximum(likeness[held], np.clip((cosine - 0.45) * 4, 0, 1))
        return likeness
