"""A V1 graph in Neo4j: set aside under labels of its own, read, and deleted once it is converted."""

from typing import NamedTuple

from chunk_kg.store.neo4j import V1_NODES, Neo4jStore

_NODES_PER_DELETION = 2000
_ARGUMENT = "V1Entity|V1EntityNode"


class V1Document(NamedTuple):
    name: str
    file_type: str | None
    metadata: str | None


class V1Chunk(NamedTuple):
    id: str
    content: str
    document: str | None
    header_path: str | None
    topics: list[str]


class V1Fact(NamedTuple):
    id: str
    uuid: str | None
    content: str
    type: str
    confidence: float
    subjects: list[str]
    objects: list[str]
    chunks: list[str]


class V1Link(NamedTuple):
    cause: str
    effect: str
    reasoning: str | None


class V1Graph(NamedTuple):
    """Chunks and facts are in the order of their creation, the only trace of their order in the text."""

    documents: list[V1Document]
    chunks: list[V1Chunk]
    facts: list[V1Fact]
    links: list[V1Link]
    topic_iris: dict[str, str | None]


def set_aside(store: Neo4jStore) -> None:
    """Free the labels that both schemas use: a `FactNode` becomes a `V1FactNode`, and so on."""
    for label, condition in V1_NODES.items():
        store.run(
            f"MATCH (n:{label} {{group_id: $group}}) WHERE {condition} REMOVE n:{label} SET n:V1{label}"
        )


def _own(variable: str, label: str) -> str:
    return f"({variable}:{label} {{group_id: $group}})"


def read_v1(store: Neo4jStore) -> V1Graph:
    document, section = _own("d", "V1DocumentNode"), _own("s", "V1SectionNode")
    chunk, fact = _own("c", "V1EpisodicNode"), _own("f", "V1FactNode")
    topic, entity = _own("t", "V1TopicNode"), _own("e", _ARGUMENT)
    documents = f"""
        MATCH {document} WHERE d.name IS NOT NULL
        RETURN toString(d.name), toStringOrNull(d.file_type), toStringOrNull(d.metadata)"""
    chunks = f"""
        MATCH {chunk}
        OPTIONAL MATCH {section}-[:CONTAINS]->(c)
        WITH c, s ORDER BY s.doc_id, s.header_path
        WITH c, head(collect(s)) AS first, collect(s) AS sections
        RETURN elementId(c), coalesce(toString(c.content), ''),
            toString(coalesce(
                head([(c)-[:BELONGS_TO]-{document} | d.name]),
                head([(first)-[:PART_OF|TALKS_ABOUT]-{document} | d.name]),
                first.doc_id, c.source)),
            toString(first.header_path),
            reduce(names = [], s IN sections |
                names + [(s)-[:DISCUSSES|IS_DISCUSSED_IN]-{topic} | toString(t.name)])
        ORDER BY c.created_at, c.uuid, c.content"""
    facts = f"""
        MATCH {fact}
        RETURN elementId(f), toString(f.uuid), coalesce(toString(f.content), ''),
            coalesce(toString(f.fact_type), ''), coalesce(toFloatOrNull(f.confidence), 1.0),
            [{entity}-[:PERFORMED]->(f) | toString(coalesce(e.name, e.uri))],
            [(f)-[:TARGET]->{entity} | toString(coalesce(e.name, e.uri))],
            [(f)-[:MENTIONED_IN]->{chunk} | elementId(c)]
        ORDER BY f.created_at, f.uuid, f.content"""
    links = f"""
        MATCH {fact}-[r:CAUSES]->{_own("effect", "V1FactNode")}
        RETURN elementId(f), elementId(effect), toStringOrNull(r.reasoning) ORDER BY r.reasoning"""
    topics = f"MATCH {topic} RETURN toString(t.name), toStringOrNull(coalesce(t.fibo_uri, t.fibo_id))"
    return V1Graph(
        documents=[V1Document(*row) for row in store.run(documents)],
        chunks=[V1Chunk(*row) for row in store.run(chunks)],
        facts=[V1Fact(*row) for row in store.run(facts)],
        links=[V1Link(*row) for row in store.run(links)],
        topic_iris={row[0]: row[1] for row in store.run(topics)},
    )


def keep_facts(store: Neo4jStore, ids: list[str]) -> None:
    """Mark these facts, with their arguments, so that `delete_some` leaves them."""
    store.run(
        f"MATCH {_own('f', 'V1FactNode')} WHERE elementId(f) IN $ids SET f.unconverted = true "
        f"WITH f MATCH (f)-[:PERFORMED|TARGET]-{_own('e', _ARGUMENT)} SET e.unconverted = true",
        ids=ids,
    )


def delete_some(store: Neo4jStore) -> bool:
    """Delete one batch of the nodes set aside. Returns whether there were any."""
    labels = "|".join(f"V1{label}" for label in V1_NODES)
    query = f"MATCH {_own('n', labels)} WHERE n.unconverted IS NULL WITH n LIMIT $most DETACH DELETE n"
    return bool(store.run(f"{query} RETURN count(*)", most=_NODES_PER_DELETION)[0][0])
