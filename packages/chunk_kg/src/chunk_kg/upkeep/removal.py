"""Taking documents out of a graph."""

from pathlib import Path

from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import change
from chunk_kg.graph.names import unknown_error
from chunk_kg.graph.writing import delete_documents
from chunk_kg.records.sources import forms_of
from chunk_kg.store.schema import DOCUMENT


def remove(graph: Graph, *documents: str) -> list[str]:
    """Remove documents with their chunks and facts, and the entities that no other document names.

    Args:
        graph: An open graph.
        *documents: Each a document's name or its file's path.

    Returns:
        The names of the documents removed.

    Raises:
        InputError: If one is unknown. Then none is removed.
    """
    store = graph.store

    def write() -> list[str]:
        names = {}
        for document in documents:
            found = store.nodes(DOCUMENT, [document], by="name")
            found = found or store.nodes(DOCUMENT, forms_of(str(Path(document).resolve())), by="source")
            if not found:
                known = [node["name"] for node in store.nodes(DOCUMENT, fields=["name"])]
                raise unknown_error("document", document, store, known)
            names[found[0]["uuid"]] = found[0]["name"]
        delete_documents(store, set(names))
        return list(names.values())

    return change(store, write)
