"""What the public functions return."""

import datetime as dt
from typing import Any, Literal

from chunk_kg.records.documents import ChunkKind
from chunk_kg.records.event_dates import days_of
from chunk_kg.records.extraction import CausalKind
from chunk_kg.records.period import Period
from evigraph_common.schemas import Schema


class DocumentInfo(Schema):
    """A stored document.

    Attributes:
        name: Its name in the group.
        file_type: The format that it was read from, such as `pdf`.
        document_date: The date that the user gave, or that was found in it.
        metadata: The user's other columns and fields.
    """

    name: str
    file_type: str
    document_date: dt.date | None
    metadata: dict[str, Any]


class Chunk(Schema):
    """A passage of a document.

    Attributes:
        uuid: Its id.
        document: The name of its document.
        header_path: The headings above it, joined by " > ".
        content: The text at `start:end` of the document's text.
        order: Its place among the document's chunks, from 0.
        start: The offset of its first character in the document's text.
        end: The offset past its last.
        page: The page on which it begins, where the document has pages.
        valid_at: Its document's date.
        kind: What it is to a reader.
        lead: A table's caption and header rows, or a list's lead-in, where `content` lacks them.
    """

    uuid: str
    document: str
    header_path: str
    content: str
    order: int
    start: int
    end: int
    page: int | None
    valid_at: dt.date | None
    kind: ChunkKind = "text"
    lead: str = ""


class Fact(Schema):
    """One statement, with the quote that it rests on.

    Attributes:
        uuid: Its id.
        type: A type of the ontology, or `STATEMENT` for a cause or an effect that fits none.
        subject: The name of the entity that acts; None for a `STATEMENT`.
        object: The name of the entity that is acted on, if any.
        amount: A sum or a rate, as the quote spells it.
        confidence: The extractor's, between 0 and 1.
        quote: The text at `start:end` of the chunk's content.
        start: The offset of its first character there.
        end: The offset past its last.
        chunk: The id of that chunk.
        document: The name of its document.
        header_path: The headings above it, joined by " > ".
        page: Its page, where the document has pages.
        valid_at: Its document's date.
        content: The quote on one line or, for a fact migrated from a V1 graph, its paraphrase.
        event_date: When it happened or began, if the text says: `2017`, `2017-03` or `2017-03-04`.
        role: A person's title. It begins with "former" if the text puts it in the past.
        superseded_by: The id of the later fact that takes its place, as when a deal is called off.
    """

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
    event_date: str | None = None
    role: str | None = None
    superseded_by: str | None = None

    @property
    def happened(self) -> str | None:
        """The event's date, or else its document's, in ISO form."""
        return self.event_date or (self.valid_at.isoformat() if self.valid_at else None)

    def happened_in(self, period: Period) -> bool:
        """Compare the event's date, or else its document's, with a period.

        Args:
            period: A span of days.

        Returns:
            Whether they share a day. An event of 2017 may have happened in any month of it.
        """
        return not period or (self.happened is not None and period.meets(days_of(self.happened)))


class Entity(Schema):
    """Someone or something that a fact, a heading or a tagger names.

    Attributes:
        name: Its plainest spelling, or the one that a merge chose.
        aliases: Its other spellings.
        facts: How many facts name it.
        summary: The content of its latest few facts; empty if it has none.
    """

    name: str
    aliases: tuple[str, ...]
    facts: int
    summary: str


class Suggestion(Schema):
    """Two names that may belong to one entity.

    Attributes:
        first: The name that sorts first.
        second: The other.
        score: How alike they are, between 0 and 1.
    """

    first: str
    second: str
    score: float


class Causation(Schema):
    """A link from one fact to another.

    Attributes:
        cause: The fact that brought about the other, or prevented it.
        effect: The other fact.
        kind: What the cause did to the effect.
        confidence: The extractor's, between 0 and 1.
        inferred: Whether a model read it into the text, where no word such as "because" states it.
    """

    cause: Fact
    effect: Fact
    kind: CausalKind
    confidence: float
    inferred: bool = False


class Role(Schema):
    """An edge between an entity and a chunk. `rel` is its active or passive type."""

    entity: str
    role: Literal["subject", "object"]
    rel: str
    fact_uuid: str


class ChunkView(Schema):
    """Everything about one chunk.

    Attributes:
        chunk: Its text and place.
        subjects: The edges from the entities that act in it.
        objects: The edges to the entities that are acted on.
        topics: The names of its topics.
        facts: Its facts, in reading order.
    """

    chunk: Chunk
    subjects: tuple[Role, ...]
    objects: tuple[Role, ...]
    topics: tuple[str, ...]
    facts: tuple[Fact, ...]


class Hit(Schema):
    """A chunk that a search found.

    Attributes:
        chunk: Its id.
        document: The name of its document.
        header_path: The headings above it, joined by " > ".
        content: Its text.
        score: Its relevance. Scores compare within one search only.
        page: Its page, where the document has pages.
        valid_at: Its document's date.
    """

    chunk: str
    document: str
    header_path: str
    content: str
    score: float
    page: int | None
    valid_at: dt.date | None


class Stats(Schema):
    """The number of a group's nodes of each kind, and of all its edges."""

    documents: int
    chunks: int
    entities: int
    facts: int
    topics: int
    edges: int


class Failure(Schema):
    """A file, or one document of it, that was not ingested, and why."""

    file: str
    cause: str


class IngestReport(Schema):
    """Counts of documents, by what became of them.

    Attributes:
        added: Those that were new.
        replaced: Those whose text, chunks, date, metadata or models had changed.
        unchanged: Those that were stored already.
        removed: Those that `prune` took out.
        failed: The number of `failures`.
        failures: Each a file, or one document of a file, with the cause.
        kept: The names of the documents that stay as they were read earlier, because their files failed.
    """

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0
    failures: tuple[Failure, ...] = ()
    kept: tuple[str, ...] = ()


class MigrationReport(Schema):
    """Counts of what `migrate_v1` converted. All are 0 where the group had nothing to convert."""

    documents: int = 0
    chunks: int = 0
    facts: int = 0
    causal_links: int = 0
    statements: int = 0
    """Facts that became a `STATEMENT`, for want of a subject or a type of the ontology."""
    facts_without_chunk: int = 0
    """Facts with no evidence, which stay outside the graph under the label `V1FactNode`."""
