"""A question, and its first scores against every chunk."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from chunk_kg.graph.embedding import Encoder, chunk_text
from chunk_kg.graph.graph import Graph
from chunk_kg.search.abbreviations import Respelling, find_respellings
from chunk_kg.search.arrays import Bools, Floats, best_rows, dot_products, shares
from chunk_kg.search.index import NO_TERM, ChunkIndex
from chunk_kg.search.question_names import find_asked_names
from chunk_kg.search.terms import phrase_of, stems

_MOST_TERMS = 48
_MOST_CHUNKS_ABOUT_A_NAME = 20_000
_CHUNKS_FOR_ABBREVIATIONS = 40
_SIMILARITY_WEIGHT = 1.2


class Query:
    """Arrays run over the question's distinct `terms` (T), and over all chunks (N).

    Attributes:
        held: `[T, N]`, the BM25 weight of each term in each chunk. A chunk also holds the terms of a name
            that it is about or mentions in another form, and those of an abbreviation that it spells out.
        share: `[T]`, each term's idf as a share of the question's.
        asked_share: `[T]`, the same among the terms outside names, which say what is asked.
        allowed: `[N]`, the chunks that may be found.
        keywords: `[N]`, BM25 over the question's idf: near 1 for a chunk that has each term once.
        similarity: `[N]`, the cosine of the vectors.
        first_score: `[N]`, both together, at most 1. It is minus infinity where a chunk is not allowed.

    Where the store has a vector index, the last two are only upper bounds until a row is measured. `best`
    measures the rows that could make a difference.
    """

    def __init__(self, text: str, graph: Graph, index: ChunkIndex, encoder: Encoder, allowed: Bools) -> None:
        # Capitals throughout say nothing. Offsets must hold, and "İ" is two characters in lower case.
        self.text = "".join(character.lower()[0] for character in text) if text.isupper() else text
        self.phrase = phrase_of(text)
        self.index = index
        self.allowed = allowed

        in_order = stems(self.text)
        self.terms = list(dict.fromkeys(in_order))[:_MOST_TERMS]
        self.columns = np.array([index.column(term) for term in self.terms], dtype=np.int64)
        self.columns[self.columns == NO_TERM] = -1
        self.word_pairs = {
            (index.column(first), index.column(second)) for first, second in pairwise(in_order)
        }
        self.held = index.weights(self.terms)
        self._vectors = encoder.encode([text])
        self._is_measured = index.vectors.is_loaded.copy()
        self.similarity = index.vectors.cosines(self._vectors[0])

        self.names = find_asked_names(self.text, graph.names, index)
        self.name_terms = {name.key: self.terms_at(name.start, name.end) for name in self.names}
        self.is_in_name = np.zeros(len(self.terms), dtype=bool)
        for name in self.names:
            self.is_in_name |= self.name_terms[name.key] & name.is_proper
        self.rows_about = self._follow_names(graph)
        self._score()
        self.respellings = self._follow_abbreviations(graph, encoder)
        if self.respellings:
            (vector,) = encoder.encode([self.respelt(self.respellings)])
            self._vectors = np.vstack([self._vectors, vector])
            self.similarity = np.maximum(self.similarity, index.vectors.cosines(vector))
            self._score()

    def best(self, score: Callable[[], Floats], count: int, among: Sequence[int] | None = None) -> list[int]:
        """The `count` best rows, measured, by a score of all chunks that rises with `similarity`."""
        rows = np.arange(len(self.index)) if among is None else np.array(among, dtype=np.int64)
        reach = count
        while True:
            scores = score()[rows]
            chosen: list[int] = rows[best_rows(scores, count)].tolist()
            if self._is_measured[chosen].all():
                return chosen
            reach *= 2
            self.measure(rows[best_rows(scores, reach)].tolist())

    def measure(self, rows: Sequence[int]) -> None:
        """Make these rows' scores exact, and load their vectors."""
        new = np.array(rows, dtype=np.int64)[~self._is_measured[list(rows)]]
        if len(new):
            self.index.vectors.load(new)
            by_wording = dot_products(self.index.vectors.matrix[new], self._vectors[:, None])
            self.similarity[new] = by_wording.max(axis=0)
            self._is_measured[new] = True
            self._combine()

    def allowed_similarity(self) -> Floats:
        return np.where(self.allowed, self.similarity, -np.inf)

    def terms_at(self, start: int, end: int) -> Bools:
        """Which terms stand in this part of the question."""
        inside = set(stems(self.text[start:end]))
        return np.array([term in inside for term in self.terms], dtype=bool)

    def respelt(self, respellings: list[Respelling]) -> str:
        """The question with these parts replaced. Of two that overlap, the later one counts."""
        text, untouched = self.text, len(self.text)
        for start, end, spelling in sorted(respellings, reverse=True):
            if end <= untouched:
                text, untouched = text[:start] + spelling + text[end:], start
        return text

    def _follow_names(self, graph: Graph) -> dict[str, list[int]]:
        keys = [name.key for name in self.names if name.is_known]
        about = graph.names.chunks_about(keys, most=_MOST_CHUNKS_ABOUT_A_NAME)
        mentioning = graph.names.chunks_mentioning(keys)
        rows_about = {key: self.index.rows(about[key]) for key in keys}
        for name in self.names:
            if name.is_known:
                # A qualifier tells namesakes apart, so each must have it in its own text.
                bare = self.text[name.start : name.end].partition("(")[0]
                terms = self.terms_at(name.start, name.start + len(bare))
                block = np.ix_(
                    np.flatnonzero(terms).tolist(),
                    rows_about[name.key] + self.index.rows(mentioning[name.key]),
                )
                self.held[block] = np.where(self.held[block] > 0, self.held[block], 1)
        return rows_about

    def _follow_abbreviations(self, graph: Graph, encoder: Encoder) -> list[Respelling]:
        rows = self.best(lambda: self.first_score, _CHUNKS_FOR_ABBREVIATIONS)
        chunks = graph.chunks([self.index.vectors.uuids[row] for row in rows])
        text = "\n\n".join(chunk_text(chunk.header_path, chunk.content, chunk.lead) for chunk in chunks)
        respellings = find_respellings(self.text, text, self.index, encoder)
        for start, end, spelling in respellings:
            terms = self.terms_at(start, end)
            if other_terms := stems(spelling):
                self.held[terms] = np.maximum(self.held[terms], self.index.weights(other_terms).min(axis=0))
        return respellings

    def _score(self) -> None:
        self.chunk_counts = np.count_nonzero(self.held, axis=1)
        self.idf = self.index.idf_of(self.chunk_counts)
        self.share = shares(self.idf)
        self.asked_share = shares(self.idf * ~self.is_in_name)
        self.keywords = self.share @ self.held
        self._combine()
        self.best(self.allowed_similarity, 1)  # The others' shares are of this one.

    def _combine(self) -> None:
        both = self.relative(self.keywords) + _SIMILARITY_WEIGHT * self.relative(self.similarity)
        self.first_score = np.where(self.allowed, both / (1 + _SIMILARITY_WEIGHT), -np.inf)

    def relative(self, scores: Floats) -> Floats:
        """Scores of all chunks, as shares of the best allowed one."""
        return scores / float(scores.max(where=self.allowed, initial=0.01))
