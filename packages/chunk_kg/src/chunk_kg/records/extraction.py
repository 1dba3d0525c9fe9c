"""What an extractor is given and what it returns. Nothing here knows of stores or models."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import Field

from chunk_kg.records.event_dates import EVENT_DATE
from evigraph_common.limits import GRAPH_NAME_CHARACTERS
from evigraph_common.schemas import Probability, Schema

STATEMENT = "STATEMENT"
"""The type of a cause or effect that no ontology type fits. It has no subject and no object."""

HEADING_SEPARATOR = " > "

CausalKind = Literal["CAUSED", "CONTRIBUTED_TO", "PREVENTED"]


class Passage(Schema):
    """The text that an extractor reads.

    Attributes:
        content: A paragraph or a few.
        header_path: The headings above it, joined by " > ".
        document_date: The day from which "last March" is counted.
        lead: A table's caption and header rows, or a list's lead-in, where `content` lacks them.
        table: A table's rows as they stand. `content` then has only its cells of prose, at the same offsets.
    """

    content: str
    header_path: str = ""
    document_date: dt.date | None = None
    lead: str = ""
    table: str = ""

    @property
    def heading(self) -> str:
        """The innermost heading."""
        return self.header_path.rpartition(HEADING_SEPARATOR)[2]


class ExtractedFact(Schema):
    """A fact with its names as mentioned. `quote` is `content[start:end]` and crosses no blank line."""

    type: str
    subject: str | None
    object: str | None = None
    amount: str | None = None
    confidence: Probability
    quote: str
    start: int
    end: int
    subject_kind: str | None = None
    """Such as `organization`, `person`, `place` or `topic`; it tells namesakes apart."""
    object_kind: str | None = None
    event_date: str | None = Field(None, pattern=EVENT_DATE)
    """When it happened or began, as exactly as the text says: `2017`, `2017-03` or `2017-03-04`."""
    role: str | None = None
    """A person's title."""
    supersedes: str = ""
    """The types of the earlier facts that it takes the place of, parted by spaces."""


class CausalLink(Schema):
    """`cause` and `effect` index the facts of the same passage."""

    cause: int
    effect: int
    kind: CausalKind
    confidence: Probability
    inferred: bool = False
    """Whether a model read it into the text, where no connective states it."""


class TaggedName(Schema):
    """A name that a tagger found, whether or not a fact holds it.

    Attributes:
        text: The name in its full form.
        kind: Such as `organization`, `person` or `place`.
    """

    text: str = Field(pattern=r"\S", max_length=GRAPH_NAME_CHARACTERS)
    kind: str


class Extraction(Schema):
    """All that was found in one passage.

    Attributes:
        facts: Each with its quote.
        links: The causal links between those facts.
        topics: Names from the ontology.
        names: What a tagger took for names. They become entities.
    """

    facts: tuple[ExtractedFact, ...] = ()
    links: tuple[CausalLink, ...] = ()
    topics: tuple[str, ...] = ()
    names: tuple[TaggedName, ...] = ()


class Extractor(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes whenever the ontology, a model or a setting changes. Reading it loads no model."""
        ...

    def extract(self, passages: Sequence[Passage]) -> list[Extraction]:
        """One result for each passage of one document, which follows from those passages alone."""
        ...
