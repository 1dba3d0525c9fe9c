"""Which keys stand for one thing: by aliases, merges, splits and short names, in any document."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from chunk_kg.graph.entities import as_link
from chunk_kg.resolution.clusters import NameLink, NameLinkKind, resolve, with_namesakes_split
from chunk_kg.resolution.keys import name_form, name_key
from chunk_kg.resolution.short_names import find_short_names
from chunk_kg.store import Store
from chunk_kg.store.schema import CONFIRMED, NAME_LINK

# No key of a name holds this.
_AS = " as "


def stored_key(key: str) -> str:
    """The key under which a spelling's chunks are stored, even if a split has given it one of its own."""
    return key.partition(_AS)[0]


def _keys_of(link: NameLink) -> set[str]:
    return {name_key(link.first), name_key(link.second)}


class SameKeys:
    """Sets of keys, worked out as they are asked for. It holds for one revision of a group.

    A split can part two spellings of one key, such as "Apple Inc." and "Apple Corp". The one that was taken
    away then has a key of its own.

    Args:
        store: The group, with its links between names.
        index: Where its graph of names is.
    """

    def __init__(self, store: Store, index: Store) -> None:
        self._store = store
        self._index = index
        self._known: set[str] = set()
        self._sets: dict[str, frozenset[str]] = {}
        self._taken_forms: dict[str, set[str]] = defaultdict(set)
        self._short_names: dict[str, set[NameLink]] = defaultdict(set)
        self._first_words: set[str] = set()

    def __len__(self) -> int:
        return len(self._known)

    def load(self, keys: Iterable[str]) -> None:
        """Read what bears on `keys`, for the other methods."""
        frontier = set(map(stored_key, keys)) - self._known
        reached: set[str] = set()
        links: set[NameLink] = set()
        while frontier:
            reached |= frontier
            found = self._links_of(frontier)
            links |= found
            frontier = set().union(*map(_keys_of, found)) - reached
        self._join(links)
        self._known |= reached

    def is_split(self, key: str) -> bool:
        """Whether only the spelling tells which of this key's chunks are meant."""
        return stored_key(key) in self._taken_forms

    def own_key(self, key: str, spelling: str) -> str:
        """The key of a spelling that is stored under `key`."""
        if key in self._taken_forms and (form := name_form(spelling)) in self._taken_forms[key]:
            return f"{key}{_AS}{form}"
        return key

    def same(self, key: str) -> frozenset[str]:
        return self._sets.get(key) or frozenset([key])

    def canonical(self, key: str, spelling: str) -> str:
        """The one key that stands for all that are the same as this spelling's."""
        own = self.own_key(key, spelling)
        return min(self._sets[own]) if own in self._sets else own

    def _links_of(self, keys: Collection[str]) -> set[NameLink]:
        links: set[NameLink] = set()
        for end in NAME_LINK.indexed:
            links.update(map(as_link, self._store.nodes(NAME_LINK, keys, by=end)))
        self._load_short_names(keys)
        parted = [_keys_of(link) for link in links if link.kind == NameLinkKind.JUDGED_DIFFERENT]
        for key in self._short_names.keys() & keys:
            links.update(link for link in self._short_names[key] if _keys_of(link) not in parted)
        return {link for link in links if link.kind != NameLinkKind.JUDGED_DIFFERENT}

    def _load_short_names(self, keys: Collection[str]) -> None:
        confirmed = self._index.nodes(CONFIRMED, keys, by="key", fields=["first_word"])
        words = {node["first_word"] for node in confirmed} - self._first_words
        by_word = defaultdict(list)
        fields = ["first_word", "spelling", "kind", "key"]
        for node in self._index.nodes(CONFIRMED, words, by="first_word", fields=fields):
            by_word[node["first_word"]].append(node)
        for nodes in by_word.values():
            # Some words begin thousands of names, so look first whether any key begins another.
            keys_here = sorted({node["key"] for node in nodes})
            if not any(map(str.startswith, keys_here[1:], keys_here)):
                continue
            for short, full in find_short_names((node["spelling"], node["kind"]) for node in nodes):
                link = NameLink(NameLinkKind.JUDGED_SAME, short, full)
                for key in _keys_of(link):
                    self._short_names[key].add(link)
        self._first_words |= words

    def _join(self, links: Collection[NameLink]) -> None:
        for link in with_namesakes_split(links):
            if link.kind == NameLinkKind.SPLIT and len(_keys_of(link)) == 1:
                self._taken_forms[name_key(link.second)].add(name_form(link.second))
        spellings = {end for link in links for end in (link.first, link.second)}
        for cluster in resolve(spellings, links):
            keys = frozenset(self.own_key(name_key(spelling), spelling) for spelling in cluster.spellings)
            self._sets.update(dict.fromkeys(keys, keys))
