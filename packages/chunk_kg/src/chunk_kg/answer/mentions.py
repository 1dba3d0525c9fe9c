"""The entities that a question names, in full or in short."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from chunk_kg.records import Entity
from chunk_kg.resolution.keys import core_words, name_key

_TOKEN = re.compile(r"&|[^\W_]+(?:[-.&'’](?!s\b)[^\W_]+)*")
_MOST_NAME_WORDS = 10


@dataclass(frozen=True)
class Mention:
    """A name at `start:end` of a question, with every entity that it may mean: none if it is unknown."""

    text: str
    start: int
    end: int
    entities: tuple[Entity, ...]


class NameIndex:
    """`is_plain` tells the words that questions are made of, which do not pass for a name on their own."""

    def __init__(self, entities: Iterable[Entity], is_plain: Callable[[str], bool]) -> None:
        self._is_plain = is_plain
        self._entities = {entity.name: entity for entity in entities}
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_word: dict[str, set[str]] = defaultdict(set)
        for entity in self._entities.values():
            for spelling in (entity.name, *entity.aliases):
                self._by_key[name_key(spelling)].add(entity.name)
                for word in core_words(spelling):
                    self._by_word[word].add(entity.name)

    def mentions(self, question: str) -> list[Mention]:
        """Whole names, longest first; then each run of name-like words that is left, as a part of a name."""
        tokens = list(_TOKEN.finditer(question))
        is_cased = any(token[0][0].isupper() for token in tokens[1:]) and not question.isupper()
        found: dict[range, set[str]] = {}
        free = set(range(len(tokens)))

        def text(span: range) -> str:
            return question[tokens[span[0]].start() : tokens[span[-1]].end()]

        def is_capital(at: int) -> bool:
            return is_cased and at > 0 and tokens[at][0][0].isupper() and tokens[at][0] != "I"

        def is_unusual(at: int) -> bool:
            return not self._is_plain(tokens[at][0])

        for size in range(min(len(tokens), _MOST_NAME_WORDS), 0, -1):
            for span in (range(at, at + size) for at in range(len(tokens) - size + 1)):
                names = self._by_key.get(name_key(text(span))) if free.issuperset(span) else None
                if names and any(is_capital(at) or is_unusual(at) for at in span):
                    found[span] = names
                    free -= set(span)

        def is_name_like(at: int) -> bool:
            if is_cased and at > 0:
                return is_capital(at)
            word = tokens[at][0]
            return is_unusual(at) and (core_words(word)[0] in self._by_word or (is_cased and is_capital(1)))

        for span in _runs(sorted(filter(is_name_like, free)), lambda at: text(range(at - 1, at + 1))):
            names = set.intersection(*(self._by_word.get(word, set()) for word in core_words(text(span))))
            if names or any(map(is_unusual, span)):
                found[span] = names
        return [
            Mention(
                text(span),
                tokens[span[0]].start(),
                tokens[span[-1]].end(),
                tuple(self._entities[name] for name in sorted(found[span])),
            )
            for span in sorted(found, key=lambda span: span.start)
        ]


def _runs(places: list[int], pair_ending_at: Callable[[int], str]) -> Iterator[range]:
    """Consecutive places with no punctuation between them."""
    start = None
    for at in places:
        start = at if start is None else start
        if at + 1 not in places or re.search(r"[,;:?!]|\.\s|['’]s\b", pair_ending_at(at + 1)):
            yield range(start, at + 1)
            start = None
