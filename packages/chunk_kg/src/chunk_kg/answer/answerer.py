"""Search and answers over one graph."""

from collections.abc import Sequence

from chunk_kg.answer.config import AskConfig, check_question
from chunk_kg.answer.context import AnswerContext, Request
from chunk_kg.answer.facts.later import with_later_facts
from chunk_kg.answer.records import Answer
from chunk_kg.answer.strategies import STRATEGIES, Strategy
from chunk_kg.answer.summary import summarise
from chunk_kg.graph.graph import Graph
from chunk_kg.records.dates import DateLike
from chunk_kg.records.period import Period
from chunk_kg.records.results import Hit
from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.llm import ChatModel


class Answerer:
    """Searches one graph and answers from it. It keeps its models loaded, and follows writes to the graph.

    Args:
        graph: An open graph.
        config: The models and thresholds; by default `AskConfig()`.
        llm: A chat model or its name. With it, an answer that has evidence gets a short text that cites it.
        strategies: The ways to answer, tried in order until one takes the question.
    """

    def __init__(
        self,
        graph: Graph,
        config: AskConfig | None = None,
        llm: ChatModel | str | None = None,
        *,
        strategies: Sequence[Strategy] = STRATEGIES,
    ) -> None:
        self.graph = graph
        self.config = config or AskConfig()
        self._llm = ChatModel(llm) if isinstance(llm, str) else llm
        self._strategies = strategies
        self._context = AnswerContext(graph, self.config)

    def search(
        self, text: str, limit: int = 10, *, since: DateLike | None = None, until: DateLike | None = None
    ) -> list[Hit]:
        """Find the chunks that are most relevant to a text.

        Args:
            text: A question or some keywords.
            limit: The most chunks to return.
            since: The first day, month or year to search. It leaves out what has no date.
            until: The last one, likewise.

        Returns:
            The chunks, best first.

        Raises:
            InputError: If the text is empty or too long, or the limit or the period is not valid.
        """
        text, period = check_question(text), Period.of(since, until)
        if not 1 <= limit <= limits.SEARCH_HITS:
            raise InputError(f"the limit must lie between 1 and {limits.SEARCH_HITS:,}")
        return self._context.searcher.search(text, period, limit)

    def ask(self, question: str, *, since: DateLike | None = None, until: DateLike | None = None) -> Answer:
        """Answer a question with quotes, or say that the documents do not.

        Args:
            question: The question, in English.
            since: The first day, month or year to draw on. It leaves out what has no date.
            until: The last one, likewise.

        Returns:
            The answer of the first strategy that takes the question.

        Raises:
            InputError: If the question is empty or too long, or the period is not valid.
            ServiceError: If the LLM fails.
        """
        text, period = check_question(question), Period.of(since, until)
        # One read, or a document that is replaced meanwhile would take a found quote's chunk with it.
        answer = self.graph.store.read(lambda: self._answer(Request(text, period)))
        if self._llm is None or not answer.has_evidence:
            return answer
        return answer.model_copy(update={"summary": summarise(self._llm, text, answer.evidence)})

    def _answer(self, request: Request) -> Answer:
        if not self._context.catch_up():
            return Answer(question=request.question, note="The store has no documents. Ingest some first.")
        for strategy in self._strategies:
            if (answer := strategy(self._context, request)) is not None:
                return self._with_own_pages(with_later_facts(self.graph, answer, request.limits))
        return Answer(question=request.question)

    def _with_own_pages(self, answer: Answer) -> Answer:
        """A chunk has the page on which it begins, and its quote may stand on the next."""
        evidence = [
            quote.model_copy(update={"page": self.graph.page_at(quote.chunk, quote.start)})
            if quote.page
            else quote
            for quote in answer.evidence
        ]
        return answer.model_copy(update={"evidence": evidence})
