"""The graph of names, read in batches: which chunks mention a name, and which are about it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec

from chunk_kg.graph.group import read_group
from chunk_kg.graph.name_index import has_names, key_uuid, read_names
from chunk_kg.graph.name_migration import names_in_memory
from chunk_kg.graph.same_keys import SameKeys, stored_key
from chunk_kg.graph.terms import query_words
from chunk_kg.resolution.keys import name_key
from chunk_kg.store import Store
from chunk_kg.store.base import T
from chunk_kg.store.schema import CHUNK, IS_ABOUT, MENTIONS, Route

P = ParamSpec("P")

MOST_CHUNKS = 300
"""A name in more chunks than this singles out none of them."""

_MOST_CACHED_KEYS = 500_000
_MOST_NAME_WORDS = 14
_MOST_TEXT_WORDS = 400
_WORD = re.compile(r"&|(?!(?<=['’])[sS]\b)[^\W_]+(?:(?:[.&\u0300-\u036f]+|['’](?![sS]\b))[^\W_]+)*")


class KeyedMention(NamedTuple):
    """A name at `start:end` of a chunk's content, within the sentence or table row given."""

    key: str
    start: int
    end: int
    sentence_start: int
    sentence_end: int


class StoredNames(NamedTuple):
    """The names of one chunk.

    Attributes:
        subjects: The keys of what it is about: real names first, then its other headings.
        mentions: The names in its content, in order.
        subject_texts: Each subject as it is written.
        speaker: The name that "we" or "the Company" stands for in it, as it is written.
    """

    subjects: tuple[str, ...]
    mentions: tuple[KeyedMention, ...]
    subject_texts: tuple[str, ...]
    speaker: str | None


class NameSpan(NamedTuple):
    """A name at `start:end` of a text."""

    key: str
    start: int
    end: int


def _current(method: Callable[Concatenate["NameGraph", P], T]) -> Callable[Concatenate["NameGraph", P], T]:
    @wraps(method)
    def read(self: "NameGraph", /, *arguments: P.args, **options: P.kwargs) -> T:
        def work() -> T:
            self._follow_revision()
            return self._index.read(lambda: method(self, *arguments, **options))

        return self._store.read(work)

    return read


