"""Converting a V1 graph where it stands, in steps that can each be interrupted and repeated.

The group's record holds the stage. V1's nodes are deleted only when all that they say is stored anew.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from chunk_kg.graph.embedding import Embedder, Encoder, encoder_of_group, revision_of
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import OntologyRecord, change, read_group, set_group
from chunk_kg.graph.layout import causal_edge, fact_uuid, lay_out
from chunk_kg.graph.upgrading import upgrade
from chunk_kg.graph.writing import is_stored, put_causal_edges, put_document
from chunk_kg.intake.sources import MetadataTable, SourceReader
from chunk_kg.ontology import Ontology, load_ontology
from chunk_kg.records.dates import DateLike, parse_date
from chunk_kg.records.documents import DocumentRecord
from chunk_kg.records.extraction import STATEMENT
from chunk_kg.records.results import MigrationReport
from chunk_kg.store import DEFAULT_GROUP, open_store
from chunk_kg.store.neo4j import Neo4jStore
from chunk_kg.store.schema import DOCUMENT, Edge
from chunk_kg.transfer.v1_conversion import Converted, convert, typed_as
from chunk_kg.transfer.v1_graph import V1Graph, V1Link, delete_some, keep_facts, read_v1, set_aside
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.progress import track

logger = logging.getLogger(__name__)

_CONVERTING, _DELETING = "converting", "deleting"
_FIBO = "https://spec.edmcouncil.org/fibo/"


def migrate_v1(
    store: str | None = None,
    group: str = DEFAULT_GROUP,
    *,
    date: DateLike | None = None,
    metadata: StrPath | None = None,
    ontology: Ontology | StrPath | None = None,
    encoder: Encoder | str | None = None,
    device: str | None = None,
) -> MigrationReport:
    """Convert a group in Neo4j from V1, the older schema whose edges go through facts and not chunks.

    Run again, it goes on where it stopped, or does nothing.
    V1's dates are times of ingestion and its vectors are another encoder's, so both are made anew.

    Args:
        store: The server's address. The default is `CHUNK_KG_STORE`.
        group: The group to convert.
        date: The date of the documents for which `metadata` gives none.
        metadata: A table with a `document` column, an optional `date` and any others.
        ontology: The types, or their file. The default is the group's.
        encoder: A sentence model, or its name or folder. The default is the group's.
        device: Where the model runs. The default is the best present.

    Returns:
        The counts of what was converted.

    Raises:
        InputError: If the store is a file, or an option is not valid.
        ServiceError: If the server cannot be reached.
    """
    table = None if metadata is None else MetadataTable(metadata)
    reader = SourceReader(None if date is None else parse_date(date), table)
    with closing(open_store(store, group, create=False)) as opened:
        if not isinstance(opened, Neo4jStore):
            raise InputError("is a file, and a V1 graph is in Neo4j; give its address", opened.location)
        upgrade(opened)
        graph, report = Graph(opened), MigrationReport()
        if not isinstance(ontology, Ontology):
            ontology = graph.ontology if ontology is None else load_ontology(ontology)
        if read_group(opened)["migration"] == _DELETING:
            _delete_v1(opened)
        if read_group(opened)["migration"] == _CONVERTING or opened.read(opened.holds_v1):
            embedder = Embedder(encoder_of_group(opened, encoder, device), ontology)
            embedder.load()
            report = _Migration(opened, embedder, OntologyRecord(ontology), reader).run()
            _delete_v1(opened)
        return report


def _delete_v1(store: Neo4jStore) -> None:
    def step() -> bool:
        if read_group(store)["migration"] != _DELETING:
            return False
        if not (found := delete_some(store)):
            set_group(store, migration=None)
        return found

    while change(store, step):
        pass


class _Copy(NamedTuple):
    """A stored fact that stands for a V1 fact."""

    uuid: str
    chunk: str
    document: str


class _Migration:
    def __init__(
        self, store: Neo4jStore, embedder: Embedder, ontology: OntologyRecord, reader: SourceReader
    ) -> None:
        self._store = store
        self._embedder = embedder
        self._ontology = ontology
        self._reader = reader
        self._copies: dict[str, list[_Copy]] = defaultdict(list)

    def run(self) -> MigrationReport:
        if (old := change(self._store, self._begin)) is None:
            return MigrationReport()
        documents = list(convert(old, self._ontology.passives))
        for converted in track(documents, "Migrating"):
            self._put(converted, old.topic_iris)
        links = [link for link in old.links if {link.cause, link.effect} <= self._copies.keys()]
        put_causal_edges(self._store, [edge for link in links for edge in self._edges(link)])
        unconverted = [fact.id for fact in old.facts if fact.id not in self._copies]
        change(self._store, partial(self._finish, unconverted))
        return self._report(old, documents, len(links))

    def _begin(self) -> V1Graph | None:
        stage = read_group(self._store)["migration"]
        if stage == _DELETING or not (stage or self._store.holds_v1()):  # Another run was quicker.
            return None
        set_aside(self._store)
        set_group(self._store, migration=_CONVERTING)
        self._ontology.put(self._store)
        return read_v1(self._store)

    def _put(self, converted: Converted, topic_iris: Mapping[str, str | None]) -> None:
        store, encoder = self._store, self._embedder.encoder.name
        document = self._freely_named(self._reader.dated(converted.document).document)
        layout = lay_out(store, document, encoder)
        for node, chunk, origins in zip(layout.chunks, document.chunks, converted.origins, strict=True):
            for origin, fact in zip(origins, chunk.facts, strict=True):
                uuid = fact_uuid(store, node["uuid"], fact)
                self._copies[origin].append(_Copy(uuid, node["uuid"], document.name))
        if is_stored(store, layout):
            return
        topics = {}
        for name in {name for name, _ in layout.topics}:
            iri = topic_iris.get(name) or ""
            topics[name] = self._embedder.topic(name, iri if iri.startswith(_FIBO) else None)
        layout = lay_out(store, self._embedder.embed(document), encoder, revision_of(self._embedder.encoder))

        def write() -> None:
            if not is_stored(store, layout):  # Putting it again would cut another run's causal links.
                put_document(store, layout, topics)

        change(store, write)

    def _freely_named(self, document: DocumentRecord) -> DocumentRecord:
        """A document that was ingested after the change of schema is not replaced by its V1 namesake."""
        stored = self._store.read(lambda: self._store.nodes(DOCUMENT, [document.name], by="name"))
        own = document.extractor, document.text_digest
        if all((node["extractor"], node["text_digest"]) == own for node in stored):
            return document
        return self._freely_named(document.model_copy(update={"name": f"{document.name} (V1)"}))

    def _edges(self, link: V1Link) -> Iterator[Edge]:
        """Each copy of the effect is caused by the nearest copy of the cause."""
        for effect in self._copies[link.effect]:
            causes = self._copies[link.cause]
            cause = min(
                causes, key=lambda copy: (copy.chunk != effect.chunk, copy.document != effect.document)
            )
            if cause.uuid != effect.uuid:
                yield causal_edge(cause.uuid, effect.uuid, "CAUSED", 1.0, link.reasoning)

    def _finish(self, unconverted: list[str]) -> None:
        keep_facts(self._store, unconverted)
        set_group(self._store, migration=_DELETING)

    def _report(self, old: V1Graph, documents: Sequence[Converted], links: int) -> MigrationReport:
        facts = [fact for fact in old.facts if fact.id in self._copies]
        statements = [fact for fact in facts if typed_as(fact, self._ontology.passives) == STATEMENT]
        if types := sorted({fact.type for fact in statements if fact.type.upper() != STATEMENT}):
            logger.warning("Facts of these types lack a subject or a passive name: %s", preview(types, 20))
        if empty := sorted({d.name for d in old.documents} - {new.document.name for new in documents}):
            logger.warning("These documents had no text, and are gone: %s", preview(empty, 20))
        return MigrationReport(
            documents=len(documents),
            chunks=sum(len(converted.document.chunks) for converted in documents),
            facts=len(facts),
            causal_links=links,
            statements=len(statements),
            facts_without_chunk=len(old.facts) - len(facts),
        )
