"""What search keeps in memory of a group's chunks: their terms, their vectors and their order.

With the postings here, a hop scores any part of a question against every chunk without asking the store,
and both stores give the same features.
"""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from chunk_kg.graph.embedding import chunk_text
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.narrowed import NarrowedGraph
from chunk_kg.records.period import Period
from chunk_kg.search.arrays import Bools, Floats, Ints
from chunk_kg.search.terms import WORD, term_of
from chunk_kg.search.vectors import SearchVectors
from chunk_kg.store.schema import CHUNK

NO_TERM = 0
"""The column of stop words, and of words that no chunk has. It is empty."""
NOT_EVIDENCE = ("reference", "contents")

_SATURATION = 1.2
_LENGTH_NORMALISATION = 0.75
_FIELDS = ("uuid", "source", "order", "header_path", "lead", "content", "kind")


class ChunkIndex:
    """One revision of a group. A chunk is known by its row, and a term by its column."""

    def __init__(self, graph: Graph) -> None:
        self.vectors = SearchVectors(graph)
        nodes = graph.store.nodes(CHUNK, fields=_FIELDS)
        nodes.sort(key=lambda node: self.vectors.rows[node["uuid"]])

        self._term_columns: dict[str | None, int] = {None: NO_TERM}
        self._word_columns: dict[str, int] = {}
        texts = (chunk_text(node["header_path"], node["content"], node["lead"] or "") for node in nodes)
        self._postings = _saturated(self._count_terms(texts))
        self.idf = self.idf_of(np.diff(self._postings.indptr))
        self.idf[NO_TERM] = 0

        self.is_evidence = np.array([node["kind"] not in NOT_EVIDENCE for node in nodes], dtype=bool)
        hidden = graph.hidden if isinstance(graph, NarrowedGraph) else ()
        self._is_shown: Bools = np.array([node["source"] not in hidden for node in nodes], dtype=bool)
        places = {(node["source"], node["order"]): row for row, node in enumerate(nodes)}
        self._neighbours = np.array(
            [[places.get((node["source"], node["order"] + step), -1) for step in (-1, 1)] for node in nodes]
        )

    def __len__(self) -> int:
        return len(self.vectors.uuids)

    def rows(self, uuids: Iterable[str]) -> list[int]:
        return [self.vectors.rows[uuid] for uuid in uuids]

    def neighbours(self, row: int) -> list[int]:
        """The chunks before and after this one in its document."""
        return [other for other in self._neighbours[row].tolist() if other >= 0]

    def within(self, period: Period) -> Bools:
        if not period:
            return self._is_shown.copy()
        first, last = period.bounds
        is_dated: Bools = (self.vectors.dates >= first) & (self.vectors.dates <= last)
        return is_dated & self._is_shown

    def has_spelling(self, word: str) -> bool:
        """Whether some chunk has the word, in just this case."""
        return word in self._word_columns

    def column(self, term: str | None) -> int:
        return self._term_columns.get(term, NO_TERM)

    def columns(self, words: Sequence[str]) -> Ints:
        """The column of each word of a stored chunk."""
        return np.array([self._word_columns.get(word, NO_TERM) for word in words], dtype=np.int64)

    def postings(self, column: int) -> tuple[Ints, Floats]:
        """The rows that hold a term, and its BM25 weight in each, without the idf."""
        span = slice(*self._postings.indptr[column : column + 2])
        return self._postings.indices[span], self._postings.data[span]

    def weights(self, terms: Sequence[str]) -> Floats:
        """`postings` as an array of shape `[len(terms), len(self)]`."""
        weights = np.zeros((len(terms), len(self)), dtype=np.float32)
        for at, term in enumerate(terms):
            rows, values = self.postings(self.column(term))
            weights[at, rows] = values
        return weights

    def idf_of(self, chunk_counts: Ints) -> Floats:
        return np.log1p((len(self) - chunk_counts + 0.5) / (chunk_counts + 0.5)).astype(np.float32)

    def _count_terms(self, texts: Iterable[str]) -> sparse.csr_array:
        columns, ends = array("i"), [0]
        for text in texts:
            words = WORD.findall(text)
            for word in sorted(set(words).difference(self._word_columns)):
                self._word_columns[word] = self._term_columns.setdefault(
                    term_of(word), len(self._term_columns)
                )
            columns.extend(filter(None, map(self._word_columns.__getitem__, words)))
            ends.append(len(columns))
        ones = np.ones(len(columns), dtype=np.float32)
        shape = (len(ends) - 1, len(self._term_columns))
        return sparse.csr_array((ones, np.array(columns, dtype=np.int32), ends), shape=shape)


def _saturated(counts: sparse.csr_array) -> sparse.csc_array:
    """BM25's weight of each count. It is 1 for a term that stands once in a chunk of average length."""
    lengths = np.diff(counts.indptr)
    relative = lengths * len(lengths) / max(lengths.sum(), 1)
    damping = _SATURATION * (1 - _LENGTH_NORMALISATION + _LENGTH_NORMALISATION * relative)
    weights = counts.tocsc()
    weights.sum_duplicates()
    weights.data *= (_SATURATION + 1) / (weights.data + damping[weights.indices])
    return weights
