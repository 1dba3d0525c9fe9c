"""Finding an ontology's phrases among words, in time that does not grow with the number of phrases."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from chunk_kg.extract.text import folded_words, word_set
from chunk_kg.ontology import RelationType
from chunk_kg.ontology.model import GAP
from evigraph_common.text.names import fold

Key = TypeVar("Key", bound=Hashable)
Positions = tuple[int, ...]

_LONGEST_GAP = 7
_WORDS_REMEMBERED = 32_768
_GAP_STOPS = word_set("; but while although though whereas because")


class _Step(NamedTuple):
    words: frozenset[str]
    stems: tuple[str, ...]
    after_gap: bool

    def fits(self, word: str) -> bool:
        return word in self.words or word.startswith(self.stems)


def _steps(phrase: str) -> Iterator[_Step]:
    after_gap = False
    for part in fold(phrase).split():
        if "|" in part or "*" in part:
            choices = part.split("|")
            stems = tuple(choice[:-1] for choice in choices if choice.endswith("*"))
            yield _Step(frozenset(choices), stems, after_gap)
        elif part != GAP:
            for index, word in enumerate(folded_words(part)):
                yield _Step(frozenset([word]), (), after_gap and not index)
        after_gap = part == GAP


def _match(steps: Sequence[_Step], words: Sequence[str], start: int) -> Positions | None:
    if not steps:
        return ()
    for at in range(start, min(len(words), start + 1 + _LONGEST_GAP * steps[0].after_gap)):
        if steps[0].fits(words[at]) and (rest := _match(steps[1:], words, at + 1)) is not None:
            return (at, *rest)
        if words[at] in _GAP_STOPS:
            break
    return None


class PhraseIndex(Generic[Key]):
    def __init__(self, entries: Iterable[tuple[Key, Iterable[str]]]) -> None:
        self._by_opening: dict[str, list[tuple[Key, list[_Step]]]] = defaultdict(list)
        for key, phrases in entries:
            for steps in filter(None, (list(_steps(phrase)) for phrase in phrases)):
                for opening in steps[0].words:
                    self._by_opening[opening].append((key, steps[1:]))
        self._stem_lengths = sorted({len(word) - 1 for word in self._by_opening if word.endswith("*")})
        self._opened_by = lru_cache(maxsize=_WORDS_REMEMBERED)(self._phrases_opened_by)

    def find(self, words: Sequence[str]) -> list[tuple[Key, Positions]]:
        """Each phrase's key and the positions of its words, in the order of the folded `words`."""
        found: dict[tuple[Key, Positions], None] = {}
        for at, phrases in enumerate(map(self._opened_by, words)):
            for key, further_steps in phrases:
                if (further := _match(further_steps, words, at + 1)) is not None:
                    found[key, (at, *further)] = None
        return list(found)

    def _phrases_opened_by(self, word: str) -> tuple[tuple[Key, list[_Step]], ...]:
        openings = (word, *(f"{word[:size]}*" for size in self._stem_lengths if size <= len(word)))
        return tuple(phrase for opening in openings for phrase in self._by_opening.get(opening, ()))

    def keys_in(self, text: str) -> list[Key]:
        return list(dict.fromkeys(key for key, _ in self.find(folded_words(text))))


def phrase_list(*phrases: str) -> PhraseIndex[None]:
    return PhraseIndex([(None, phrases)])


class Trigger(NamedTuple):
    type: RelationType
    positions: Positions

    @property
    def first(self) -> int:
        return self.positions[0]

    @property
    def last(self) -> int:
        return self.positions[-1]

    def is_part_of(self, other: "Trigger") -> bool:
        return set(self.positions) < set(other.positions)


class Triggers:
    """The words that propose each of `types`."""

    def __init__(self, types: Iterable[RelationType]) -> None:
        self._types = {type_.name: type_ for type_ in types}
        self._triggers = PhraseIndex((name, _triggers_of(type_)) for name, type_ in self._types.items())
        self._exceptions = PhraseIndex((name, type_.exceptions) for name, type_ in self._types.items())

    def find(self, words: Sequence[str]) -> list[Trigger]:
        """The triggers outside their type's exceptions, less those within a longer one of the same type."""
        if not (matches := self._triggers.find(words)):
            return []
        excepted = {(name, at) for name, positions in self._exceptions.find(words) for at in positions}
        found = [
            Trigger(self._types[name], positions)
            for name, positions in matches
            if not any((name, at) in excepted for at in positions)
        ]
        return [t for t in found if not any(t.type is other.type and t.is_part_of(other) for other in found)]


def _triggers_of(type_: RelationType) -> Sequence[str]:
    """Without triggers of its own, a type is proposed by the first word of substance in each template."""
    if type_.triggers:
        return type_.triggers
    wordings = (folded_words(text.format(subject="", object="")) for text in type_.templates)
    return [word for words in wordings for word in [w for w in words if len(w) > 3][:1]]
