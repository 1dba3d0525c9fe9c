"""Quotes from text: the sentences that the evidence model picks, and the causes behind them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from chunk_kg.answer.evidence import Quote
from chunk_kg.answer.facts.reasoning import MissingFact
from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.text import folded_words
from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import Causation, Chunk
from evidence_gnn import GeneralModel, Passage
from evigraph_common.text.sentences import split_sentences

_WHY = re.compile(
    r"\b(why|how come|reasons?|caus(e|es|ed|ing)|(led|leads?|contributed?|due) to"
    r"|dr(o|i)ve[nrs]*|what (explains|prompted))\b",
    re.IGNORECASE,
)
_MOST_CAUSAL_STEPS = 3


class Excerpt(NamedTuple):
    chunk: Chunk
    start: int
    end: int

    @classmethod
    def whole(cls, chunk: Chunk) -> "Excerpt":
        return cls(chunk, 0, len(chunk.content))

    @property
    def passage(self) -> Passage:
        return Passage(self.chunk.content[self.start : self.end], self.chunk.header_path, self.chunk.document)


def pick_quotes(
    model: GeneralModel, question: str, excerpts: Sequence[Excerpt], threshold: float | None
) -> tuple[float, list[Quote]]:
    """The probability that the excerpts hold evidence, and the quotes if it is high enough."""
    judgement = model.judge(question, [excerpt.passage for excerpt in excerpts], threshold=threshold)
    quotes = []
    for (at, start, end), p in zip(judgement.chosen, judgement.p, strict=False):
        chunk, offset, _ = excerpts[at]
        quotes.append(Quote.of_span(chunk, offset + start, offset + end, p))
    return judgement.p_evidence, quotes


def unread_sentences(graph: Graph, chunks: Sequence[Chunk], missing_fact: MissingFact) -> list[Excerpt]:
    """The sentences that assert something of the missing fact's type and names, and gave no such fact.

    One that did give a fact is known not to answer: "A sued B" says nothing on who sued A.
    """
    triggers = Triggers([missing_fact.type])
    read = [
        fact
        for fact in graph.facts(chunks=[c.uuid for c in chunks])
        if fact.type == missing_fact.type.name and fact.object
    ]
    return [
        Excerpt(chunk, start, end)
        for chunk in chunks
        for start, end in split_sentences(chunk.content)
        if (words := folded_words(chunk.content[start:end]))
        and any(is_asserted(words, trigger) for trigger in triggers.find(words))
        and all(
            set(folded_words(name)) <= {*words, *folded_words(chunk.header_path)}
            for name in missing_fact.names
        )
        and not any(map(Quote.of_span(chunk, start, end, 0).overlaps, read))
    ]


def asks_why(question: str) -> bool:
    return bool(_WHY.search(question))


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
