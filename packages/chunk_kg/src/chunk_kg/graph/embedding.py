"""Vectors for chunks, facts and topics."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from chunk_kg.graph.group import check_encoder, read_group
from chunk_kg.ontology import Ontology
from chunk_kg.records.documents import DocumentRecord, TopicRecord
from chunk_kg.store import Store

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Encoder(Protocol):
    name: str

    def encode(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """A unit-length row for each text."""
        ...


def revision_of(encoder: Encoder) -> str | None:
    """A user's own encoder need not have one."""
    return getattr(encoder, "revision", None)


def choose_encoder(
    encoder: Encoder | str | None, device: str | None, *, cached: bool = False, revision: str | None = None
) -> Encoder:
    """Uncached, a document's vectors follow from it alone, and a resumed run gives the same graph."""
    if not (encoder is None or isinstance(encoder, str)):
        return encoder
    from evigraph_common.encoders import SENTENCE_MODEL, SentenceEncoder

    return SentenceEncoder(encoder or SENTENCE_MODEL, device, cached=cached, revision=revision)


def encoder_of_group(
    store: Store, asked_for: Encoder | str | None, device: str | None, *, cached: bool = False
) -> Encoder:
    """The encoder that made the group's vectors, at the revision that made them. Another is refused."""
    record = read_group(store)
    if isinstance(asked_for, str):
        check_encoder(store, asked_for)
    chosen = asked_for or record["encoder"]
    encoder = choose_encoder(chosen, device, cached=cached, revision=record["encoder_revision"])
    check_encoder(store, encoder.name, revision_of(encoder))
    return encoder


def chunk_text(header_path: str, content: str, lead: str = "") -> str:
    """What a chunk's vector is made from. A paragraph rarely repeats whom its headings name."""
    return "\n".join(filter(None, (header_path, lead, content)))


class Embedder:
    def __init__(self, encoder: Encoder, ontology: Ontology) -> None:
        self.encoder = encoder
        self._ontology = ontology

    def load(self) -> None:
        """Load the model now, so that one that cannot be had fails before anything changes."""
        self.vectors(["ready"])

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        return [row.astype("<f4").tobytes() for row in self.encoder.encode(texts)] if texts else []

    def embed(self, document: DocumentRecord) -> DocumentRecord:
        texts = [chunk_text(c.header_path, document.content_of(c), c.lead) for c in document.chunks]
        vectors = self.vectors(texts)
        # In a call of their own, so that chunks have the same vectors with facts as without.
        of_facts = iter(self.vectors([fact.content for chunk in document.chunks for fact in chunk.facts]))
        chunks = (
            chunk.model_copy(
                update={
                    "embedding": vector,
                    "facts": tuple(f.model_copy(update={"embedding": next(of_facts)}) for f in chunk.facts),
                }
            )
            for chunk, vector in zip(document.chunks, vectors, strict=True)
        )
        return document.model_copy(update={"chunks": tuple(chunks)})

    @cached_property
    def _known_topics(self) -> dict[str, TopicRecord]:
        topics = self._ontology.topics
        vectors = self.vectors([f"{t.name}: {t.description}" if t.description else t.name for t in topics])
        return {
            topic.name: TopicRecord(name=topic.name, fibo_id=topic.fibo_id, embedding=vector)
            for topic, vector in zip(topics, vectors, strict=True)
        }

    def topic(self, name: str, fibo_id: str | None = None) -> TopicRecord:
        """The ontology's topic of this name, else a new one."""
        if name not in self._known_topics:
            self._known_topics[name] = TopicRecord(
                name=name, fibo_id=fibo_id, embedding=self.vectors([name])[0]
            )
        return self._known_topics[name]

    def topics_of(self, document: DocumentRecord) -> dict[str, TopicRecord]:
        return {name: self.topic(name) for chunk in document.chunks for name in chunk.topics}
