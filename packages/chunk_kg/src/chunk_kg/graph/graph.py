"""The graph of one group, as its users call it. The modules beside this one do the reading."""

import json
import logging
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self

from chunk_kg.graph.causes import causes_of, links_of
from chunk_kg.graph.chunks import page_of, read_chunks, require_chunk, topics_of, view_chunk
from chunk_kg.graph.fact_queries import facts_with_passive, facts_with_subject, select_facts
from chunk_kg.graph.facts import as_facts
from chunk_kg.graph.group import check_encoder, read_group, read_ontology
from chunk_kg.graph.lookup import ChunkVectors, KeywordLookup
from chunk_kg.graph.name_graph import NameGraph
from chunk_kg.graph.names import match_names, read_entities
from chunk_kg.graph.spellings import read_spellings
from chunk_kg.graph.upgrading import upgrade
from chunk_kg.records.dates import DateLike
from chunk_kg.records.period import Period
from chunk_kg.records.results import Causation, Chunk, ChunkView, DocumentInfo, Entity, Fact, Stats
from chunk_kg.store import DEFAULT_GROUP, Store, open_store
from chunk_kg.store.base import T
from chunk_kg.store.schema import (
    CHUNK,
    DOCUMENT,
    FACT,
    FACT_ROUTES,
    TOPIC,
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
        group: Which of the store's separate graphs to open.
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


class Graph:
    """The graph of one group. Each call sees whole documents only, whatever is being written.

    A date may be a day, a month (`"2024-03"`) or a year, and an entity its name or any alias.

    Args:
        store: An open store. `open_graph` opens one and makes its graph.

    Attributes:
        names: Which chunks mention each name, and which are about it. docs/stores.md lists its methods.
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
        return read_ontology(self.store)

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
        return read_chunks(self.store, uuids, document)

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
        types, entities, within = (None if v is None else _as_list(v) for v in (type, entity, chunks))
        nodes = select_facts(self.store, types, entities, within, period)
        return [fact for fact in as_facts(self.store, nodes) if fact.happened_in(events)]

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
        return as_facts(self.store, facts_with_subject(self.store, entity))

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
        return as_facts(self.store, facts_with_passive(self.store, passive_type))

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
        return topics_of(self.store, require_chunk(self.store, chunk))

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
        return causes_of(self.store, pattern)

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
        record = require_chunk(self.store, chunk)
        return view_chunk(self.store, record, self.facts(chunks=[record.uuid]))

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
        return page_of(self.store, require_chunk(self.store, chunk), offset)

    @_in_one_read
    def causal_links(self, facts: Collection[str] | None = None) -> list[Causation]:
        """List causal links, those of kind `PREVENTED` too.

        Args:
            facts: The ids of facts, for the links from or to them alone.

        Returns:
            The links, in the order of their effects.
        """
        return links_of(self.store, facts)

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
