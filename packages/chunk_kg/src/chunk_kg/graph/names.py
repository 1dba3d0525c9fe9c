"""Entities and documents, found by what users call them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from chunk_kg.graph.facts import entity_uuid
from chunk_kg.records.results import Entity
from chunk_kg.resolution.keys import name_form, name_key
from chunk_kg.store import Store
from chunk_kg.store.schema import ENTITY, NAME, Node
from evigraph_common.errors import InputError, preview

_NAME_FIELDS = ["spelling", "key", "entity", "facts"]


def match_names(store: Store, names: Iterable[str]) -> dict[str, Node]:
    """The stored spelling that is closest to each of `names`, for those that have one."""
    keys = {name: name_key(name) for name in names}
    by_key = defaultdict(list)
    for node in store.nodes(NAME, set(keys.values()), by="key", fields=_NAME_FIELDS):
        by_key[node["key"]].append(node)

    def closest(name: str) -> Node:
        # Only a split leaves one key with two entities.
        return min(
            by_key[keys[name]],
            key=lambda n: (n["spelling"] != name, name_form(n["spelling"]) != name_form(name), n["spelling"]),
        )

    return {name: closest(name) for name, key in keys.items() if key in by_key}


def require_name(store: Store, name: str) -> Node:
    if found := match_names(store, [name]):
        return found[name]
    spellings = [node["spelling"] for node in store.nodes(NAME, fields=["spelling"])]
    raise unknown_error("entity", name, store, spellings)


def unknown_error(what: str, name: str, store: Store, known: Collection[str]) -> InputError:
    from rapidfuzz import fuzz, process, utils

    close = process.extract(
        name[:200],
        sorted(known),
        scorer=fuzz.WRatio,
        processor=utils.default_process,
        limit=3,
        score_cutoff=80,
    )
    hint = f"; did you mean {preview(match[0] for match in close)}?" if close else ""
    return InputError(f"group {store.group!r} has no {what} {preview([name])}{hint}")


def read_entities(store: Store, names: Collection[str] | None) -> dict[str, Entity]:
    """The entities with exactly these names, or all of them."""
    spellings = defaultdict(list)
    for node in store.nodes(NAME, names, by="entity", fields=_NAME_FIELDS):
        spellings[node["entity"]].append(node)
    uuids = None if names is None else [entity_uuid(store, name) for name in names]
    return {
        name: Entity(
            name=name,
            aliases=tuple(sorted(n["spelling"] for n in spellings[name] if n["spelling"] != name)),
            facts=sum(n["facts"] for n in spellings[name]),
            summary=node["summary"],
        )
        for node in store.nodes(ENTITY, uuids, fields=["name", "summary"])
        if (name := node["name"])
    }
