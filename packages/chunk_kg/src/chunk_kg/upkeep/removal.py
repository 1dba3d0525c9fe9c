"""Taking documents out of a graph."""

from pathlib import Path

from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import change
from chunk_kg.graph.names import unknown
from chunk_kg.graph.writing import delete_documents
from chunk_kg.store.schema import DOCUMENT


def remove(graph: Graph, *documents: str) -> list[str]:
    """Remove documents, each given by its name or its file's path, and all that rests on them alone.

    Returns their names. If one is unknown, none is removed.
    """
    store = graph.store

    def write() -> list[str]:
        names = {}
        for document in documents:
            found = store.nodes(DOCUMENT, [document], by="name")
            found = found or store.nodes(DOCUMENT, [str(Path(document).resolve())], by="source")
            if not found:
                known = [node["name"] for node in store.nodes(DOCUMENT, fields=["name"])]
                raise unknown("document", document, store, known)
            names[found[0]["uuid"]] = found[0]["name"]
        delete_documents(store, set(names))
        return list(names.values())

    return change(store, write)
