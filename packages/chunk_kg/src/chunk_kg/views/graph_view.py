"""What the explorer shows: facts and causes, with the chunks that state them."""

from collections.abc import Sequence

from chunk_kg.graph.graph import Graph
from chunk_kg.records.dates import DateLike
from chunk_kg.records.extraction import STATEMENT, CausalKind
from chunk_kg.records.results import Causation, Chunk, Entity, Fact
from chunk_kg.views.mentions import chunks_naming, entities_around
from evigraph_common.errors import InputError
from evigraph_common.limits import EXPLORER_FACTS
from evigraph_common.schemas import Schema


class Place(Schema):
    """The words at `start:end` of a chunk's content."""

    chunk: str
    start: int
    end: int


class ShownFact(Place):
    """A typed fact, without what its chunk says already."""

    uuid: str
    type: str
    subject: str | None
    object: str | None
    amount: str | None
    role: str | None
    event_date: str | None
    superseded_by: str | None
    confidence: float


class ShownEnd(Place):
    """A cause or an effect."""

    content: str


class ShownCause(Schema):
    """A causal link, with the entities that its sentences name or its chunks are about."""

    cause: ShownEnd
    effect: ShownEnd
    kind: CausalKind
    inferred: bool
    confidence: float
    entities: list[str]


class GraphView(Schema):
    """A group's graph, or its part within `hops` of the entity `centre`."""

    centre: str | None
    hops: int
    facts: list[ShownFact]
    causes: list[ShownCause]
    chunks: dict[str, Chunk]
    aliases: dict[str, tuple[str, ...]]


def view_graph(
    graph: Graph, entity: str | None, *, hops: int, since: DateLike | None, until: DateLike | None
) -> GraphView:
    """Read one state of the graph. Too many facts, or an argument that is not valid, raise `InputError`."""
    if hops < 1:
        raise InputError(f"hops must be 1 or more, not {hops}")
    return graph.store.read(lambda: _view(graph, entity, hops, since, until))


def _view(
    graph: Graph, entity: str | None, hops: int, since: DateLike | None, until: DateLike | None
) -> GraphView:
    if entity is None:
        facts = graph.facts(since=since, until=until)
    else:
        facts = _facts_around(graph, entity, hops, since, until)
    if len(facts) > EXPLORER_FACTS:
        raise InputError(
            f"{len(facts):,} facts are past the limit of {EXPLORER_FACTS:,}; name an entity or a period"
        )
    centre = None if entity is None else graph.find_entities([entity])[entity]
    links = graph.causal_links([fact.uuid for fact in facts])
    if centre is not None:
        links = list(dict.fromkeys(links + _links_about(graph, centre, since, until)))
    causes = _shown_causes(graph, links)

    typed = [fact for fact in facts if fact.type != STATEMENT]
    places = [end for cause in causes for end in (cause.cause, cause.effect)]
    cited = {fact.chunk for fact in typed} | {place.chunk for place in places}
    names = {name for fact in typed for name in (fact.subject, fact.object) if name}
    names.update(*(cause.entities for cause in causes))
    entities = graph.find_entities(sorted(names))
    return GraphView(
        centre=centre.name if centre else None,
        hops=hops,
        facts=[ShownFact(**fact.model_dump(include=set(ShownFact.model_fields))) for fact in typed],
        causes=causes,
        chunks={chunk.uuid: chunk for chunk in graph.chunks(sorted(cited))},
        aliases={name: found.aliases for name, found in entities.items() if found.aliases},
    )


def _facts_around(
    graph: Graph, entity: str, hops: int, since: DateLike | None, until: DateLike | None
) -> list[Fact]:
    names = {entity}
    for _ in range(hops):
        facts = graph.facts(entity=names, since=since, until=until)
        names |= {name for fact in facts for name in (fact.subject, fact.object) if name}
    return facts


def _links_about(
    graph: Graph, entity: Entity, since: DateLike | None, until: DateLike | None
) -> list[Causation]:
    """Most causes join statements, which have no party and so are in no neighbourhood."""
    nearby = graph.facts(chunks=chunks_naming(graph, entity), since=since, until=until)
    links = graph.causal_links([fact.uuid for fact in nearby])
    causes = _shown_causes(graph, links)
    return [link for link, cause in zip(links, causes, strict=True) if entity.name in cause.entities]


def _shown_causes(graph: Graph, links: Sequence[Causation]) -> list[ShownCause]:
    around = entities_around(graph, [end for link in links for end in (link.cause, link.effect)])
    fields = set(ShownEnd.model_fields)
    return [
        ShownCause(
            cause=ShownEnd(**link.cause.model_dump(include=fields)),
            effect=ShownEnd(**link.effect.model_dump(include=fields)),
            kind=link.kind,
            inferred=link.inferred,
            confidence=link.confidence,
            entities=sorted(around[link.cause.uuid] | around[link.effect.uuid]),
        )
        for link in links
    ]
