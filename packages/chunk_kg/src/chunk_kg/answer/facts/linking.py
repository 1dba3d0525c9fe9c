"""The entities that a question names, in full or in short."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from chunk_kg.graph.name_graph import NameGraph
from chunk_kg.records.results import Entity
from chunk_kg.resolution.keys import core_words, name_form, name_key

# A possessive is no part of a name, and tells the reasoner whose buyer or partner is meant.
_TOKEN = re.compile(r"&|(?!(?<=['’])[sS]\b)[^\W_]+(?:[-.&'’](?![sS]\b)[^\W_]+)*")
_BREAK = re.compile(r"[,;:?!]|\.\s|['’][sS]?\s")
_MOST_NAME_WORDS = 10


@dataclass(frozen=True)
class LinkedName:
    """A name at `start:end` of a question, with every entity that it may mean: none if it is unknown."""

    text: str
    start: int
    end: int
    entities: tuple[Entity, ...]


class _Words:
    """A question's words, and what their spelling says about being a name."""

    def __init__(self, question: str, is_plain: Callable[[str], bool]) -> None:
        self._question = question
        self._tokens = list(_TOKEN.finditer(question))
        words = [token[0] for token in self._tokens]
        # The first word's capital says nothing.
        self.capital = [at > 0 and word[0].isupper() and word != "I" for at, word in enumerate(words)]
        if question.isupper():
            self.capital = [False] * len(words)
        self.unusual = [not is_plain(word) for word in words]

    def __len__(self) -> int:
        return len(self._tokens)

    def offsets(self, span: range) -> tuple[int, int]:
        return self._tokens[span[0]].start(), self._tokens[span[-1]].end()

    def text(self, span: range) -> str:
        return self._question[slice(*self.offsets(span))]

    def stands_out(self, at: int) -> bool:
        return self.capital[at] or self.unusual[at]

    def runs(self, places: set[int]) -> Iterator[range]:
        """Consecutive places with no punctuation between them."""
        start = None
        for at in sorted(places):
            start = at if start is None else start
            if at + 1 not in places or _BREAK.search(self.text(range(at, at + 2))):
                yield range(start, at + 1)
                start = None


class EntityLinker:
    """`is_plain` tells the words that questions are made of, which do not pass for a name on their own."""

    def __init__(self, entities: Iterable[Entity], names: NameGraph, is_plain: Callable[[str], bool]) -> None:
        self._names = names
        self._is_plain = is_plain
        self._entities = {entity.name: entity for entity in entities}
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_form: dict[str, set[str]] = defaultdict(set)
        self._by_word: dict[str, set[str]] = defaultdict(set)
        for entity in self._entities.values():
            for spelling in (entity.name, *entity.aliases):
                self._by_key[name_key(spelling)].add(entity.name)
                self._by_form[name_form(spelling)].add(entity.name)
                for word in core_words(spelling):
                    self._by_word[word].add(entity.name)

    def link(self, question: str) -> list[LinkedName]:
        """Whole names; then each run of name-like words that is left, as a part of a name."""
        words = _Words(question, self._is_plain)
        found = self._whole_names(words)
        left = set(range(len(words))).difference(*found)
        for span in words.runs({at for at in left if self._is_name_like(words, at)}):
            holders = (self._by_word.get(word, set()) for word in core_words(words.text(span)))
            if (names := set.intersection(*holders)) or any(words.unusual[at] for at in span):
                found[span] = names
        return [
            LinkedName(
                words.text(span), *words.offsets(span), tuple(map(self._entities.__getitem__, sorted(names)))
            )
            for span, names in sorted(found.items(), key=lambda item: item[0].start)
        ]

    def _whole_names(self, words: _Words) -> dict[range, set[str]]:
        """The longest first."""
        found: dict[range, set[str]] = {}
        left = set(range(len(words)))
        for size in range(min(len(words), _MOST_NAME_WORDS), 0, -1):
            for span in (range(at, at + size) for at in range(len(words) - size + 1)):
                if not left.issuperset(span) or not any(map(words.stands_out, span)):
                    continue
                key = name_key(words.text(span))
                # A key drops legal forms, and the "as" of "hired Ann as chief" is one too.
                is_padded = (
                    size > 1 and not words.stands_out(span[-1]) and key == name_key(words.text(span[:-1]))
                )
                if key in self._by_key and not is_padded:
                    found[span] = self._entities_called(words.text(span))
                    left -= set(span)
        return found

    def _entities_called(self, name: str) -> set[str]:
        key = name_key(name)
        # Where a split has left one key with two entities, the legal form tells which is meant.
        entities = set(self._by_form.get(name_form(name)) or self._by_key[key])
        # A short name in another document may have become an entity of its own.
        (same,) = self._names.same_keys([self._names.key_of(name)]).values()
        for other in same - {key}:
            entities.update(self._by_key.get(other, ()))
        return entities

    def _is_name_like(self, words: _Words, at: int) -> bool:
        if at > 0 and any(words.capital):
            return words.capital[at]
        is_known = core_words(words.text(range(at, at + 1)))[0] in self._by_word
        return words.unusual[at] and (is_known or (at == 0 and any(words.capital[1:2])))
