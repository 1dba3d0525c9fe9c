"""From format 4 to 5: chunks get their terms, and the word index is made from those."""

from chunk_kg.graph.terms import TERM_SOURCES, chunk_terms
from chunk_kg.store import Store, open_store
from chunk_kg.store.base import batches
from chunk_kg.store.migrations import Migration, group_version
from chunk_kg.store.schema import CHUNK

TERMS_VERSION = 5

_CHUNKS_PER_STEP = 2000


def has_terms(store: Store) -> bool:
    """Whether the group's chunks have terms, which those of formats 1 to 4 lack."""
    return (group_version(store) or 0) >= TERMS_VERSION


def terms_in_memory(store: Store) -> Store:
    """The word index of a group that cannot be migrated, in a store that holds little else."""
    chunks = store.nodes(CHUNK, fields=["uuid", "valid_at", *TERM_SOURCES])
    nodes = [{"uuid": c["uuid"], "valid_at": c["valid_at"], "terms": chunk_terms(c)} for c in chunks]
    memory = open_store(":memory:", store.group, create=True)
    memory.write(lambda: memory.put_nodes(CHUNK, nodes))
    return memory


def _pending(store: Store) -> list[list[str]]:
    chunks = store.nodes(CHUNK, fields=["uuid", "terms"])
    return list(batches([chunk["uuid"] for chunk in chunks if chunk["terms"] is None], _CHUNKS_PER_STEP))


def _convert(store: Store, uuids: list[str]) -> None:
    chunks = store.nodes(CHUNK, uuids, fields=["uuid", *TERM_SOURCES])
    store.put_nodes(CHUNK, [{"uuid": chunk["uuid"], "terms": chunk_terms(chunk)} for chunk in chunks])


def _finish(store: Store) -> None:
    """A release that knows no terms may have removed converted chunks meanwhile."""
    store.rebuild_word_index()


TO_VERSION_5 = Migration(TERMS_VERSION, _pending, _convert, _finish)
