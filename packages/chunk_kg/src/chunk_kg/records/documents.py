"""A document on its way into a graph. The same records make the lines of an export."""

import datetime as dt
import hashlib
import json
from typing import Any, Literal

from pydantic import ConfigDict

from chunk_kg.records.extraction import CausalLink, ExtractedFact, TaggedName
from evigraph_common.schemas import Schema

ChunkKind = Literal["text", "list", "table", "code", "footnote", "reference", "contents"]

NO_FACTS = "no facts yet"
"""The `extractor` of a document that was stored without looking for facts."""


def digest(*parts: object) -> str:
    """32 hexadecimal digits that follow from `parts`, which are JSON values."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


class _Embedded(Schema):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    embedding: bytes = b""
    """Little-endian float32."""


class TopicRecord(_Embedded):
    name: str
    fibo_id: str | None = None


class FactRecord(ExtractedFact, _Embedded):
    passive: str | None = None
    """The type of the edge to its object, as the ontology named it when the fact was found."""
    paraphrase: str | None = None
    """A V1 fact's wording. Its quote is then its whole chunk."""
    v1: str | None = None
    """JSON with a V1 fact's own id, type and arguments."""

    @property
    def content(self) -> str:
        return self.paraphrase or " ".join(self.quote.split())


class ChunkRecord(_Embedded):
    start: int
    end: int
    header_path: str = ""
    page: int | None = None
    kind: ChunkKind = "text"
    lead: str = ""
    """A table's caption and header rows, or a list's lead-in, where the chunk's own content lacks them."""
    facts: tuple[FactRecord, ...] = ()
    links: tuple[CausalLink, ...] = ()
    topics: tuple[str, ...] = ()
    names: tuple[TaggedName, ...] = ()


class DocumentRecord(Schema):
    name: str
    text: str
    chunks: tuple[ChunkRecord, ...] = ()
    file_type: str = "txt"
    source: str | None = None
    """The file that it was read from (see `sources`); None for a document known by its `doc_id`."""
    document_date: dt.date | None = None
    metadata: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults.
    page_starts: tuple[int, ...] = ()
    extractor: str = ""
    """The fingerprint of the ontology and the models that found its facts."""
    reader: str = ""
    """The version of the reader that gave its text and chunks; empty for those of format 1."""

    def content_of(self, chunk: ChunkRecord) -> str:
        return self.text[chunk.start : chunk.end]

    @property
    def metadata_json(self) -> str:
        return json.dumps(self.metadata, ensure_ascii=False, sort_keys=True)

    @property
    def text_digest(self) -> str:
        return digest(self.text)

    @property
    def fingerprint(self) -> str:
        """Equal for two readings that give the same chunks and facts."""
        layout = []
        for chunk in self.chunks:
            # Plain text keeps the fingerprint that it had in format 1.
            role = () if (chunk.kind, chunk.lead) == ("text", "") else (chunk.kind, chunk.lead)
            layout.append((chunk.start, chunk.end, chunk.header_path, chunk.page, *role))
        return digest(self.text, layout, str(self.document_date), self.extractor)
