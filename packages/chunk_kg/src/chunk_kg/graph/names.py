"""Entities and documents, found by what users call them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from chunk_kg.graph.facts import entity_uuid
from chunk_kg.graph.spellings import SPELLING_FIELDS, read_spellings
from chunk_kg.records.results import Entity
from chunk_kg.resolution.keys import name_form, name_key
from chunk_kg.store import Store
from chunk_kg.store.schema import ENTITY, NAME, Node
from evigraph_common.errors import InputError, preview


def match_names(store: Store, names: Collection[str]) -> dict[str, Node]:
    """The known spelling that is closest to each of `names`, for those that have one."""
    keys = set(map(name_key, names))
    found = _closest(names, store.nodes(NAME, keys, by="key", fields=SPELLING_FIELDS))
    inexact = [n for n in names if n not in found or name_form(found[n]["spelling"]) != name_form(n)]
    return found | _closest(inexact, read_spellings(store, inexact)) if inexact else found


def _closest(names: Iterable[str], spellings: Iterable[Node]) -> dict[str, Node]:
    by_key = defaultdict(list)
    for node in spellings:
        by_key[node["key"]].append(node)

    def closest(name: str) -> Node:
        # Only a split leaves one key with two entities.
        return min(
            by_key[name_key(name)],
            key=lambda n: (n["spelling"] != name, name_form(n["spelling"]) != name_form(name), n["spelling"]),
        )

    return {name: closest(name) for name in names if name_key(name) in by_key}


def require_name(store: Store, name: str) -> Node:
    if found := match_names(store, [name]):
        return found[name]
    spellings = [node["spelling"] for node in read_spellings(store, None)]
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


def read_entities(
    store: Store, names: Collection[str] | None, *, in_facts: bool = False
) -> dict[str, Entity]:
    """The entities with exactly these names, or all. `in_facts` leaves out the spellings of no fact."""
    if in_facts:
        nodes = store.nodes(NAME, names, by="entity", fields=SPELLING_FIELDS)
    else:
        nodes = read_spellings(store, names)
    spellings = defaultdict(list)
    for node in nodes:
        spellings[node["entity"]].append(node)
    uuids = None if names is None else [entity_uuid(store, name) for name in names]
    summaries = {
        node["name"]: node["summary"] for node in store.nodes(ENTITY, uuids, fields=["name", "summary"])
    }
    entities = {}
    for name in spellings.keys() if names is None else spellings.keys() & names:
        entities[name] = Entity(
            name=name,
            aliases=tuple(sorted(n["spelling"] for n in spellings[name] if n["spelling"] != name)),
            facts=sum(n["facts"] for n in spellings[name]),
            summary=summaries.get(name, ""),
        )
    return entities
