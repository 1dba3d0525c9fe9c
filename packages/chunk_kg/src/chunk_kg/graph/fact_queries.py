"""The nodes of facts, chosen by what users call their types and parties."""

from collections.abc import Collection

from chunk_kg.graph.facts import entity_uuid, facts_of_chunks, facts_of_entities
from chunk_kg.graph.group import read_ontology
from chunk_kg.graph.names import match_names, require_name, unknown_error
from chunk_kg.records.extraction import STATEMENT
from chunk_kg.records.period import Period
from chunk_kg.store import Store
from chunk_kg.store.schema import ACTIVE, FACT, Node


def select_facts(
    store: Store,
    types: Collection[str] | None,
    entities: Collection[str] | None,
    chunks: Collection[str] | None,
    period: Period,
) -> list[Node]:
    """Those that pass every filter that is given. An unknown type or entity raises `InputError`."""
    names = None if types is None else set(map(_type_name, types))
    if entities is not None:
        nodes = facts_of_entities(store, _entity_names(store, entities), period)
    elif chunks is not None:
        nodes = facts_of_chunks(store, chunks)
    else:
        nodes = store.nodes(FACT, names, by="fact_type", period=period)
    within = None if chunks is None else set(chunks)
    nodes = [
        node
        for node in nodes
        if (names is None or node["fact_type"] in names)
        and (within is None or node["chunk"] in within)
        and period.holds(node["valid_at"])
    ]
    if names and not nodes:
        _require_types(store, "type", names, {STATEMENT, *(t.name for t in read_ontology(store).types)})
    return nodes


def facts_with_subject(store: Store, entity: str) -> list[Node]:
    name = require_name(store, entity)["entity"]
    edges = store.edges(ACTIVE, [entity_uuid(store, name)])
    return store.nodes(FACT, [str(edge.fact_uuid) for edge in edges])


def facts_with_passive(store: Store, passive_type: str) -> list[Node]:
    """The active name serves too."""
    name = _type_name(passive_type)
    if nodes := store.nodes(FACT, [name], by="passive"):
        return nodes
    known = {text for t in read_ontology(store).types for text in (t.name, t.passive) if text}
    _require_types(store, "passive type", {name}, known)
    return [node for node in store.nodes(FACT, [name], by="fact_type") if node["passive"]]


def _type_name(text: str) -> str:
    return "_".join(text.upper().replace("-", " ").split())


def _entity_names(store: Store, names: Collection[str]) -> set[str]:
    found = match_names(store, names)
    return {(found.get(name) or require_name(store, name))["entity"] for name in names}


def _require_types(store: Store, what: str, names: set[str], known: set[str]) -> None:
    for name in sorted(names - known):
        if not store.nodes(FACT, [name], by="fact_type", fields=["uuid"]):
            raise unknown_error(what, name, store, known)
