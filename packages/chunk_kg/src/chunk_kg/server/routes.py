"""The routes of the JSON API. Their docstrings are its OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import DocumentInfo, Entity, Hit
from chunk_kg.server import browsing, pdf_pages
from chunk_kg.server.answering import AnswerQueue
from chunk_kg.server.ingesting import BackgroundIngestion
from chunk_kg.server.schemas import DocumentPart, EntityPart, PageMarks, Question, Reply, Search, Status
from chunk_kg.store.schema import DOCUMENT
from chunk_kg.views.graph_view import GraphView, view_graph

Offset = Annotated[int, Query(ge=0)]
Limit = Annotated[int, Query(ge=1, le=1000)]


def asking_routes(graph: Graph, answers: AnswerQueue, ingestion: BackgroundIngestion) -> APIRouter:
    routes = APIRouter()

    @routes.post("/ask")
    async def ask(question: Question) -> Reply:
        """Answer a question with quotes, or say that the documents do not."""
        return await answers.ask(question)

    @routes.post("/search")
    async def search(search: Search) -> list[Hit]:
        """Find the chunks that are most relevant to a text, best first."""
        return await answers.search(search)

    @routes.get("/status")
    def status() -> Status:
        """Count the documents, and tell how far the reading of `--docs` has come."""
        progress = ingestion.progress  # Before the counts, so that they are final when it says `done`.
        return graph.store.read(
            lambda: Status(
                group=graph.group,
                revision=graph.revision,
                documents=graph.store.count(DOCUMENT),
                loading_models=answers.is_loading,
                ingestion=progress,
            )
        )

    return routes


def browsing_routes(graph: Graph) -> APIRouter:
    routes = APIRouter()

    @routes.get("/documents")
    def documents() -> list[DocumentInfo]:
        """List the documents, in the order of their names."""
        return graph.documents()

    @routes.get("/document")
    def document(name: str, offset: Offset = 0, limit: Limit = 50, chunk: str | None = None) -> DocumentPart:
        """Read a document's chunks from `offset`, or those around the one whose id is `chunk`."""
        return graph.store.read(lambda: browsing.read_document_part(graph, name, offset, limit, chunk))

    @routes.get("/entities")
    def entities() -> list[Entity]:
        """List the entities, in the order of their names."""
        return graph.entities()

    @routes.get("/entity")
    def entity(name: str, offset: Offset = 0, limit: Limit = 50) -> EntityPart:
        """Look up an entity by its name or an alias, with the chunks that mention it or are about it."""
        return graph.store.read(lambda: browsing.read_entity_part(graph, name, offset, limit))

    @routes.get("/graph")
    def facts_and_causes(
        entity: str | None = None,
        hops: Annotated[int, Query(ge=1, le=6)] = 2,
        since: str | None = None,
        until: str | None = None,
    ) -> GraphView:
        """Give the facts and causes with their chunks: all, or those within `hops` of an entity."""
        return view_graph(graph, entity, hops=hops, since=since, until=until)

    return routes


def pdf_routes(graph: Graph) -> APIRouter:
    routes = APIRouter()

    @routes.get("/page", response_class=Response, responses={200: {"content": {"image/png": {}}}})
    def page_picture(document: str, page: int) -> Response:
        """Draw a page of a stored PDF, counted from 1. Its file must still hold the stored text."""
        return Response(pdf_pages.draw_page(graph, document, page), media_type="image/png")

    @routes.get("/marks")
    def page_marks(document: str, page: int, start: Offset = 0, end: Offset = 0) -> PageMarks:
        """Find `start:end` of a PDF's text on a page. To a quote's offsets, add its chunk's `start`."""
        return pdf_pages.mark_page(graph, document, page, start, end)

    return routes
