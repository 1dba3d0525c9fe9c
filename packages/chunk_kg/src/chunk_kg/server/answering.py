"""Questions and searches from many clients, put to the models one at a time."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from chunk_kg.answer.config import AskConfig, check_question
from chunk_kg.answer.summary import summarise
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.narrowed import NarrowedGraph
from chunk_kg.records.results import Hit
from chunk_kg.server.ingesting import BackgroundIngestion
from chunk_kg.server.schemas import Question, Reply, Search
from chunk_kg.store.schema import DOCUMENT
from evigraph_common.errors import EvigraphError
from evigraph_common.llm import ChatModel

if TYPE_CHECKING:
    from chunk_kg.answer.answerer import Answerer

logger = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_QUESTION = "What is the first document about?"
_SECONDS_TO_FINISH = 1


class AnswerQueue:
    """The models are not safe in two threads, and one already uses every core, so requests wait in line.

    Attributes:
        is_loading: Whether the models are still being loaded, which begins at once.
    """

    def __init__(
        self, graph: Graph, config: AskConfig, llm: ChatModel | None, ingestion: BackgroundIngestion
    ) -> None:
        self.is_loading = True
        self._graph = graph
        self._config = config
        self._llm = llm
        self._ingestion = ingestion
        self._answerers: dict[frozenset[str], Answerer] = {}
        self._worker = ThreadPoolExecutor(1)
        self._worker.submit(self._load_models)

    def close(self) -> None:
        """Drop the line. The graph is closed after the work at hand, which may be a long download."""

        def finish() -> None:
            self._worker.shutdown(cancel_futures=True)
            self._graph.close()

        finisher = threading.Thread(target=finish)
        finisher.start()
        finisher.join(_SECONDS_TO_FINISH)

    async def ask(self, question: Question) -> Reply:
        check_question(question.question)
        reply = await self._in_turn(lambda: self._answer(question))
        if self._llm is None or not reply.has_evidence:
            return reply
        # Outside the read, which a store may repeat, and outside the line, which need not wait for it.
        summary = await asyncio.to_thread(summarise, self._llm, reply.question, reply.evidence)
        return reply.model_copy(update={"summary": summary})

    async def search(self, search: Search) -> list[Hit]:
        check_question(search.text)
        return await self._in_turn(
            lambda: self._answerer.search(search.text, search.limit, since=search.since, until=search.until)
        )

    async def _in_turn(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._worker.submit(work))

    @property
    def _answerer(self) -> "Answerer":
        """A new one, with the same models, once it is known which documents are outdated."""
        from chunk_kg.answer.answerer import Answerer  # Too slow to import before the page opens.

        outdated = self._ingestion.outdated
        if outdated not in self._answerers:
            graph = NarrowedGraph(self._graph, outdated) if outdated else self._graph
            self._answerers = {outdated: Answerer(graph, self._config)}
        return self._answerers[outdated]

    def _answer(self, question: Question) -> Reply:
        is_partial = self._ingestion.is_incomplete  # First: a run is done only once `outdated` is set.
        answerer, store = self._answerer, self._graph.store

        def from_one_state() -> Reply:
            answer = answerer.ask(question.question, since=question.since, until=question.until)
            return Reply(**dict(answer), documents=store.count(DOCUMENT), partial=is_partial)

        return store.read(from_one_state)

    def _load_models(self) -> None:
        try:
            self._answer(Question(question=_FIRST_QUESTION))
        except EvigraphError as error:
            logger.warning("Questions cannot be answered yet: %s", error)
        finally:
            self.is_loading = False
