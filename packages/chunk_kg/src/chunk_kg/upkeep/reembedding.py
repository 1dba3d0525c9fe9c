"""Moving a group to another encoder."""

from functools import partial

from chunk_kg.graph.embedding import Embedder, Encoder, choose_encoder, chunk_text, revision_of
from chunk_kg.graph.entities import embed_entities
from chunk_kg.graph.facts import facts_of_chunks
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import change, read_group, set_group
from chunk_kg.store import Store
from chunk_kg.store.base import batches
from chunk_kg.store.schema import CHUNK, DOCUMENT, ENTITY, FACT, HAS_CHUNK, TOPIC
from evigraph_common.errors import InputError
from evigraph_common.progress import track

_ENTITIES_PER_STEP = 1000


def reembed(graph: Graph, encoder: Encoder | str | None = None, *, device: str | None = None) -> int:
    """Compute every vector again.

    Until it has finished, the group takes no documents and no vector look-up; run again, it goes on.

    Args:
        graph: An open graph.
        encoder: A sentence model, or its name or folder. The default is the group's own.
        device: Where the model runs. The default is the best present.

    Returns:
        The number of documents that this run embedded.

    Raises:
        InputError: If a run with another encoder takes over.
        ServiceError: If the model cannot be downloaded.
    """
    store = graph.store
    record = read_group(store)
    chosen = choose_encoder(encoder or record["next_encoder"] or record["encoder"], device)
    embedder = Embedder(chosen, graph.ontology)
    embedder.load()

    def begin() -> list[str]:
        documents = store.nodes(DOCUMENT, fields=["uuid", "encoder"])
        if read_group(store)["next_encoder"] != chosen.name:
            documents = [{"uuid": node["uuid"], "encoder": None} for node in documents]
            store.put_nodes(DOCUMENT, documents)
            set_group(store, next_encoder=chosen.name)
        return sorted(node["uuid"] for node in documents if node["encoder"] is None)

    pending = change(store, begin)
    for uuid in track(pending, "Embedding documents"):
        change(store, partial(_embed_document, store, embedder, uuid))
    change(store, partial(_finish, store, embedder))
    return len(pending)


def _check_not_overtaken(store: Store, embedder: Embedder) -> None:
    record = read_group(store)
    if (record["next_encoder"] or record["encoder"]) != embedder.encoder.name:
        raise InputError(f"another `reembed` of group {store.group!r} has taken over")


def _embed_document(store: Store, embedder: Embedder, uuid: str) -> None:
    _check_not_overtaken(store, embedder)
    uuids = [edge.target for edge in store.edges(HAS_CHUNK, [uuid])]
    if not uuids:  # Removed meanwhile.
        return
    chunks = sorted(store.nodes(CHUNK, uuids), key=lambda chunk: chunk["order"])
    facts = facts_of_chunks(store, uuids, ["uuid", "content"])
    texts = [chunk_text(chunk["header_path"], chunk["content"], chunk["lead"]) for chunk in chunks]
    vectors = iter(embedder.vectors(texts) + embedder.vectors([fact["content"] for fact in facts]))
    store.put_nodes(CHUNK, [{"uuid": chunk["uuid"], "search_vector": next(vectors)} for chunk in chunks])
    store.put_nodes(FACT, [{"uuid": fact["uuid"], "embedding": next(vectors)} for fact in facts])
    store.put_nodes(DOCUMENT, [{"uuid": uuid, "encoder": embedder.encoder.name}])


def _finish(store: Store, embedder: Embedder) -> None:
    _check_not_overtaken(store, embedder)
    for entities in batches(store.nodes(ENTITY, fields=["uuid", "summary_facts"]), _ENTITIES_PER_STEP):
        embed_entities(store, entities)
    topics = [
        {"uuid": n["uuid"], "embedding": embedder.topic(n["name"]).embedding} for n in store.nodes(TOPIC)
    ]
    store.put_nodes(TOPIC, topics)
    encoder = embedder.encoder
    set_group(store, encoder=encoder.name, encoder_revision=revision_of(encoder), next_encoder=None)
