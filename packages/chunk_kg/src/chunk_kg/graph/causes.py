"""Stored causal links, with the facts at their ends."""

from collections.abc import Collection

from chunk_kg.graph.facts import as_facts
from chunk_kg.graph.patterns import keys_matching
from chunk_kg.records.results import Causation
from chunk_kg.store import Store
from chunk_kg.store.schema import CAUSAL, FACT, Edge


def causes_of(store: Store, pattern: str) -> list[Causation]:
    """The links to the effects in whose content `pattern` is found, without what prevented them."""
    edges = [edge for edge in store.edges(CAUSAL) if edge.type == "CAUSES"]
    effects = store.nodes(FACT, {edge.target for edge in edges}, fields=["uuid", "content"])
    found = keys_matching(pattern, {node["uuid"]: node["content"] for node in effects})
    return _causations(store, [edge for edge in edges if edge.target in found])


def links_of(store: Store, facts: Collection[str] | None) -> list[Causation]:
    """The links from or to these facts, or all."""
    edges = store.edges(CAUSAL, facts)
    if facts is not None:
        edges += store.edges(CAUSAL, facts, at="target")
    return _causations(store, set(edges))


def _causations(store: Store, edges: Collection[Edge]) -> list[Causation]:
    nodes = store.nodes(FACT, {end for edge in edges for end in edge[:2]})
    facts = {fact.uuid: fact for fact in as_facts(store, nodes)}
    places = {uuid: place for place, uuid in enumerate(facts)}
    return [
        Causation(
            cause=facts[e.source],
            effect=facts[e.target],
            kind=e.kind,
            confidence=e.confidence,
            inferred=bool(e.inferred),
        )
        for e in sorted(edges, key=lambda edge: (places[edge.target], places[edge.source], edge.type))
    ]
