"""Each spelling with its entity, whether or not a typed fact names it.

The spellings in facts are stored with their entities. Those that only a heading, a tagger or a user's merge
confirms are resolved here when they are read, so they never rename a stored entity.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from chunk_kg.graph.entities import as_link, follow_name_links
from chunk_kg.graph.name_index import has_names, key_uuid
from chunk_kg.resolution.clusters import Cluster, NameLink, NameLinkKind, plainest, resolve
from chunk_kg.resolution.keys import name_form, name_key
from chunk_kg.store import Store
from chunk_kg.store.schema import CONFIRMED, KEY, NAME, NAME_LINK, Node

SPELLING_FIELDS = ("spelling", "key", "entity", "facts")


def read_spellings(store: Store, around: Iterable[str] | None) -> list[Node]:
    """The spellings of every entity that one of the names `around` could belong to, or of all."""
    keys: set[str] | None = None
    if around is None:
        links = set(map(as_link, store.nodes(NAME_LINK)))
    else:
        keys, links = follow_name_links(store, around)
    stored = store.nodes(NAME, keys, by="key", fields=SPELLING_FIELDS)
    if not has_names(store):
        return stored

    confirmed = store.nodes(CONFIRMED, keys, by="key", fields=["spelling", "key"])
    others = {node["spelling"]: node["key"] for node in confirmed}
    decided = [link for link in links if link.kind in (NameLinkKind.MERGED, NameLinkKind.SPLIT)]
    others |= linked_keys(store, {end for link in decided for end in (link.first, link.second)})
    owners = {node["spelling"]: node["entity"] for node in stored}
    forms = set(map(name_form, owners))
    stored_keys = {node["key"] for node in stored}
    others = {s: key for s, key in others.items() if key not in stored_keys or name_form(s) not in forms}
    if not others:
        return stored

    added = []
    in_facts = {node["spelling"]: node["key"] for node in stored if node["facts"]}
    for cluster in _clusters(in_facts | others, links):
        known = sorted(owners[spelling] for spelling in cluster.spellings if spelling in owners)
        entity = known[0] if known else cluster.name
        for spelling in cluster.spellings.difference(owners):
            key = others.get(spelling) or name_key(spelling)
            added.append({"spelling": spelling, "key": key, "entity": entity, "facts": 0})
    return stored + added


def linked_keys(store: Store, spellings: Collection[str]) -> dict[str, str]:
    """The key of each spelling that some chunk mentions or is about."""
    keys = {spelling: name_key(spelling) for spelling in spellings}
    present = {node["key"] for node in store.nodes(KEY, [key_uuid(store, key) for key in keys.values()])}
    return {spelling: key for spelling, key in keys.items() if key in present}


def _clusters(keys: dict[str, str], links: Collection[NameLink]) -> Iterator[Cluster]:
    """As `resolve`, but quick for the many spellings that no link touches."""
    linked = {name_key(end) for link in links for end in (link.first, link.second)}
    yield from resolve([spelling for spelling, key in keys.items() if key in linked], links)
    by_key = defaultdict(list)
    for spelling, key in keys.items():
        if key not in linked:
            by_key[key].append(spelling)
    for spellings in by_key.values():
        yield Cluster(plainest(spellings), frozenset(spellings))
