"""What the public functions return."""

import datetime as dt
from typing import Any, Literal

from evigraph_common.schemas import Schema

LinkKind = Literal["CAUSED", "CONTRIBUTED_TO", "PREVENTED"]


class DocumentInfo(Schema):
    name: str
    file_type: str
    document_date: dt.date | None
    metadata: dict[str, Any]


class Chunk(Schema):
    """`content` stands at `start:end` of the text of the document named `document`."""

    uuid: str
    document: str
    header_path: str
    content: str
    order: int
    start: int
    end: int
    page: int | None
    valid_at: dt.date | None


class Fact(Schema):
    """`quote` stands at `start:end` of the chunk's content. `subject` and `object` are entities' names."""

    uuid: str
    type: str
    subject: str | None
    object: str | None
    amount: str | None
    confidence: float
    quote: str
    start: int
    end: int
    chunk: str
    document: str
    header_path: str
    valid_at: dt.date | None
    page: int | None
    content: str
    """The quote on one line or, for a fact migrated from a V1 graph, its paraphrase."""


class Entity(Schema):
    name: str
    aliases: tuple[str, ...]
    facts: int
    summary: str


class Suggestion(Schema):
    """Two names that may belong to one entity. `score` is between 0 and 1."""

    first: str
    second: str
    score: float


class Causation(Schema):
    cause: Fact
    effect: Fact
    kind: LinkKind
    confidence: float


class Role(Schema):
    """An edge between an entity and a chunk. `rel` is its active or passive type."""

    entity: str
    role: Literal["subject", "object"]
    rel: str
    fact_uuid: str


class ChunkView(Schema):
    chunk: Chunk
    subjects: tuple[Role, ...]
    objects: tuple[Role, ...]
    topics: tuple[str, ...]
    facts: tuple[Fact, ...]


class Hit(Schema):
    """A chunk that a search found. Scores compare within one search only."""

    chunk: str
    document: str
    header_path: str
    content: str
    score: float
    page: int | None
    valid_at: dt.date | None


class Stats(Schema):
    documents: int
    chunks: int
    entities: int
    facts: int
    topics: int
    edges: int


class Failure(Schema):
    file: str
    cause: str


class IngestReport(Schema):
    """Counts of documents; `failed` counts `failures`, each a file or one document of a file."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0
    failures: tuple[Failure, ...] = ()


class MigrationReport(Schema):
    """Counts of V1's nodes and links; all are 0 where the group had nothing to convert."""

    documents: int = 0
    chunks: int = 0
    facts: int = 0
    causal_links: int = 0
    statements: int = 0
    """Facts that became a `STATEMENT`, for want of a subject or a type of the ontology."""
    facts_without_chunk: int = 0
    """Facts with no evidence, which stay outside the graph under the label `V1FactNode`."""
