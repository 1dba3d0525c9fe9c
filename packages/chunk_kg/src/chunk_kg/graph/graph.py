"""The graph of one group, and the questions that it answers without a model."""

import json
import logging
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self

from chunk_kg.graph.facts import as_facts, entity_uuid, facts_of_chunks, facts_of_entities, names_by_uuid
from chunk_kg.graph.group import check_encoder, read_group
from chunk_kg.graph.lookup import ChunkVectors, KeywordLookup
from chunk_kg.graph.name_graph import NameGraph
from chunk_kg.graph.names import match_names, read_entities, require_name, unknown_error
from chunk_kg.graph.patterns import keys_matching
from chunk_kg.graph.spellings import read_spellings
from chunk_kg.graph.stored import as_chunk
from chunk_kg.graph.upgrading import upgrade
from chunk_kg.records.dates import DateLike
from chunk_kg.records.extraction import STATEMENT
from chunk_kg.records.period import Period
from chunk_kg.records.results import Causation, Chunk, ChunkView, DocumentInfo, Entity, Fact, Role, Stats
from chunk_kg.store import DEFAULT_GROUP, Store, open_store
from chunk_kg.store.base import T
from chunk_kg.store.schema import (
    ABOUT,
    ACTIVE,
    CAUSAL,
    CHUNK,
    DOCUMENT,
    ENTITY,
    FACT,
    FACT_ROUTES,
    HAS_CHUNK,
    PASSIVE,
    TOPIC,
    Edge,
)
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from chunk_kg.ontology import Ontology

logger = logging.getLogger(__name__)

P = ParamSpec("P")


def open_graph(store: StrPath | None = None, group: str = DEFAULT_GROUP, *, create: bool = True) -> "Graph":
    """Open one group of a store. Use the result in a `with` block, or close it.

    Args:
        store: A SQLite file, `":memory:"`, or a `bolt://` or `neo4j://` address. The default is
            `CHUNK_KG_STORE`, else `chunk_kg.db`.
        group: The name of one tenant's graph in the store.
        create: Whether to make a file that is not there.

    Returns:
        The group's graph.

    Raises:
        InputError: If the store is missing, is no store, has a newer format or holds a V1 graph.
        ServiceError: If the server cannot be reached.
    """
    opened = open_store(store, group, create=create)
    try:
        record = read_group(opened)
        if record["format_version"] is None and opened.read(opened.holds_v1):
            raise InputError(f"group {group!r} holds a V1 graph; `chunk-kg migrate-v1` converts it")
        if record["migration"]:
            logger.warning("Group %r is partly migrated; run `chunk-kg migrate-v1` again to finish", group)
        upgrade(opened)
    except BaseException:
        opened.close()
        raise
    return Graph(opened)


def _in_one_read(method: Callable[Concatenate["Graph", P], T]) -> Callable[Concatenate["Graph", P], T]:
    @wraps(method)
    def read(self: "Graph", /, *arguments: P.args, **options: P.kwargs) -> T:
        return self.store.read(lambda: method(self, *arguments, **options))

    return read