class NameGraph:
    """The names that link a group's chunks, which are given by their uuids.

    A key stands for a name and all that are the same: its aliases, merged names and short names. So the keys
    that are returned compare with `==`, until the group changes. Mention meets subject only here, and the
    order of ingestion cannot matter. Make several calls inside one `store.read` to see one state.

    Args:
        store: The group. One of version 1, which could not be migrated, has its names derived in memory.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = store
        self._state: tuple[int | None, str | None] | None = None
        self._forget()

    def _forget(self) -> None:
        self._keys = SameKeys(self._store, self._index)
        self._counts: dict[Route, dict[str, int]] = {MENTIONS: {}, IS_ABOUT: {}}
        self._chunk_count: int | None = None

    def _follow_revision(self) -> None:
        record = read_group(self._store)
        state = record["format_version"], record["revision"]
        if state != self._state:
            self._index = self._store if has_names(self._store) else names_in_memory(self._store)
        if state != self._state or len(self._keys) > _MOST_CACHED_KEYS:
            self._state = state
            self._forget()

    @_current
    def chunk_count(self) -> int:
        """The number of the group's chunks."""
        if self._chunk_count is None:
            self._chunk_count = self._store.count(CHUNK)
        return self._chunk_count

    @_current
    def key_of(self, name: str) -> str:
        """The key of a name as it is written, whether or not a chunk has it."""
        key = name_key(name)
        self._keys.load([key])
        return self._keys.canonical(key, name)

    @_current
    def same_keys(self, keys: Collection[str]) -> dict[str, frozenset[str]]:
        """For each key, all that stand for the same thing, itself among them."""
        self._keys.load(keys)
        return {key: self._keys.same(key) for key in keys}

    @_current
    def names_of(self, chunks: Collection[str]) -> dict[str, StoredNames]:
        """The names of each of `chunks` that exists."""
        return self._names_of(chunks)

    @_current
    def chunks_about(self, keys: Collection[str], most: int = MOST_CHUNKS) -> dict[str, list[str]]:
        """For each key, the chunks that have it as a subject, sorted; none if there are more than `most`."""
        return self._few_chunks(IS_ABOUT, keys, most)

    @_current
    def chunks_mentioning(self, keys: Collection[str], most: int = MOST_CHUNKS) -> dict[str, list[str]]:
        """For each key, the chunks that mention it, sorted; none if there are more than `most`."""
        return self._few_chunks(MENTIONS, keys, most)

    @_current
    def mention_counts(self, keys: Collection[str]) -> dict[str, int]:
        """For each key, the number of chunks that mention it."""
        return self._count(MENTIONS, keys)

    @_current
    def subject_counts(self, keys: Collection[str]) -> dict[str, int]:
        """For each key, the number of chunks that are about it."""
        return self._count(IS_ABOUT, keys)

    @_current
    def subject_keys(self, text: str) -> list[NameSpan]:
        """The subjects that a question names, in any case, in its order. Of two that overlap, the longer."""
        candidates = list(_possible_names(text))
        self._keys.load(span.key for span in candidates)
        spans = [s._replace(key=self._keys.canonical(s.key, text[s.start : s.end])) for s in candidates]
        counts = self._count(IS_ABOUT, {span.key for span in spans})
        found: list[NameSpan] = []
        for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
            if counts[span.key] and all(
                span.end <= other.start or other.end <= span.start for other in found
            ):
                found.append(span)
        return sorted(found, key=lambda span: span.start)

    def _names_of(self, chunks: Collection[str]) -> dict[str, StoredNames]:
        nodes = self._index.nodes(CHUNK, chunks, fields=["uuid", "names", "content"])
        stored = [read_names(node["names"]) for node in nodes]
        self._keys.load(row[0] for names in stored for row in (*names["subjects"], *names["mentions"]))
        found = {}
        for node, names in zip(nodes, stored, strict=True):
            subjects: dict[str, str] = {}
            for key, text in names["subjects"]:
                subjects.setdefault(self._keys.canonical(key, text), text)
            mentions = []
            for key, start, end, *sentence in names["mentions"]:
                canonical = self._keys.canonical(key, node["content"][start:end])
                mentions.append(KeyedMention(canonical, start, end, *sentence))
            found[node["uuid"]] = StoredNames(
                tuple(subjects), tuple(mentions), tuple(subjects.values()), names["speaker"]
            )
        return found

    def _count(self, route: Route, keys: Collection[str]) -> dict[str, int]:
        counts = self._counts[route]
        unknown = set(keys).difference(counts)
        self._keys.load(unknown)
        lone = {key for key in unknown if len(self._keys.same(key)) == 1 and not self._keys.is_split(key)}
        uuids = {key: key_uuid(self._store, key) for key in lone}
        degrees = self._index.count_arriving(route, uuids.values())
        for key, uuid in uuids.items():
            counts[key] = degrees.get(uuid, 0)
        # A chunk that has a name in two forms counts once.
        for key, chunks in self._chunks(route, unknown - lone).items():
            counts[key] = len(chunks)
        return {key: counts[key] for key in keys}

    def _few_chunks(self, route: Route, keys: Collection[str], most: int) -> dict[str, list[str]]:
        counts = self._count(route, keys)
        found = self._chunks(route, [key for key, count in counts.items() if 0 < count <= most])
        return {key: sorted(found.get(key, ())) for key in keys}

    def _chunks(self, route: Route, keys: Collection[str]) -> dict[str, set[str]]:
        uuids = {
            same: key_uuid(self._store, stored_key(same)) for key in keys for same in self._keys.same(key)
        }
        sources = defaultdict(list)
        for edge in self._index.edges(route, uuids.values(), at="target"):
            sources[edge.target].append(edge.source)
        found = {}
        for key in keys:
            same = self._keys.same(key)
            chunks = {chunk for other in same for chunk in sources[uuids[other]]}
            if any(map(self._keys.is_split, same)):
                chunks = self._having(route, min(same), chunks)
            found[key] = chunks
        return found

    def _having(self, route: Route, key: str, chunks: Collection[str]) -> set[str]:
        """Those of `chunks` that spell a split name in the way that `key` stands for."""
        found = set()
        for uuid, names in self._names_of(chunks).items():
            keys = names.subjects if route == IS_ABOUT else [mention.key for mention in names.mentions]
            if key in keys:
                found.add(uuid)
        return found


def _possible_names(text: str) -> Iterator[NameSpan]:
    """Every run of words that could be a name, with its stored key."""
    words = list(_WORD.finditer(text))[:_MOST_TEXT_WORDS]
    for first, opening in enumerate(words):
        if opening[0] == "the":  # A key leaves it out.
            continue
        shorter = None
        for last in words[first : first + _MOST_NAME_WORDS]:
            name = text[opening.start() : last.end()]
            key = name_key(name)
            # A key drops legal forms, and the "as" of "hired Ann as chief" is one too.
            is_padded = key == shorter and last[0].islower()
            is_capitalised = first > 0 and not name.islower()
            if not is_padded and (is_capitalised or query_words(name)):
                yield NameSpan(key, opening.start(), last.end())
            shorter = key
