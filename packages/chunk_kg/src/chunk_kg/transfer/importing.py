"""An export into a group, with no model: vectors and facts come from the file."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from chunk_kg.graph.entities import as_link, put_decisions
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import OntologyRecord, change, check_encoder, read_group
from chunk_kg.graph.layout import Layout, causal_edge, lay_out
from chunk_kg.graph.writing import is_stored, put_causal_edges, put_document
from chunk_kg.ontology import Ontology
from chunk_kg.records.documents import DocumentRecord, TopicRecord
from chunk_kg.records.results import IngestReport
from chunk_kg.records.sources import is_concealed, is_same_source
from chunk_kg.resolution.clusters import NameLink, NameLinkKind
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT, NAME_LINK, Edge
from chunk_kg.transfer.archive import CrossChunkLink, Decision, FactPlace, Header, Record, read_archive
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.progress import track

logger = logging.getLogger(__name__)

_FLOAT_BYTES = 4


def import_graph(graph: Graph, path: StrPath, *, replace: bool = False) -> IngestReport:
    """Add a JSON Lines export to a graph. All of it is checked first; a second run changes nothing.

    Args:
        graph: An open graph.
        path: A file that `export_graph` wrote.
        replace: Whether a document may take the place of another file's document of that name.

    Returns:
        How many documents were added, replaced and unchanged.

    Raises:
        InputError: If the export is damaged, has another encoder than the group's, or has a name that is
            taken.
    """
    store = graph.store
    checked = _CheckedExport(store, replace)
    for number, record in track(read_archive(path), "Checking"):
        try:
            checked.add(record)
        except InputError as error:
            raise InputError(error.cause, path, number) from error

    def write(layout: Layout) -> str:
        earlier = store.nodes(DOCUMENT, [layout.document["uuid"]], fields=["uuid", "source"])
        put_document(store, layout, checked.topics)
        # The group may know the path that the export conceals.
        source = layout.document["source"]
        if is_concealed(source):
            store.put_nodes(DOCUMENT, [node for node in earlier if is_same_source(node["source"], source)])
        return "replaced" if earlier else "added"

    if checked.ontology is not None:
        _adopt_ontology(graph, checked.ontology)
    outcomes: Counter[str] = Counter()
    documents = (record for _, record in read_archive(path) if isinstance(record, DocumentRecord))
    for document in track(documents, "Importing", len(checked.fact_uuids)):
        layout = lay_out(store, document, checked.encoder, checked.encoder_revision)
        outcomes["unchanged" if is_stored(store, layout) else change(store, partial(write, layout))] += 1
    put_causal_edges(store, checked.causal)
    known = set(map(as_link, store.read(lambda: store.nodes(NAME_LINK))))
    if new := checked.decisions - known:
        change(store, lambda: put_decisions(store, new))
    return IngestReport(**outcomes)


def _adopt_ontology(graph: Graph, ontology: Ontology) -> None:
    if not read_group(graph.store)["own_ontology"]:
        change(graph.store, partial(OntologyRecord(ontology).put, graph.store))
    elif graph.ontology != ontology:
        logger.warning("Group %r keeps its own ontology, which is not the export's", graph.group)


@dataclass
class _CheckedExport:
    """All of an export but its documents, which are held to the graph's rules and let go."""

    store: Store
    replace: bool
    encoder: str = ""
    encoder_revision: str | None = None
    ontology: Ontology | None = None
    topics: dict[str, TopicRecord] = field(default_factory=dict)
    fact_uuids: dict[str, dict[tuple[int, int], str]] = field(default_factory=dict)
    causal: list[Edge] = field(default_factory=list)
    decisions: set[NameLink] = field(default_factory=set)
    _vector_bytes: int | None = None

    def add(self, record: Record) -> None:
        match record:
            case Header():
                self.encoder, self.ontology = record.encoder or "", record.ontology
                self.encoder_revision = record.encoder_revision
                check_encoder(self.store, record.encoder, record.encoder_revision)
            case TopicRecord():
                self._check_vector(record.embedding)
                self.topics[record.name] = record
            case DocumentRecord():
                self._check_document(record)
            case CrossChunkLink():
                ends = self._fact(record.cause), self._fact(record.effect)
                self.causal.append(causal_edge(*ends, record.kind, record.confidence, record.reasoning))
            case Decision():
                self.decisions.add(
                    NameLink(NameLinkKind(record.kind), record.first, record.second, record.weight)
                )

    def _check_document(self, document: DocumentRecord) -> None:
        if document.name in self.fact_uuids:
            raise InputError(f"repeats the document {document.name!r}")
        if not (document.chunks and self.encoder):
            raise InputError(f"the document {document.name!r} has no chunks, or the header no encoder")
        layout = lay_out(self.store, document, self.encoder)
        if missing := sorted({name for name, _ in layout.topics} - self.topics.keys()):
            raise InputError(f"the document {document.name!r} has the unknown topic {preview(missing)}")
        for chunk in document.chunks:
            for vector in (chunk.embedding, *(fact.embedding for fact in chunk.facts)):
                self._check_vector(vector)
        for other in self.store.read(lambda: self.store.nodes(DOCUMENT, [document.name], by="name")):
            has_same_text = other["text_digest"] == document.text_digest
            if not (has_same_text or is_same_source(other["source"], document.source) or self.replace):
                cause = f"the name {document.name!r} belongs to another file's document with other text"
                raise InputError(f"{cause}; --replace takes the export's, and --group keeps both")
        orders = {chunk["uuid"]: chunk["order"] for chunk in layout.chunks}
        self.fact_uuids[document.name] = {
            (orders[f["chunk"]], f["position"]): f["uuid"] for f in layout.facts
        }

    def _check_vector(self, vector: bytes) -> None:
        self._vector_bytes = self._vector_bytes or len(vector)
        if not vector or len(vector) % _FLOAT_BYTES or len(vector) != self._vector_bytes:
            raise InputError("has a missing vector, or one of another size than the rest")

    def _fact(self, place: FactPlace) -> str:
        if not (uuid := self.fact_uuids.get(place[0], {}).get(place[1:])):
            raise InputError(f"links a fact that the export does not have ({list(place)})")
        return uuid
