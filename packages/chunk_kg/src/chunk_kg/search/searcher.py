"""Search: seeds, two hops along names with the network as the guide, and the cross-encoder on the best."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from chunk_kg.graph.embedding import encoder_of_group
from chunk_kg.graph.graph import Graph
from chunk_kg.records.period import ALWAYS, Period
from chunk_kg.records.results import Hit
from chunk_kg.search.arrays import best_rows, standardised
from chunk_kg.search.expansion import seeds
from chunk_kg.search.found import Candidate, Found, Linker, QuestionName
from chunk_kg.search.index import ChunkIndex
from chunk_kg.search.parsing import ParsedChunk, ParsedChunks
from chunk_kg.search.pool import Pool
from chunk_kg.search.query import Query
from evidence_gnn import HopModel
from evigraph_common.encoders import RERANKER_MODEL, Reranker
from evigraph_common.files import StrPath

# For each hop, how many chunks each kind of link may add from the likeliest candidate, the next, and so on.
_BEAM = ((4, 3, 2, 1), (3, 2, 1))
_CANDIDATES_WITH_WORDINGS = 5


class _Ranked(NamedTuple):
    parsed: ParsedChunk
    score: float
    p: float


class Searcher:
    """Finds the chunks that a question needs. It follows writes to the graph.

    Args:
        graph: An open graph.
        device: Where the models run; by default the best device present.
        passages: How many candidates the cross-encoder reads.
        reranker: The cross-encoder's name or folder.
        model: A hop model or its folder; by default the one that ships.
    """

    def __init__(
        self,
        graph: Graph,
        device: str | None = None,
        *,
        passages: int = 12,
        reranker: str = RERANKER_MODEL,
        model: HopModel | StrPath | None = None,
    ) -> None:
        self.graph = graph
        self.passages = passages
        self._device = device
        self._reranker = Reranker(reranker, device)
        self._model = model if isinstance(model, HopModel) else HopModel.load(device, model)
        self._chunks: ParsedChunks | None = None

    def find(self, question: str, period: Period | None = None, limit: int = 10) -> Found:
        """Find the evidence for a question. Reference lists and contents pages are none.

        Args:
            question: The question. A period that it names narrows nothing.
            period: The dates of the documents to search.
            limit: The least number of candidates, if the store has so many.

        Returns:
            Every candidate that the network saw, best first, and then others up to `limit`.
        """
        return self.graph.store.read(lambda: self._find(question, period, limit, only_evidence=True))

    def search(self, text: str, period: Period | None = None, limit: int = 10) -> list[Hit]:
        """List the chunks that are most relevant to a text. References and contents pages rank lower.

        Args:
            text: A question or some keywords.
            period: The dates of the documents to search.
            limit: The most chunks to return.

        Returns:
            The chunks, best first.
        """
        found = self.graph.store.read(lambda: self._find(text, period, limit, only_evidence=False))
        return [candidate.as_hit() for candidate in found.candidates[:limit]]

    def gather(self, question: str, period: Period | None = None, *, only_evidence: bool = True) -> Pool:
        """Collect a question's candidates, which is all of a search but the network's last pass.

        Args:
            question: The question.
            period: The dates of the documents to search.
            only_evidence: Whether to leave out reference lists and contents pages.

        Returns:
            The candidates. There are none if no chunk is allowed.
        """
        chunks = self._current_chunks()
        index = chunks.index
        allowed = index.within(period or ALWAYS)
        if only_evidence:
            allowed &= index.is_evidence
        encoder = encoder_of_group(self.graph.store, None, self._device, cached=True)
        pool = Pool(self.graph.names, chunks, Query(question, self.graph, index, encoder, allowed))
        pool.add(seeds(pool.query))
        if pool.matches:
            for widths in _BEAM:
                pool.hop(expit(pool.log_odds(self._model)), widths)
            if self.passages:
                pool.rerank(self._reranker, self._worth_reading(pool))
        return pool

    def _worth_reading(self, pool: Pool) -> list[int]:
        """The network's best, and then the best seeds: it can underrate a paraphrase that it has not read."""
        likeliest = best_rows(pool.log_odds(self._model), math.ceil(self.passages / 3))
        keywords, similarity = pool.query.keywords[pool.rows], pool.query.similarity[pool.rows]
        best_seeds = best_rows(standardised(keywords) + standardised(similarity), self.passages)
        return list(dict.fromkeys(likeliest + best_seeds))[: self.passages]

    def _current_chunks(self) -> ParsedChunks:
        if self._chunks is None or self._chunks.index.vectors.revision != self.graph.revision:
            self._chunks = ParsedChunks(self.graph, ChunkIndex(self.graph))
        return self._chunks

    def _find(self, question: str, period: Period | None, limit: int, *, only_evidence: bool) -> Found:
        if not len(self._current_chunks().index):
            return Found([], [], [question])
        pool = self.gather(question, period, only_evidence=only_evidence)
        query = pool.query

        ranked = self._ranked(pool, limit)
        candidates = [_candidate(pool, *each) for each in ranked]
        parsed_chunks = [each.parsed for each in ranked]

        wordings = [question, *map(pool.wording_for, parsed_chunks[:_CANDIDATES_WITH_WORDINGS])]
        wordings = list(dict.fromkeys([*wordings, query.respelt(query.respellings)]))
        names = [
            QuestionName(question[name.start : name.end], name.start, name.end, name.is_known)
            for name in query.names
            if name.is_proper
        ]
        linker = Linker(query, {parsed.chunk.uuid: parsed for parsed in parsed_chunks}, pool.counts)
        return Found(candidates, names, wordings, linker)

    def _ranked(self, pool: Pool, limit: int) -> list[_Ranked]:
        """The network's candidates, best first. Up to `limit`, others follow by their first scores."""
        logits = pool.log_odds(self._model) if pool.matches else np.zeros(0)
        order = best_rows(logits, len(logits))
        ranked = [_Ranked(pool.matches[at].parsed, logits[at], expit(logits[at])) for at in order]
        if limit > len(ranked):
            query = pool.query
            unseen = np.setdiff1d(np.arange(len(query.index)), pool.rows).tolist()
            rows = query.best(lambda: query.first_score, limit - len(ranked), unseen)
            for parsed in pool.chunks.get(rows):
                # A first score is at most 1, so these stay below all that the network saw.
                ranked.append(_Ranked(parsed, logits.min() - 1 + query.first_score[parsed.row], 0))
        return ranked


def _candidate(pool: Pool, parsed: ParsedChunk, score: float, p: float) -> Candidate:
    query, names = pool.query, parsed.names
    return Candidate(
        chunk=parsed.chunk,
        p=float(p),
        score=float(score),
        subjects=names.subject_texts,
        mentions=tuple(parsed.chunk.content[mention.start : mention.end] for mention in names.mentions),
        is_named=any(name.is_proper and name.key in names.subjects for name in query.names),
        relevance=pool.relevance.get(parsed.row),
        similarity=float(query.similarity[parsed.row]),
        speaker=names.speaker,
    )
