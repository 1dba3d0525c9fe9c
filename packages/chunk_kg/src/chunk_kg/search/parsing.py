"""A chunk as words, sentences and names. None of it depends on the question."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from chunk_kg.extract.chunk_names import sentences_and_rows
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.name_graph import StoredNames
from chunk_kg.records.extraction import HEADING_SEPARATOR
from chunk_kg.records.results import Chunk
from chunk_kg.search.arrays import Ints
from chunk_kg.search.index import NO_TERM, ChunkIndex
from chunk_kg.search.terms import WORD, fold_word, phrase_of

_OPENING_TERMS = 4
_MOST_KEPT = 5000


class ParsedChunk:
    """Words are known by their place in the content, and terms by their column in the index.

    Attributes:
        columns: The term of each word.
        sentence_of: The sentence or table row of each word.
        mention_words: `[mentions, 2]`, the first word of each mention and the one after its last.
        context: The terms of the headings and the lead.
        heading: The terms of the innermost heading.
        title: The terms of the first subject.
        opening: The first few terms, which often say what a chunk without a heading is about.
    """

    def __init__(self, chunk: Chunk, names: StoredNames, index: ChunkIndex) -> None:
        self.chunk = chunk
        self.names = names
        self.row = index.vectors.rows[chunk.uuid]

        words = list(WORD.finditer(chunk.content))
        self.spans = np.array([word.span() for word in words], dtype=np.int64).reshape(-1, 2)
        self.columns = index.columns([word[0] for word in words])
        self.is_number = np.array([word[0][0].isdecimal() for word in words], dtype=bool)
        self._folded = [fold_word(word[0]) for word in words]
        self.phrase = f" {' '.join(self._folded)} "
        self.folded_words = set(self._folded)

        starts = self.spans[:, 0]
        self.sentences = sentences_and_rows(chunk.content) or [(0, len(chunk.content))]
        later_starts = [start for start, _ in self.sentences[1:]]
        self.sentence_of = np.searchsorted(later_starts, starts, side="right")
        places = np.array([(mention.start, mention.end) for mention in names.mentions]).reshape(-1, 2)
        self.mention_words = np.searchsorted(starts, places)

        def terms(text: str) -> Ints:
            return _distinct(index.columns(WORD.findall(text)))

        self.context = terms(f"{chunk.header_path}\n{chunk.lead}")
        self.heading = terms(chunk.header_path.rpartition(HEADING_SEPARATOR)[2])
        self.title = terms(names.subject_texts[0] if names.subject_texts else "")
        self.opening = _distinct(self.columns[self.columns != NO_TERM][:_OPENING_TERMS])
        self.subject_phrases = [phrase_of(subject) for subject in names.subject_texts]

    @cached_property
    def name_terms(self) -> Ints:
        """The terms of all its mentions and of its first subject."""
        mentioned = [self.columns[first:end] for first, end in self.mention_words]
        return _distinct(np.concatenate([self.title, *mentioned]))

    @cached_property
    def _spaces_before_words(self) -> list[int]:
        """Their places in `phrase`, and that of the space after the last word."""
        return list(accumulate((len(word) + 1 for word in self._folded), initial=0))

    def find(self, phrase: str) -> tuple[int, int] | None:
        """The first word of a `phrase_of` in the content, and the one after its last."""
        at = self.phrase.find(phrase)
        if at < 0 or phrase.isspace():
            return None
        # Counting spaces would not do: folding can put one inside a word, as it does in some ligatures.
        spaces = self._spaces_before_words
        return bisect_right(spaces, at) - 1, bisect_left(spaces, at + len(phrase) - 1)


class ParsedChunks:
    """One revision's chunks by row. The latest are kept, as the next question often needs them again."""

    def __init__(self, graph: Graph, index: ChunkIndex) -> None:
        self.index = index
        self._graph = graph
        self._kept: dict[int, ParsedChunk] = {}

    def get(self, rows: Sequence[int]) -> list[ParsedChunk]:
        kept = self._kept = self._kept if len(self._kept) < _MOST_KEPT else {}
        if uuids := [self.index.vectors.uuids[row] for row in rows if row not in kept]:
            names = self._graph.names.names_of(uuids)
            for chunk in self._graph.chunks(uuids):
                parsed = ParsedChunk(chunk, names[chunk.uuid], self.index)
                kept[parsed.row] = parsed
        return [kept[row] for row in rows]


def _distinct(columns: Ints) -> Ints:
    return np.array(sorted(set(columns.tolist()) - {NO_TERM}), dtype=np.int64)
