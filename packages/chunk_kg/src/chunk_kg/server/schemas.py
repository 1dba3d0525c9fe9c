"""What the JSON API takes and gives, beyond the library's own records."""

from typing import Literal

from pydantic import ConfigDict, Field

from chunk_kg.answer.records import Answer
from chunk_kg.records.results import Chunk, DocumentInfo, Entity, IngestReport
from evigraph_common.schemas import Schema


class _InPeriod(Schema):
    model_config = ConfigDict(defer_build=False)  # Else FastAPI warns at the first request.

    since: str | None = Field(None, description="The first day, month or year of the documents.")
    until: str | None = Field(None, description="The last one, likewise.")


class Question(_InPeriod):
    """A question, in English."""

    question: str


class Search(_InPeriod):
    """A question or some keywords, and the most chunks to return."""

    text: str
    limit: int = 10


class Reply(Answer):
    """What `chunk-kg ask --json` prints, and what it was answered from."""

    documents: int = Field(description="How many documents the store held.")
    partial: bool = Field(description="Whether some of `--docs` had yet to be read.")


class Ingestion(Schema):
    """The reading of `--docs`: `done` of `total` documents, and at its end a `report` or an `error`."""

    state: Literal["reading", "done", "stopped"] = "reading"
    done: int = 0
    total: int | None = None
    step: int = Field(
        0, description="Which run of a model over the next document this is; 0 before the first."
    )
    step_share: float = Field(0.0, description="How much of that run is done, from 0 to 1.")
    warnings: tuple[str, ...] = ()
    report: IngestReport | None = None
    error: str | None = None


class Status(Schema):
    """What the group holds. `revision` changes with every write, and `ingestion` is null without `--docs`."""

    group: str
    revision: str | None
    documents: int
    loading_models: bool
    ingestion: Ingestion | None


class DocumentPart(Schema):
    """A run of a document's chunks, from the one at `offset` among its `total`."""

    document: DocumentInfo
    page_starts: list[int] = Field(description="Where each page begins in the document's text.")
    total: int
    offset: int
    chunks: list[Chunk]


class Mentions(Schema):
    """A chunk, with the start and end of each place where it names an entity."""

    chunk: Chunk
    spans: list[tuple[int, int]]


class EntityPart(Schema):
    """An entity, with some of the `total` chunks that mention it or are about it."""

    entity: Entity
    total: int
    passages: list[Mentions]


class Box(Schema):
    """A rectangle, in fractions of its page's width and height, from the top left corner."""

    left: float
    top: float
    width: float
    height: float


class PageMarks(Schema):
    """Where a span of a document's text stands on a PDF's page. `boxes` is empty if it is not found there."""

    aspect: float = Field(description="The page's width over its height.")
    boxes: list[Box]


class Problem(Schema):
    """Why a request was refused, or failed."""

    detail: str
