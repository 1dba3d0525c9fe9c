"""From a store, or straight from a folder of documents, to an answer."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from chunk_kg.answer.cached_store import cached_store
from chunk_kg.answer.config import AskConfig, check_question
from chunk_kg.answer.records import Answer
from chunk_kg.graph.graph import open_graph
from chunk_kg.graph.narrowed import NarrowedGraph, outdated_note
from chunk_kg.ontology import load_ontology
from chunk_kg.records.dates import DateLike
from chunk_kg.records.period import Period
from chunk_kg.store import DEFAULT_GROUP
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.llm import ChatModel

if TYPE_CHECKING:
    from chunk_kg.answer.answerer import Answerer

logger = logging.getLogger(__name__)

Paths = StrPath | Iterable[StrPath]


def ask(
    question: str,
    *,
    docs: Paths | None = None,
    store: StrPath | None = None,
    group: str = DEFAULT_GROUP,
    since: DateLike | None = None,
    until: DateLike | None = None,
    llm: ChatModel | str | None = None,
    ontology: StrPath | None = None,
    config: AskConfig | None = None,
) -> Answer:
    """Answer one question from files and folders, or from a store. For many, keep an `Answerer`.

    Args:
        question: The question, in English.
        docs: Files and folders to ingest first. Only those that have changed are read again, and a
            deleted one is never quoted. Without `store` their graph is kept in the user's cache.
        store: A file or a Neo4j address. Without `docs`, the default is `CHUNK_KG_STORE`, else `chunk_kg.db`.
        group: The group to ask.
        since: The first day, month or year to include. It leaves out what has no date.
        until: The last one, likewise.
        llm: A chat model or its name, to write a short text that cites the quotes.
        ontology: A file with the user's own types, for reading `docs`.
        config: The models and thresholds.

    Returns:
        The answer with its quotes, or one without `has_evidence`.

    Raises:
        InputError: If the question, the period, a path or the store is not valid.
        ServiceError: If the database, the LLM server or the model hub fails.
    """
    check_question(question)
    period = Period.of(since, until)
    with open_answerer(docs, store, group, llm, ontology, config) as answerer:
        return answerer.ask(question, since=period.since, until=period.until)


@contextmanager
def open_answerer(
    docs: Paths | None,
    store: StrPath | None,
    group: str,
    llm: ChatModel | str | None,
    ontology: StrPath | None,
    config: AskConfig | None,
    exclude: Iterable[StrPath] = (),
) -> Iterator["Answerer"]:
    paths = checked_paths(docs, ontology)
    config = config or AskConfig()
    llm = ChatModel(llm) if isinstance(llm, str) else llm
    is_private = bool(paths) and store is None
    with (
        store_for(paths, store, ontology) as location,
        open_graph(location, group, create=bool(paths)) as graph,
    ):
        outdated: frozenset[str] = frozenset()
        if paths:
            from chunk_kg.intake.following import follow_files

            types = None if ontology is None else load_ontology(ontology)
            report, outdated = follow_files(
                graph, paths, is_private=is_private, ontology=types, device=config.device, exclude=[*exclude]
            )
            if report.failures and not report.added + report.replaced + report.unchanged:
                raise InputError(report.failures[0].cause, report.failures[0].file)
        # This loads torch, which a file that is refused should not have to wait for.
        from chunk_kg.answer.answerer import Answerer

        if outdated:
            logger.warning("%s", outdated_note(outdated))
        yield Answerer(NarrowedGraph(graph, outdated) if outdated else graph, config, llm)


def checked_paths(docs: Paths | None, ontology: StrPath | None) -> list[Path]:
    paths = [Path(docs)] if isinstance(docs, str | PathLike) else [Path(path) for path in docs or ()]
    for path in paths:
        if not path.exists():
            raise InputError("No such file or directory", path)
    if ontology is not None and not paths:
        raise InputError("an ontology applies to documents that are being read; a store keeps its own")
    return paths


def store_for(
    paths: list[Path], store: StrPath | None, ontology: StrPath | None
) -> AbstractContextManager[StrPath | None]:
    """The store that the user named or, for documents without one, theirs in the cache."""
    return cached_store(paths, ontology) if paths and store is None else nullcontext(store)
