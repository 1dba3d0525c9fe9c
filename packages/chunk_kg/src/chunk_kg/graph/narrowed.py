"""A graph to answer from, less some documents that it keeps."""

from collections.abc import Collection
from typing import Any

from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import Causation, Fact
from evigraph_common.errors import preview


def outdated_note(hidden: Collection[str]) -> str:
    return f"Not used, since their files no longer hold them: {preview(sorted(hidden))}"


class NarrowedGraph(Graph):
    """It lists no fact of the `hidden` documents, and search passes over their chunks."""

    def __init__(self, graph: Graph, hidden: frozenset[str]) -> None:
        super().__init__(graph.store)
        self.hidden = hidden

    def facts(self, **filters: Any) -> list[Fact]:
        return [fact for fact in super().facts(**filters) if fact.document not in self.hidden]

    def causal_links(self, facts: Collection[str] | None = None) -> list[Causation]:
        links = super().causal_links(facts)
        return [link for link in links if self.hidden.isdisjoint((link.cause.document, link.effect.document))]
