"""Stored facts, found through their edges and given their entities' names."""

from collections.abc import Collection, Iterable, Sequence

from chunk_kg.records.period import ALWAYS, Period
from chunk_kg.records.results import Fact
from chunk_kg.store import Store
from chunk_kg.store.schema import ACTIVE, CHUNK, FACT, MENTIONED_IN, NAME, PASSIVE, Label, Node

_COPIED = ("uuid", "amount", "confidence", "quote", "start", "end", "chunk", "valid_at", "page", "content")


def entity_uuid(store: Store, name: str) -> str:
    return store.uuid("entity", name)


def name_uuid(store: Store, spelling: str) -> str:
    return store.uuid("name", spelling)


def names_by_uuid(store: Store, label: Label, uuids: Collection[str]) -> dict[str, str]:
    return {node["uuid"]: node["name"] for node in store.nodes(label, uuids, fields=["uuid", "name"])}


def facts_of_entities(store: Store, names: Iterable[str], period: Period = ALWAYS) -> list[Node]:
    uuids = [entity_uuid(store, name) for name in names]
    edges = [*store.edges(ACTIVE, uuids), *store.edges(PASSIVE, uuids, at="target")]
    return store.nodes(FACT, {str(edge.fact_uuid) for edge in edges if period.holds(edge.valid_at)})


def facts_of_chunks(store: Store, chunks: Collection[str], fields: Sequence[str] | None = None) -> list[Node]:
    edges = store.edges(MENTIONED_IN, chunks, at="target")
    return store.nodes(FACT, [edge.source for edge in edges], fields=fields)


def spellings_of(facts: Iterable[Node]) -> set[str]:
    return {fact[role] for fact in facts for role in ("subject_name", "object_name") if fact[role]}


def entity_names(store: Store, spellings: Iterable[str]) -> dict[str, str]:
    """The name of the entity that each spelling belongs to."""
    uuids = [name_uuid(store, spelling) for spelling in spellings]
    return {
        node["spelling"]: node["entity"] for node in store.nodes(NAME, uuids, fields=["spelling", "entity"])
    }


def as_facts(store: Store, nodes: Sequence[Node]) -> list[Fact]:
    """Public records, oldest first and then in reading order. Those with no date come last."""
    names = entity_names(store, spellings_of(nodes))
    fields = ["uuid", "source", "header_path", "order"]
    chunks = {node["uuid"]: node for node in store.nodes(CHUNK, {n["chunk"] for n in nodes}, fields=fields)}

    def place(node: Node) -> tuple[str, str, int, int, int]:
        chunk = chunks[node["chunk"]]
        return node["valid_at"] or "~", chunk["source"], chunk["order"], node["start"], node["position"]

    return [
        Fact(
            type=node["fact_type"],
            subject=names.get(node["subject_name"]),
            object=names.get(node["object_name"]),
            document=chunks[node["chunk"]]["source"],
            header_path=chunks[node["chunk"]]["header_path"],
            **{name: node[name] for name in _COPIED},
        )
        for node in sorted(nodes, key=place)
    ]
