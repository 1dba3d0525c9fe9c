"""The causes behind what some quotes state."""

from collections.abc import Sequence

from chunk_kg.answer.evidence import Quote
from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import Causation

_MOST_CAUSAL_STEPS = 3


def trace_causes(graph: Graph, quotes: Sequence[Quote]) -> list[Causation]:
    """The causes of what the quotes state, then the causes of those. What prevented something is no cause."""
    facts = graph.facts(chunks=[quote.chunk for quote in quotes])
    effects = [fact.uuid for quote in quotes for fact in facts if quote.overlaps(fact)]
    causes: list[Causation] = []
    for _ in range(_MOST_CAUSAL_STEPS):
        links = [
            link
            for link in graph.causal_links(effects)
            if link.effect.uuid in effects and link.kind != "PREVENTED" and link not in causes
        ]
        causes += sorted(links, key=lambda link: effects.index(link.effect.uuid))
        effects = [link.cause.uuid for link in links]
    return causes
