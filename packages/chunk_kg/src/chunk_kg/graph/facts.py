"""Stored facts, found through their edges and given their entities' names."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from chunk_kg.graph import superseding
from chunk_kg.records.period import ALWAYS, Period
from chunk_kg.records.results import Fact
from chunk_kg.store import Store
from chunk_kg.store.schema import ACTIVE, CHUNK, FACT, MENTIONED_IN, NAME, PASSIVE, Label, Node

_COPIED = (
    *("uuid", "amount", "confidence", "quote", "start", "end", "chunk", "valid_at", "page", "content"),
    *("event_date", "role"),
)


def entity_uuid(store: Store, name: str) -> str:
    return store.uuid("entity", name)


def name_uuid(store: Store, spelling: str) -> str:
    return store.uuid("name", spelling)


def names_by_uuid(store: Store, label: Label, uuids: Collection[str]) -> dict[str, str]:
    return {node["uuid"]: node["name"] for node in store.nodes(label, uuids, fields=["uuid", "name"])}


def facts_of_entities(
    store: Store, names: Iterable[str], period: Period = ALWAYS, fields: Sequence[str] | None = None
) -> list[Node]:
    uuids = [entity_uuid(store, name) for name in names]
    edges = [*store.edges(ACTIVE, uuids), *store.edges(PASSIVE, uuids, at="target")]
    facts = {str(edge.fact_uuid) for edge in edges if period.holds(edge.valid_at)}
    return store.nodes(FACT, facts, fields=fields)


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
    rivals = _superseding_facts(store, nodes, names)
    names |= entity_names(store, spellings_of(rivals) - names.keys())
    fields = ["uuid", "source", "header_path", "order"]
    wanted = {node["chunk"] for node in (*nodes, *rivals)}
    chunks = {node["uuid"]: node for node in store.nodes(CHUNK, wanted, fields=fields)}
    documents = {uuid: chunk["source"] for uuid, chunk in chunks.items()}
    superseded = superseding.find_superseding(nodes, rivals, names, documents)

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
            superseded_by=superseded.get(node["uuid"]),
            **{name: node[name] for name in _COPIED},
        )
        for node in sorted(nodes, key=place)
    ]


def _superseding_facts(store: Store, facts: Sequence[Node], names: Mapping[str, str]) -> list[Node]:
    """Those about the objects of `facts`. A topic has many facts, and is party to no deal."""
    spellings = {fact["object_name"] for fact in facts if fact["object_kind"] != "topic"}
    objects = {names[spelling] for spelling in spellings if spelling in names}
    nearby = facts_of_entities(store, objects, fields=superseding.FIELDS)
    return [fact for fact in nearby if fact["supersedes"] and fact["object_name"]]
