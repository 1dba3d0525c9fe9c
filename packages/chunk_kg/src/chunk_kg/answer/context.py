"""What every strategy works with: the request, and the models and indexes of one graph."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from chunk_kg.answer.config import AskConfig
from chunk_kg.answer.facts.linking import EntityLinker
from chunk_kg.answer.facts.reasoning import GraphReasoner
from chunk_kg.answer.text.findings import Findings, gather
from chunk_kg.answer.text.models import TextModels
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import check_encoder
from chunk_kg.graph.missing_facts import missing_facts_note
from chunk_kg.records.period import Period
from chunk_kg.search.found import Found

if TYPE_CHECKING:
    from chunk_kg.search.searcher import Searcher


class Request(NamedTuple):
    """A question, and the dates of the documents that may answer it."""

    question: str
    limits: Period


class AnswerContext:
    """Call `catch_up` before each question."""

    reasoner: GraphReasoner
    linker: EntityLinker

    def __init__(self, graph: Graph, config: AskConfig) -> None:
        self.graph = graph
        self.config = config
        self.models = TextModels(config)
        self._revision: str | None = None
        self._has_chunks = False
        self.missing_facts_note: str | None = None

    @cached_property
    def searcher(self) -> "Searcher":
        """Imported late, since a question that facts answer needs neither it nor PyG."""
        from chunk_kg.search.searcher import Searcher

        config = self.config
        return Searcher(self.graph, config.device, passages=config.passages, reranker=config.reranker)

    def read_text(self, request: Request) -> Findings | None:
        """What the documents' text offers. None if no chunk lies within the limits."""

        def search(text: str) -> Found:
            return self.searcher.find(text, request.limits)

        found = search(request.question)
        return gather(self.models, request.question, found, search) if found.candidates else None

    def catch_up(self) -> bool:
        """Renew what follows from the graph's content. Returns whether it has any."""
        revision = self.graph.revision
        if revision != self._revision:
            ontology = self.graph.ontology
            if self._revision is None or ontology != self.reasoner.ontology:
                self.reasoner = GraphReasoner(self.graph, ontology, self.config)
            entities = self.graph.entities(in_facts=True)
            self.linker = EntityLinker(entities, self.graph.names, self.reasoner.question_words.is_plain)
            check_encoder(self.graph.store, None)
            self._has_chunks = bool(self.graph.names.chunk_count())
            self.missing_facts_note = missing_facts_note(self.graph.store)
            self._revision = revision
        return self._has_chunks
