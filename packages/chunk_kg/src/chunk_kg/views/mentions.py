"""Where an entity is named, and which entities a sentence is about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import Entity, Fact


def keys_of(graph: Graph, entity: Entity) -> set[str]:
    """An entity's keys in the graph of names."""
    return {graph.names.key_of(spelling) for spelling in (entity.name, *entity.aliases)}


def chunks_naming(graph: Graph, entity: Entity) -> set[str]:
    """The ids of all chunks that mention an entity, are about it or hold one of its facts."""
    keys = keys_of(graph, entity)
    uuids = {fact.chunk for fact in graph.facts(entity=entity.name)}
    for look_up in (graph.names.chunks_about, graph.names.chunks_mentioning):
        uuids.update(*look_up(keys, most=graph.names.chunk_count()).values())
    return uuids


def entities_around(graph: Graph, facts: Sequence[Fact]) -> dict[str, set[str]]:
    """For each fact's id: its parties, the entities in its sentence, and those that its chunk is about."""
    uuids = {fact.chunk for fact in facts}
    contents = {chunk.uuid: chunk.content for chunk in graph.chunks(uuids)}
    stored = graph.names.names_of(uuids)
    # A subject that its chunk does not spell out came from a heading, as a District does.
    implied = defaultdict(set)
    for fact in graph.facts(chunks=uuids):
        if fact.subject and fact.subject not in contents[fact.chunk]:
            implied[fact.chunk].add(fact.subject)

    def spellings(fact: Fact) -> Iterable[str]:
        yield from filter(None, (fact.subject, fact.object, stored[fact.chunk].speaker))
        yield from stored[fact.chunk].subject_texts
        yield from implied[fact.chunk]
        for mention in stored[fact.chunk].mentions:
            if mention.sentence_start < fact.end and fact.start < mention.sentence_end:
                yield contents[fact.chunk][mention.start : mention.end]

    written = {fact.uuid: set(spellings(fact)) for fact in facts}
    known = graph.find_entities(set().union(*written.values()))
    return {uuid: {known[name].name for name in names if name in known} for uuid, names in written.items()}
