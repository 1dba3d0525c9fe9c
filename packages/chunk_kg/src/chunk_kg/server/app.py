"""The web app: its page, its API, and how a failure reaches the client."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from chunk_kg.graph.graph import Graph
from chunk_kg.server.answering import AnswerQueue
from chunk_kg.server.guards import only_own_pages
from chunk_kg.server.ingesting import BackgroundIngestion
from chunk_kg.server.routes import asking_routes, browsing_routes, pdf_routes
from chunk_kg.server.schemas import Problem
from chunk_kg.views.pages import render_page
from evigraph_common.cli import printable
from evigraph_common.errors import EvigraphError, InputError
from evigraph_common.limits import REQUEST_BYTES

_API_VERSION = "1"


def make_app(graph: Graph, answers: AnswerQueue, ingestion: BackgroundIngestion) -> FastAPI:
    """The app over one group. No route writes to the graph, and none takes a file's path."""
    app = FastAPI(
        title="Evigraph",
        summary="Answers with their quotes, from one group of a chunk-kg store.",
        version=_API_VERSION,
        docs_url=None,  # FastAPI's own pages load their scripts from the internet.
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        max_body_size=REQUEST_BYTES,
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        exception_handlers={EvigraphError: _known_failure, RequestValidationError: _bad_request},
        generate_unique_id_function=lambda route: route.name,
    )
    app.middleware("http")(only_own_pages)
    for routes in (asking_routes(graph, answers, ingestion), browsing_routes(graph), pdf_routes(graph)):
        app.include_router(routes, prefix="/api")
    html = render_page("Evigraph", "app", packages=["chunk_kg.server"], is_served=True)

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(html)

    return app


async def _known_failure(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": printable(error)}, 400 if isinstance(error, InputError) else 503)


async def _bad_request(request: Request, error: RequestValidationError) -> JSONResponse:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return JSONResponse({"detail": printable("; ".join(faults))}, 400)
