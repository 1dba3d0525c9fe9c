"""Saying that a list of facts may be short, because documents were ingested without them."""

from chunk_kg.records.documents import NO_FACTS
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT


def missing_facts_note(store: Store) -> str | None:
    """None if every document has been read for facts."""
    documents = store.read(lambda: store.nodes(DOCUMENT, fields=["extractor"]))
    if not (count := sum(node["extractor"] == NO_FACTS for node in documents)):
        return None
    subject = "1 document has" if count == 1 else f"{count:,} documents have"
    return f"{subject} no facts yet; `ingest` without --no-facts adds them."
