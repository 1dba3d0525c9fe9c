"""From a store, or straight from a folder of documents, to an answer."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from chunk_kg.answer.answerer import Answerer
from chunk_kg.answer.config import AskConfig, check_question
from chunk_kg.answer.records import Answer
from chunk_kg.extract import ExtractionConfig
from chunk_kg.graph.graph import open_graph
from chunk_kg.intake.ingestion import ingest
from chunk_kg.ontology import load_ontology
from chunk_kg.records.dates import DateLike
from chunk_kg.records.period import Period
from chunk_kg.store import DEFAULT_GROUP
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.llm import ChatModel
from evigraph_common.saved import cache_folder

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
    """Answer one question from the files and folders `docs`, or from a store.

    `docs` are ingested first, with `ontology` if given. Without `store` their graph is kept in the user's
    cache, so only what has changed is read again. For many questions, keep an `Answerer`.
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
) -> Iterator[Answerer]:
    paths = [Path(docs)] if isinstance(docs, str | PathLike) else [Path(path) for path in docs or ()]
    for path in paths:
        if not path.exists():
            raise InputError("No such file or directory", path)
    if ontology is not None and not paths:
        raise InputError("an ontology applies to documents that are being read; a store keeps its own")
    is_private = bool(paths) and store is None
    with open_graph(
        _private_store(paths, ontology) if is_private else store, group, create=bool(paths)
    ) as graph:
        answerer = Answerer(graph, config, llm)
        if paths:
            extraction = ExtractionConfig(device=answerer.config.device)
            types = None if ontology is None else load_ontology(ontology)
            report = ingest(graph, paths, ontology=types, config=extraction, prune=is_private)
            if report.failures and not report.added + report.replaced + report.unchanged:
                raise InputError(report.failures[0].cause, report.failures[0].file)
        yield answerer


def _private_store(paths: list[Path], ontology: StrPath | None) -> Path:
    names = sorted(str(path.resolve()) for path in paths)
    key = repr([names, ontology and str(Path(ontology).resolve())])
    return cache_folder("documents") / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.db"
