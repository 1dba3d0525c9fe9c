"""Search and answers over one graph."""

from functools import cached_property

from chunk_kg.answer.config import AskConfig, check_question
from chunk_kg.answer.facts.reasoning import Finding, GraphReasoner
from chunk_kg.answer.periods import split_period
from chunk_kg.answer.records import Answer, Quote
from chunk_kg.answer.summary import summarise
from chunk_kg.answer.text.quoting import Excerpt, asks_why, pick_quotes, trace_causes, unread_sentences
from chunk_kg.graph.graph import Graph
from chunk_kg.records.dates import DateLike
from chunk_kg.records.period import Period
from chunk_kg.records.results import Hit
from chunk_kg.search.mentions import Mention, NameIndex
from chunk_kg.search.retrieval import Candidate, rerank, retrieve
from evidence_gnn import GeneralModel
from evigraph_common import limits
from evigraph_common.encoders import SENTENCE_MODEL, Reranker, SentenceEncoder
from evigraph_common.errors import InputError, preview
from evigraph_common.llm import ChatModel


class Answerer:
    """Keeps its models loaded between questions, and follows writes to the graph.

    `since` and `until` take a date, a month or a year, and leave out what has no date. With `llm`, each
    answer that has evidence also gets a short text that cites it.
    """

    def __init__(
        self, graph: Graph, config: AskConfig | None = None, llm: ChatModel | str | None = None
    ) -> None:
        self.graph = graph
        self.config = config or AskConfig()
        self._llm = ChatModel(llm) if isinstance(llm, str) else llm
        self._revision: str | None = None
        self._reasoner: GraphReasoner
        self._names: NameIndex
        self._encoder: SentenceEncoder

    def search(
        self, text: str, limit: int = 10, *, since: DateLike | None = None, until: DateLike | None = None
    ) -> list[Hit]:
        """The chunks that are most relevant to `text`, best first."""
        text, period = check_question(text), Period.of(since, until)
        if not 1 <= limit <= limits.SEARCH_HITS:
            raise InputError(f"the limit must lie between 1 and {limits.SEARCH_HITS:,}")
        if not self._catch_up():
            return []
        candidates = self._retrieve(
            text, self._names.mentions(text), period, max(limit, self.config.passages)
        )
        return rerank(
            Reranker(self.config.reranker, self.config.device), text, candidates, self.config.passages
        )[:limit]

    def ask(self, question: str, *, since: DateLike | None = None, until: DateLike | None = None) -> Answer:
        question, period = check_question(question), Period.of(since, until)
        if not self._catch_up():
            return Answer(question=question, note="The store has no documents. Ingest some first.")
        answer = self._answer(question, period)
        if self._llm is None or not answer.has_evidence:
            return answer
        return answer.model_copy(update={"summary": summarise(self._llm, question, answer.evidence)})

    def _answer(self, question: str, period: Period) -> Answer:
        """Facts answer a question that the reasoner understands, and sentences answer any other."""
        undated, named = split_period(question)
        mentions = self._names.mentions(undated)
        finding = None if asks_why(question) else self._reasoner.find(undated, mentions, period, named)
        if finding is None:
            return self._from_text(question, mentions, period)
        if finding.facts:
            return _from_facts(question, finding)
        if finding.gap is None:
            return Answer(question=question, note=finding.note)
        chunks = [c.chunk for c in self._retrieve(question, mentions, period, self.config.passages)]
        sentences = [
            excerpt
            for excerpt in unread_sentences(self.graph, chunks, finding.gap)
            if excerpt.chunk.valid_at is None or named.admits(excerpt.chunk.valid_at, excerpt.passage.text)
        ]
        p, quotes = pick_quotes(
            self._evidence, question, sentences[: self.config.passages], self.config.threshold
        )
        return Answer(
            question=question, has_evidence=bool(quotes), p_evidence=p, evidence=quotes, note=finding.note
        )

    def _from_text(self, question: str, mentions: list[Mention], period: Period) -> Answer:
        candidates = self._retrieve(question, mentions, period, self.config.passages)
        if not candidates:
            return Answer(question=question, note=f"No document has a date{period.in_words()}.")
        excerpts = [Excerpt.whole(chunk) for chunk, _ in candidates]
        p, quotes = pick_quotes(self._evidence, question, excerpts, self.config.threshold)
        causes = trace_causes(self.graph, quotes) if quotes and asks_why(question) else []
        for link in causes:
            if not any(quote.overlaps(link.cause) for quote in quotes):
                quotes.append(Quote.of_fact(link.cause, link.confidence))
        unknown = [m.text for m in mentions if not m.entities and not self.graph.match_keywords(m.text, 1)]
        note = f"No document mentions {preview(unknown)}." if unknown else None
        return Answer(
            question=question,
            has_evidence=bool(quotes),
            p_evidence=p,
            evidence=quotes,
            causes=causes,
            note=note,
        )

    def _retrieve(self, text: str, mentions: list[Mention], period: Period, limit: int) -> list[Candidate]:
        entities = [mention.entities[0] for mention in mentions if len(mention.entities) == 1]
        return retrieve(self.graph, self._encoder, text, entities, period, limit)

    @cached_property
    def _evidence(self) -> GeneralModel:
        return GeneralModel.load(self.config.device, self.config.evidence_model)

    def _catch_up(self) -> bool:
        """Renew what follows from the graph's content. Returns whether it has any."""
        revision = self.graph.revision
        if revision != self._revision:
            ontology = self.graph.ontology
            if self._revision is None or ontology != self._reasoner.ontology:
                self._reasoner = GraphReasoner(self.graph, ontology, self.config)
            self._names = NameIndex(self.graph.entities(), self._reasoner.vocabulary.is_plain)
            self._encoder = SentenceEncoder(self.graph.encoder or SENTENCE_MODEL, self.config.device)
            self._revision = revision
        return revision is not None and bool(self.graph.chunk_vectors().uuids)


def _from_facts(question: str, finding: Finding) -> Answer:
    quotes = {(f.chunk, f.start, f.end): Quote.of_fact(f, f.confidence) for f in finding.facts}
    return Answer(
        question=question,
        has_evidence=True,
        p_evidence=finding.p,
        answers=finding.answers,
        evidence=list(quotes.values()),
        note=finding.note,
    )
