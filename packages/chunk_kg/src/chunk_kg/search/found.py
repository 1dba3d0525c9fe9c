"""What a search found: the candidates, the question's names, and the names that link two candidates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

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
    mentions: tuple[str, ...]
    """The names in its content, as written."""
    is_named: bool
    """Whether the question names one of `subjects`."""
    relevance: float | None
    """The cross-encoder's logit, if it read the chunk."""
    similarity: float
    """The cosine of the chunk's vector and the question's."""
    speaker: str | None = None
    """The name that "we" or "the Company" stands for in the chunk."""

    @property
    def in_context(self) -> str:
        """The chunk's content, with its headings, its lead and its subjects."""
        return " ".join([self.chunk.header_path, self.chunk.lead, self.chunk.content, *self.subjects])

    def as_hit(self) -> Hit:
        fields = self.chunk.model_dump(include=set(Hit.model_fields))
        return Hit(chunk=self.chunk.uuid, score=self.score, **fields)


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    """Best first."""
    question_names: list[QuestionName]
    wordings: list[str]
    """The question, and then its forms with abbreviations and names as the candidates spell them."""
    linker: "Linker | None" = field(default=None, repr=False, compare=False)

    def link(self, a: Candidate, b: Candidate) -> str | None:
        """The best name that leads from `a` to `b` and that the question does not give."""
        return self.linker.link(a.chunk.uuid, b.chunk.uuid) if self.linker else None


class Linker:
    """Finds the links between one search's candidates. It asks the store nothing."""

    def __init__(self, query: Query, parsed_chunks: Mapping[str, ParsedChunk], counts: NameCounts) -> None:
        self._asked_keys = set(query.name_terms)
        self._asked_phrase = query.phrase
        self._parsed_chunks = parsed_chunks
        self._counts = counts

    def link(self, first: str, second: str) -> str | None:
        """B's subject in A, else A's subject in B, else the rarest name that both mention."""
        a, b = self._parsed_chunks[first], self._parsed_chunks[second]
        return self._subject_in(b, a) or self._subject_in(a, b) or self._rarest_shared(a, b)

    def _subject_in(self, about: ParsedChunk, other: ParsedChunk) -> str | None:
        """A subject of `about`, as `other` writes it."""
        for key, text in zip(about.names.subjects, about.names.subject_texts, strict=True):
            if key in other.names.subjects or not self._is_new(key, text):
                continue
            if written := _spellings(other).get(key) or _as_written(text, other):
                return written
        return None

    def _rarest_shared(self, a: ParsedChunk, b: ParsedChunk) -> str | None:
        in_a, in_b, counts = _spellings(a), _spellings(b), self._counts.mentions
        shared = [key for key, text in in_a.items() if key in in_b and self._is_new(key, text)]
        rare = [key for key in shared if counts.get(key, 0) <= _MOST_CHUNKS_WITH_A_LINK]
        return in_a[min(rare, key=lambda key: (counts.get(key, 0), -len(key)))] if rare else None

    def _is_new(self, key: str, text: str) -> bool:
        return key not in self._asked_keys and phrase_of(text) not in self._asked_phrase


def _spellings(parsed: ParsedChunk) -> dict[str, str]:
    """How a chunk first writes each name that it mentions, by key."""
    spellings: dict[str, str] = {}
    for mention in parsed.names.mentions:
        spellings.setdefault(mention.key, parsed.chunk.content[mention.start : mention.end])
    return spellings


def _as_written(name: str, parsed: ParsedChunk) -> str | None:
    """A name's words in a chunk that has no mention of it. One word in lower case is no name."""
    if not (place := parsed.find(phrase_of(name))):
        return None
    first, end = place
    written = parsed.chunk.content[parsed.spans[first, 0] : parsed.spans[end - 1, 1]]
    return None if written.islower() and end - first == 1 else written
