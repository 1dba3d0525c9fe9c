"""Starting and stopping the web app."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from os import strerror

import uvicorn

from chunk_kg.answer.asking import Paths, checked_paths, store_for
from chunk_kg.answer.config import AskConfig
from chunk_kg.graph.graph import open_graph
from chunk_kg.server.answering import AnswerQueue
from chunk_kg.server.app import make_app
from chunk_kg.server.ingest_job import IngestJob
from chunk_kg.server.ingesting import BackgroundIngestion
from chunk_kg.store import DEFAULT_GROUP
from chunk_kg.store.sqlite import IN_MEMORY
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.llm import ChatModel

DEFAULT_PORT = 8765

_HOST = "127.0.0.1"
_HIGHEST_PORT = 65535
_SECONDS_TO_FINISH = 2


def serve(
    *,
    docs: Paths | None = None,
    store: StrPath | None = None,
    group: str = DEFAULT_GROUP,
    port: int = DEFAULT_PORT,
    llm: ChatModel | str | None = None,
    ontology: StrPath | None = None,
    config: AskConfig | None = None,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve the web app and its JSON API on 127.0.0.1, until the process is interrupted.

    Args:
        docs: Files and folders to ingest meanwhile. Without `store` their graph is kept in the user's cache,
            where `ask` finds it too.
        store: A file or a Neo4j address. Without `docs`, the default is `CHUNK_KG_STORE`, else `chunk_kg.db`.
        group: The group to serve.
        port: The port to listen on; 0 takes any free one.
        llm: A chat model or its name, to write a short text that cites an answer's quotes.
        ontology: A file with the user's own types, for reading `docs`.
        config: The models and thresholds.
        on_ready: Is called with the page's address once it can be opened.

    Raises:
        InputError: If a path, the ontology or the store is not valid, or the port is taken.
        ServiceError: If the database cannot be reached.
    """
    with (
        listen(port) as listener,
        open_server(docs, store, group, llm, ontology, config or AskConfig()) as server,
        suppress(KeyboardInterrupt),
    ):
        on_ready(address_of(listener))
        server.run([listener])


def listen(port: int) -> socket.socket:
    """A socket that only this machine can reach."""
    if not 0 <= port <= _HIGHEST_PORT:
        raise InputError(f"a port is a number from 0 to {_HIGHEST_PORT}, not {port}")
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = strerror(error.errno or 0)
        raise InputError(f"port {port} cannot be used ({cause}); --port 0 takes a free one") from error


def address_of(listener: socket.socket) -> str:
    return f"http://{_HOST}:{listener.getsockname()[1]}/"


@contextmanager
def open_server(
    docs: Paths | None,
    store: StrPath | None,
    group: str,
    llm: ChatModel | str | None,
    ontology: StrPath | None,
    config: AskConfig,
) -> Iterator[uvicorn.Server]:
    """A server that is ready to `run`, with the documents being read and the models loading."""
    paths = checked_paths(docs, ontology)
    llm = ChatModel(llm) if isinstance(llm, str) else llm
    is_private = bool(paths) and store is None
    with ExitStack() as stack:
        location = stack.enter_context(store_for(paths, store, ontology))
        graph = stack.enter_context(open_graph(location, group, create=bool(paths)))
        if graph.store.location == IN_MEMORY:
            raise InputError("a store in memory cannot be served; name a file")
        ingestion = stack.enter_context(closing(BackgroundIngestion()))
        if paths:
            own_types = None if ontology is None else str(ontology)
            names = list(map(str, paths))
            ingestion.start(
                IngestJob(names, graph.store.location, group, own_types, config.device, is_private)
            )
        # Questions get their own connection, so that browsing never waits for one.
        asked_graph = open_graph(location, group, create=False)
        answers = stack.enter_context(closing(AnswerQueue(asked_graph, config, llm, ingestion)))
        settings = uvicorn.Config(
            make_app(graph, answers, ingestion),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        yield uvicorn.Server(settings)
