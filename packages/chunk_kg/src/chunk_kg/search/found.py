"""What a search found: the candidates, the question's names, and the names that link two candidates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from chunk_kg.extract.chunk_names import NameMention
from chunk_kg.records.results import Chunk, Hit
from chunk_kg.search.links import NameCounts
from chunk_kg.search.parsing import ParsedChunk
from chunk_kg.search.query import Query
from chunk_kg.search.terms import phrase_of

_MOST_CHUNKS_WITH_A_LINK = 300


class QuestionName(NamedTuple):
    """`text` stands at `start:end` of the question. A known name is one that some chunk has."""

    text: str
    start: int
    end: int
    is_known: bool


class Candidate(NamedTuple):
    chunk: Chunk
    p: float
    """The network's probability that the question needs the chunk; 0 for one that it did not see."""
    score: float
    """What the candidates are sorted by: the log-odds of `p`, and less for those that have none."""
    subjects: tuple[str, ...]
    """What the chunk is about, as written."""
    mentions: tuple[NameMention, ...]
    is_named: bool
    """Whether the question names one of `subjects`."""
    relevance: float | None
    """The cross-encoder's logit, if it read the chunk."""
    similarity: float
    """The cosine of the chunk's vector and the question's."""
    speaker: str | None = None
    """The name that "we" or "the Company" stands for in the chunk."""

    def as_hit(self) -> Hit:
        fields = self.chunk.model_dump(include=set(Hit.model_fields))
        return Hit(chunk=self.chunk.uuid, score=self.score, **fields)


class Link(NamedTuple):
    """A name that two candidates share. A place is None where the name stands only in a heading."""

    name: str
    source: NameMention | None
    target: NameMention | None
    is_subject: bool
    """Whether the second candidate is about the name."""


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    """Best first."""
    question_names: list[QuestionName]
    wordings: list[str]
    """The question, and then its forms with abbreviations and names as the candidates spell them."""
    linker: "Linker | None" = field(default=None, repr=False, compare=False)

    def link(self, a: Candidate, b: Candidate) -> Link | None:
        """The best name that leads from `a` to `b` and that the question does not give."""
        return self.linker.link(a.chunk.uuid, b.chunk.uuid) if self.linker else None


class Linker:
    """Finds the links between one search's candidates. It asks the store nothing."""

    def __init__(self, query: Query, parsed_chunks: Mapping[str, ParsedChunk], counts: NameCounts) -> None:
        self._asked_keys = set(query.name_terms)
        self._asked_phrase = query.phrase
        self._parsed_chunks = parsed_chunks
        self._counts = counts

    def link(self, first: str, second: str) -> Link | None:
        """B's subject in A, else A's subject in B, else the rarest name that both mention."""
        a, b = self._parsed_chunks[first], self._parsed_chunks[second]
        if subject := self._subject_in(b, a):
            mention, own = subject
            return Link(mention.text, mention, own, True)
        if subject := self._subject_in(a, b):
            mention, own = subject
            return Link(mention.text, own, mention, False)

        in_a, in_b = _first_mentions(a), _first_mentions(b)
        counts = self._counts.mentions
        shared = [
            key
            for key, mention in in_a.items()
            if key in in_b
            and self._is_new(key, mention.text)
            and counts.get(key, 0) <= _MOST_CHUNKS_WITH_A_LINK
        ]
        if not shared:
            return None
        key = min(shared, key=lambda key: (counts.get(key, 0), -len(key)))
        return Link(in_a[key].text, in_a[key], in_b[key], False)

    def _subject_in(
        self, about: ParsedChunk, other: ParsedChunk
    ) -> tuple[NameMention, NameMention | None] | None:
        """Where `other` mentions a subject of `about`, and where `about` does itself."""
        for key, text in zip(about.names.subjects, about.names.subject_texts, strict=True):
            if key in other.names.subjects or not self._is_new(key, text):
                continue
            if mention := _place_of(key, text, other):
                return mention, _place_of(key, text, about)
        return None

    def _is_new(self, key: str, text: str) -> bool:
        return key not in self._asked_keys and phrase_of(text) not in self._asked_phrase


def mentions_of(parsed: ParsedChunk) -> tuple[NameMention, ...]:
    content = parsed.chunk.content
    return tuple(
        NameMention(content[m.start : m.end], m.start, m.end, m.sentence_start, m.sentence_end)
        for m in parsed.names.mentions
    )


def _first_mentions(parsed: ParsedChunk) -> dict[str, NameMention]:
    first: dict[str, NameMention] = {}
    for keyed, mention in zip(parsed.names.mentions, mentions_of(parsed), strict=True):
        first.setdefault(keyed.key, mention)
    return first


def _place_of(key: str, text: str, parsed: ParsedChunk) -> NameMention | None:
    """A name's first mention, or else its words where they stand with a capital or are several."""
    if mention := _first_mentions(parsed).get(key):
        return mention
    if not (place := parsed.find(phrase_of(text))):
        return None
    first, end = place
    start, stop = int(parsed.spans[first, 0]), int(parsed.spans[end - 1, 1])
    written = parsed.chunk.content[start:stop]
    if written.islower() and end - first == 1:
        return None
    return NameMention(written, start, stop, *parsed.sentences[parsed.sentence_of[first]])
