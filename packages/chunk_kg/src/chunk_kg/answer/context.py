"""What every strategy works with: the parsed question, and the models and indexes of one graph."""

from functools import cached_property
from typing import NamedTuple

from chunk_kg.answer.config import AskConfig
from chunk_kg.answer.facts.reasoning import GraphReasoner
from chunk_kg.graph.graph import Graph
from chunk_kg.records.period import Period
from chunk_kg.search.linking import EntityLinker, LinkedName
from chunk_kg.search.retrieval import ScoredChunk, retrieve
from evidence_gnn import GeneralModel
from evigraph_common.encoders import SENTENCE_MODEL, SentenceEncoder


class Question(NamedTuple):
    """`undated` is `text` without its `named_period`, and holds `names`. The caller set `limits`."""

    text: str
    undated: str
    names: list[LinkedName]
    named_period: Period
    limits: Period


class AnswerContext:
    """Call `catch_up` before each question."""

    reasoner: GraphReasoner
    linker: EntityLinker
    encoder: SentenceEncoder

    def __init__(self, graph: Graph, config: AskConfig) -> None:
        self.graph = graph
        self.config = config
        self._revision: str | None = None

    @cached_property
    def evidence_model(self) -> GeneralModel:
        return GeneralModel.load(self.config.device, self.config.evidence_model)

    def retrieve(self, text: str, names: list[LinkedName], period: Period, limit: int) -> list[ScoredChunk]:
        entities = [name.entities[0] for name in names if len(name.entities) == 1]
        return retrieve(self.graph, self.encoder, text, entities, period, limit)

    def catch_up(self) -> bool:
        """Renew what follows from the graph's content. Returns whether it has any."""
        revision = self.graph.revision
        if revision != self._revision:
            ontology = self.graph.ontology
            if self._revision is None or ontology != self.reasoner.ontology:
                self.reasoner = GraphReasoner(self.graph, ontology, self.config)
            self.linker = EntityLinker(
                self.graph.entities(in_facts=True), self.reasoner.question_words.is_plain
            )
            self.encoder = SentenceEncoder(self.graph.encoder or SENTENCE_MODEL, self.config.device)
            self._revision = revision
        return revision is not None and bool(self.graph.chunk_vectors().uuids)
