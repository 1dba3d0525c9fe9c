"""Checking the graph of names against the chunks."""

from collections.abc import Iterator, Sequence

from chunk_kg.graph.name_index import lay_out_names, read_names
from chunk_kg.resolution.keys import name_key
from chunk_kg.store import Store
from chunk_kg.store.schema import CONFIRMED, KEY, Edge, Label, Node, Route
from evigraph_common.validators.provenance import Violation


class NameAudit:
    """Holds each name to its place in the text. A later finder may find others, so none is run."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._expected: dict[Label, dict[str, Node]] = {KEY: {}, CONFIRMED: {}}

    def expected_edges(self, chunks: Sequence[Node], facts: Sequence[Node]) -> dict[Route, list[Edge]]:
        """The edges that a document's chunks should have. Their ends are kept for `node_violations`."""
        layout = lay_out_names(self._store, chunks, facts)
        for label, nodes in layout.nodes.items():
            self._expected[label] |= nodes
        return layout.edges

    def node_violations(self) -> Iterator[Violation]:
        """Call it after the last document. A node that is missing shows as its missing edges."""
        for label, expected in self._expected.items():
            for node in sorted(self._store.nodes(label), key=lambda node: node["uuid"]):
                owner = f"{label.name} {node['key']!r}"
                if node["uuid"] not in expected:
                    yield Violation(owner=owner, problem="is a name that no chunk has")
                elif node != expected[node["uuid"]]:
                    yield Violation(owner=owner, problem="is not the name that its chunks have")


def check_names(chunk: Node) -> Iterator[Violation]:
    """Each name must have its own key, and each mention must lie in its sentence."""
    names, content = read_names(chunk["names"]), chunk["content"]
    wrong = [key for key, text in names["subjects"] if name_key(text) != key]
    for key, start, end, sentence_start, sentence_end in names["mentions"]:
        is_placed = 0 <= sentence_start <= start < end <= sentence_end <= len(content)
        if not is_placed or name_key(content[start:end]) != key:
            wrong.append(key)
    for key in dict.fromkeys(wrong):
        yield Violation(owner=f"chunk {chunk['uuid']}", problem=f"has the name {key!r}, which its text lacks")