def _as_list(values: str | Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _type_name(text: str) -> str:
    return "_".join(text.upper().replace("-", " ").split())


class Graph:
    """The graph of one group. Each call sees whole documents only, whatever is being written.

    A date may be a day, a month (`"2024-03"`) or a year, and an entity its name or any alias.

    Args:
        store: An open store. `open_graph` opens one and makes its graph.

    Attributes:
        names: Which chunks mention each name, and which are about it.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.names = NameGraph(store)
        self._keywords = KeywordLookup(store)
        self._vectors: ChunkVectors | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file or the connection."""
        self.store.close()

    @property
    def group(self) -> str:
        """The group's name."""
        return self.store.group

    @property
    def revision(self) -> str | None:
        """Changes with every write to the group; None until the first."""
        return read_group(self.store)["revision"] or None

    @property
    def encoder(self) -> str | None:
        """The sentence model behind the group's vectors; None until the first document."""
        return read_group(self.store)["encoder"] or None

    @property
    def ontology(self) -> "Ontology":
        """The user's own ontology where the group was given one, else the built-in one."""
        from chunk_kg.ontology import Ontology, load_ontology

        record = read_group(self.store, "ontology")
        return Ontology.model_validate_json(record["ontology"]) if record["own_ontology"] else load_ontology()

    @_in_one_read
    def stats(self) -> Stats:
        """Count the group's nodes and edges.

        Returns:
            The number of each kind of node, and of the edges of the graph of facts.
        """
        labels = {"documents": DOCUMENT, "chunks": CHUNK, "facts": FACT, "topics": TOPIC}
        counts = {name: self.store.count(label) for name, label in labels.items()}
        entities = {node["entity"] for node in read_spellings(self.store, None)}
        return Stats(**counts, entities=len(entities), edges=sum(map(self.store.count, FACT_ROUTES)))

    @_in_one_read
    def documents(self) -> list[DocumentInfo]:
        """List the group's documents.

        Returns:
            Each with its date and metadata, in the order of their names.
        """
        nodes = self.store.nodes(DOCUMENT, fields=list(DocumentInfo.model_fields))
        nodes.sort(key=lambda node: node["name"])
        return [DocumentInfo(**node | {"metadata": json.loads(node["metadata"])}) for node in nodes]

    @_in_one_read
    def chunks(self, uuids: Collection[str] | None = None, *, document: str | None = None) -> list[Chunk]:
        """Read chunks: some, those of one document, or all.

        Args:
            uuids: The ids of the chunks. Unknown ones are left out.
            document: A document's name, to read its chunks alone.

        Returns:
            The chunks in the order of `uuids`, else in reading order.
        """
        wanted = uuids
        if document is not None:
            documents = [node["uuid"] for node in self.store.nodes(DOCUMENT, [document], by="name")]
            wanted = [edge.target for edge in self.store.edges(HAS_CHUNK, documents)]
        found = {node["uuid"]: as_chunk(node) for node in self.store.nodes(CHUNK, wanted)}
        if uuids is None:
            return sorted(found.values(), key=lambda chunk: (chunk.document, chunk.order))
        return [found[uuid] for uuid in uuids if uuid in found]

    @_in_one_read
    def entities(self, *, in_facts: bool = False) -> list[Entity]:
        """List the names that a fact, a heading, a tagger or a merge confirms.

        Args:
            in_facts: Whether to list only those that typed facts name.

        Returns:
            Every entity, in the order of their names.
        """
        entities = read_entities(self.store, None, in_facts=in_facts).values()
        return sorted(entities, key=lambda entity: (entity.name.casefold(), entity.name))

    @_in_one_read
    def find_entities(self, names: Collection[str]) -> dict[str, Entity]:
        """Look up entities. Case, legal form and possessive make no difference.

        Args:
            names: Names or aliases.

        Returns:
            The entity of each name that has one.
        """
        found = match_names(self.store, _as_list(names))
        entities = read_entities(self.store, {node["entity"] for node in found.values()})
        return {name: entities[node["entity"]] for name, node in found.items()}

    @_in_one_read
    def facts(
        self,
        *,
        type: str | Collection[str] | None = None,
        entity: str | Collection[str] | None = None,
        chunks: Collection[str] | None = None,
        since: DateLike | None = None,
        until: DateLike | None = None,
        event_since: DateLike | None = None,
        event_until: DateLike | None = None,
    ) -> list[Fact]:
        """List the facts that pass every filter.

        Args:
            type: One or more types, such as `ACQUIRED`.
            entity: One or more entities, as subject or as object.
            chunks: The ids of the chunks that state the facts.
            since: The first day, month or year of the documents. It leaves out what has no date.
            until: The last one, likewise.
            event_since: The first day, month or year of the events. A fact with no `event_date` counts with
                its document's date, and an event of 2017 is in every period that touches 2017.
            event_until: The last one, likewise.

        Returns:
            The facts, oldest first and then in reading order. Those with no date come last.

        Raises:
            InputError: If a type or an entity is unknown, or the period is not valid.
        """
        period, events = Period.of(since, until), Period.of(event_since, event_until)
        types = None if type is None else set(map(_type_name, _as_list(type)))
        if entity is not None:
            nodes = facts_of_entities(self.store, self._entity_names(_as_list(entity)), period)
        elif chunks is not None:
            nodes = facts_of_chunks(self.store, _as_list(chunks))
        else:
            nodes = self.store.nodes(FACT, types, by="fact_type", period=period)
        within = None if chunks is None else set(_as_list(chunks))
        nodes = [
            node
            for node in nodes
            if (types is None or node["fact_type"] in types)
            and (within is None or node["chunk"] in within)
            and period.holds(node["valid_at"])
        ]
        if types and not nodes:
            self._require_types("type", types, {STATEMENT, *(t.name for t in self.ontology.types)})
        return [fact for fact in as_facts(self.store, nodes) if fact.happened_in(events)]

    def _entity_names(self, names: list[str]) -> set[str]:
        found = match_names(self.store, names)
        return {(found.get(name) or require_name(self.store, name))["entity"] for name in names}

    def _require_types(self, what: str, names: set[str], known: set[str]) -> None:
        for name in sorted(names - known):
            if not self.store.nodes(FACT, [name], by="fact_type", fields=["uuid"]):
                raise unknown_error(what, name, self.store, known)

    @_in_one_read
    def actions(self, entity: str) -> list[Fact]:
        """What did this entity do?

        Args:
            entity: Its name or an alias.

        Returns:
            The facts that have it as their subject, oldest first.

        Raises:
            InputError: If the entity is unknown.
        """
        name = require_name(self.store, entity)["entity"]
        edges = self.store.edges(ACTIVE, [entity_uuid(self.store, name)])
        return as_facts(self.store, self.store.nodes(FACT, [str(edge.fact_uuid) for edge in edges]))

    @_in_one_read
    def objects(self, passive_type: str) -> list[Fact]:
        """To whom was this done?

        Args:
            passive_type: A passive type, such as `GOT_SUED`. The active name serves too.

        Returns:
            The facts whose passive edge has this type, oldest first.

        Raises:
            InputError: If the type is unknown.
        """
        name = _type_name(passive_type)
        nodes = self.store.nodes(FACT, [name], by="passive")
        if not nodes:
            known = {text for t in self.ontology.types for text in (t.name, t.passive) if text}
            self._require_types("passive type", {name}, known)
            nodes = [node for node in self.store.nodes(FACT, [name], by="fact_type") if node["passive"]]
        return as_facts(self.store, nodes)

    @_in_one_read
    def topics(self, chunk: str) -> list[str]:
        """What topics does this chunk cover?

        Args:
            chunk: The chunk's id.

        Returns:
            The topics' names, sorted.

        Raises:
            InputError: If the chunk is unknown.
        """
        edges = self.store.edges(ABOUT, [self._require_chunk(chunk).uuid], at="target")
        return sorted(names_by_uuid(self.store, TOPIC, [edge.source for edge in edges]).values())

    @_in_one_read
    def causes(self, pattern: str) -> list[Causation]:
        """What caused this?

        Args:
            pattern: A regular expression, to be found in an effect's content.

        Returns:
            The links to those effects, without any of kind `PREVENTED`.

        Raises:
            InputError: If the pattern is not valid, too large or too slow.
        """
        edges = [edge for edge in self.store.edges(CAUSAL) if edge.type == "CAUSES"]
        effects = self.store.nodes(FACT, {edge.target for edge in edges}, fields=["uuid", "content"])
        found = keys_matching(pattern, {node["uuid"]: node["content"] for node in effects})
        return self._causations([edge for edge in edges if edge.target in found])

    @_in_one_read
    def chunk(self, chunk: str) -> ChunkView:
        """Read everything about one chunk.

        Args:
            chunk: The chunk's id.

        Returns:
            The chunk with its subjects, objects, topics and facts.

        Raises:
            InputError: If the chunk is unknown.
        """
        record = self._require_chunk(chunk)
        active = self.store.edges(ACTIVE, [record.uuid], at="target")
        passive = self.store.edges(PASSIVE, [record.uuid])
        ends = [edge.source for edge in active] + [edge.target for edge in passive]
        names = names_by_uuid(self.store, ENTITY, ends)
        facts = self.facts(chunks=[record.uuid])
        places = {fact.uuid: place for place, fact in enumerate(facts)}

        def roles(role: str, end: str, edges: list[Edge]) -> tuple[Role, ...]:
            edges.sort(key=lambda edge: places[str(edge.fact_uuid)])
            return tuple(
                Role(entity=names[getattr(e, end)], role=role, rel=e.type, fact_uuid=e.fact_uuid)
                for e in edges
            )

        return ChunkView(
            chunk=record,
            subjects=roles("subject", "source", active),
            objects=roles("object", "target", passive),
            topics=tuple(self.topics(record.uuid)),
            facts=tuple(facts),
        )

    @_in_one_read
    def page_at(self, chunk: str, offset: int) -> int | None:
        """Find the page of a place in a chunk, which may run over a page break.

        Args:
            chunk: The chunk's id.
            offset: The place in its content, such as a quote's `start`.

        Returns:
            The page, or None where the document has no pages.

        Raises:
            InputError: If there is no such chunk.
        """
        found = self._require_chunk(chunk)
        if found.page is None:
            return None
        (document,) = self.store.nodes(DOCUMENT, [found.document], by="name", fields=["page_starts"])
        return bisect_right(json.loads(document["page_starts"]), found.start + offset) or found.page

    def _require_chunk(self, uuid: str) -> Chunk:
        if not (found := self.chunks([uuid.strip().lower()])):
            raise unknown_error("chunk", uuid, self.store, [])
        return found[0]

    @_in_one_read
    def causal_links(self, facts: Collection[str] | None = None) -> list[Causation]:
        """List causal links, those of kind `PREVENTED` too.

        Args:
            facts: The ids of facts, for the links from or to them alone.

        Returns:
            The links, in the order of their effects.
        """
        edges = self.store.edges(CAUSAL, facts)
        if facts is not None:
            edges += self.store.edges(CAUSAL, facts, at="target")
        return self._causations(set(edges))

    def _causations(self, edges: Collection[Edge]) -> list[Causation]:
        nodes = self.store.nodes(FACT, {end for edge in edges for end in edge[:2]})
        facts = {fact.uuid: fact for fact in as_facts(self.store, nodes)}
        places = {uuid: place for place, uuid in enumerate(facts)}
        return [
            Causation(
                cause=facts[e.source],
                effect=facts[e.target],
                kind=e.kind,
                confidence=e.confidence,
                inferred=bool(e.inferred),
            )
            for e in sorted(edges, key=lambda edge: (places[edge.target], places[edge.source], edge.type))
        ]

    @_in_one_read
    def match_keywords(
        self, text: str, limit: int = 50, *, since: DateLike | None = None, until: DateLike | None = None
    ) -> list[tuple[str, float]]:
        """Rank chunks by stemmed BM25 over their content, leads and headings.

        Args:
            text: The words to look for. Case, accents and ligatures make no difference, and stop words are
                left out.
            limit: The most chunks to return.
            since: The first day, month or year to include. It leaves out what has no date.
            until: The last one, likewise.

        Returns:
            `(chunk id, score)` pairs, best first.

        Raises:
            InputError: If the period is not valid.
        """
        return self._keywords.best(text, limit, Period.of(since, until))

    def match_vector(
        self,
        vector: "NDArray[np.float32]",
        limit: int = 50,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
    ) -> list[tuple[str, float]]:
        """Rank chunks by the cosine of their vectors.

        Args:
            vector: A unit vector from the group's `encoder`.
            limit: The most chunks to return.
            since: The first day, month or year to include. It leaves out what has no date.
            until: The last one, likewise.

        Returns:
            `(chunk id, cosine)` pairs, best first.

        Raises:
            InputError: If the period is not valid, or `reembed` is unfinished.
        """
        return self.chunk_vectors().nearest(vector, limit, Period.of(since, until))

    @_in_one_read
    def chunk_vectors(self) -> ChunkVectors:
        """Load all chunks' vectors, and keep them in memory until the group changes.

        Returns:
            One matrix, with each row's chunk id and date.

        Raises:
            InputError: If `reembed` is unfinished.
        """
        revision = self.revision
        if self._vectors is None or self._vectors.revision != revision:
            check_encoder(self.store, None)
            self._vectors = ChunkVectors.load(self.store, revision)
        return self._vectors
