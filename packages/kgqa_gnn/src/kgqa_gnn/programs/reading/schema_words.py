"""The words in the names of a KB's relations and classes, with their vectors and their known synonyms."""

from collections import defaultdict

from kgqa_gnn.programs.reading import english
from kgqa_gnn.programs.reading.english import content_words, root
from kgqa_gnn.programs.reading.vectors import PhraseEncoder, Vectors
from kgqa_gnn.programs.reading.wordings import Wordings
from kgqa_gnn.programs.schema.typed_kb import TypedKb

PLACE_WORDS = ("location", "city", "country", "building", "region", "located in")

_LONGEST_ABBREVIATION = 5


class SchemaWords:
    """Lists run over the relations, but for those that begin with `class`.

    Attributes:
        words: Every word of a name, once. `places` and `by_root` give positions in it.
        short_words: Those that may be abbreviations, with their positions.
        tail_is_agent: Whether the tail does or is what the name says.
        names_tail: Whether the name ends in a noun for the tail, as `plays position` does.
        synonyms: The groups of synonyms that hold the name, each with how surely it does.
        particles: The prepositions that go with the name or its synonyms.
        tells_place: The name's likeness to words for a place.
    """

    def __init__(self, kb: TypedKb, wordings: Wordings, encoder: PhraseEncoder) -> None:
        self.kb, self.wordings, self.encoder = kb, wordings, encoder
        classes = {node: kinds for node, kinds in kb.kinds.classes.items() if kinds}
        self.class_kinds = list(classes.values())
        self.class_words = [content_words(name) or [name] for name in map(kb.names.item, classes)]
        class_names = [" ".join(words) for words in self.class_words]
        self.relation_words = [content_words(name) or [name] for name in kb.relation_names]
        self._whole_names = {*map(str.lower, kb.relation_names), *class_names}

        self.words = sorted({word for name in (*self.relation_words, *self.class_words) for word in name})
        self.places = {word: at for at, word in enumerate(self.words)}
        self.by_root: dict[str, list[int]] = defaultdict(list)
        self.short_words: list[tuple[int, str]] = []
        for at, word in enumerate(self.words):
            self.by_root[root(word)].append(at)
            if len(word) <= _LONGEST_ABBREVIATION and not english.lemmas(word):
                self.short_words.append((at, word))

        self.word_vectors = encoder.encode(self.words, cached=True)
        self.relation_vectors = encoder.encode(kb.relation_names, cached=True)
        self.class_vectors = encoder.encode(class_names, cached=True)
        self.tells_place = (self.relation_vectors @ encoder.encode(PLACE_WORDS, cached=True).T).max(axis=1)

        relations = range(len(kb.relation_names))
        self.tail_is_agent = list(map(english.tail_is_agent, kb.relation_names))
        self.names_tail = list(map(self._names_tail, relations))
        self.synonyms = [list(wordings.of_relation(kb.relation_names[at], kb.sorts[at])) for at in relations]
        self.particles = list(map(self._particles, relations))
        self._single_synonyms: dict[int, tuple[list[bool], Vectors]] = {}

    def is_schema_word(self, word: str) -> bool:
        return root(word) in self.by_root

    def is_whole_name(self, word: str) -> bool:
        """Whether a word alone is the name of a relation or a class."""
        return english.singular(word) in self._whole_names

    def groups_of(self, relation: int) -> set[int]:
        return {usage.group for usage, _ in self.synonyms[relation]}

    def single_synonyms(self, relation: int) -> tuple[list[bool], Vectors]:
        """For each synonym of one word: whether it reads the relation from the other end, and its vector."""
        if relation not in self._single_synonyms:
            is_converse: dict[str, bool] = {}
            for own, _ in self.synonyms[relation]:
                for phrase, of_tail in self.wordings.groups[own.group].phrases():
                    if " " not in phrase and phrase not in english.LIGHT_VERBS:
                        is_converse[phrase] = of_tail != own.of_tail
            vectors = self.encoder.encode(list(is_converse), cached=True)
            self._single_synonyms[relation] = list(is_converse.values()), vectors
        return self._single_synonyms[relation]

    def _names_tail(self, relation: int) -> bool:
        *others, last = self.relation_words[relation]
        ends_in_noun = "NOUN" in english.lemmas(last) and self.kb.relation_names[relation].endswith(last)
        return ends_in_noun and (bool(others) or self.tail_is_agent[relation])

    def _particles(self, relation: int) -> set[str]:
        own = set(self.kb.relation_names[relation].split()) & english.PREPOSITIONS
        return own.union(*(self.wordings.particles[group] for group in self.groups_of(relation)))
