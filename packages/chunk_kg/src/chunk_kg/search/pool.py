"""The candidates of one question, as they grow hop by hop."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from chunk_kg.graph.embedding import chunk_text
from chunk_kg.graph.name_graph import NameGraph
from chunk_kg.records.extraction import HEADING_SEPARATOR
from chunk_kg.search.abbreviations import Respelling
from chunk_kg.search.arrays import Floats, best_rows
from chunk_kg.search.expansion import hops_from
from chunk_kg.search.features import build_hop_graph
from chunk_kg.search.links import NameCounts
from chunk_kg.search.matching import Match
from chunk_kg.search.parsing import ParsedChunk, ParsedChunks
from chunk_kg.search.query import Query
from chunk_kg.search.terms import phrase_of
from evidence_gnn import HopGraph, HopModel
from evigraph_common.encoders import Reranker

# How far a term stops counting once a likely candidate has it. The next hop may need it as well.
_DISCOUNT = 0.6
_NOT_EVIDENCE_PENALTY = 4.0
_CROSS_ENCODER_ODDS = 0.25


class Pool:
    def __init__(self, names: NameGraph, chunks: ParsedChunks, query: Query) -> None:
        self._names = names
        self.chunks = chunks
        self.query = query
        self.matches: list[Match] = []
        self.counts = NameCounts({}, {})
        self.relevance: dict[int, float] = {}
        self._expanded: list[int] = []

    @property
    def rows(self) -> list[int]:
        return [match.parsed.row for match in self.matches]

    def add(self, rows: Sequence[int]) -> None:
        self.query.measure(rows)
        new = [Match(self.query, parsed) for parsed in self.chunks.get(rows)]
        self.matches += new
        subjects = {key for match in new for key in match.parsed.names.subjects}
        keys = subjects.union(*(match.closeness for match in new))
        self.counts.mentions.update(self._names.mention_counts(keys.difference(self.counts.mentions)))
        self.counts.subjects.update(self._names.subject_counts(subjects))

    def hop(self, p: Floats, widths: Sequence[int]) -> None:
        """Follow the links of the likeliest candidates not yet followed. The first gets `widths[0]`."""
        covered = np.array([match.covered for match in self.matches])
        open_share = self.query.share * (1 - _DISCOUNT * (p[:, None] * covered).max(axis=0))
        waiting = p.copy()
        waiting[self._expanded] = -np.inf
        taken = self.rows
        for at, width in zip(best_rows(waiting, len(widths)), widths, strict=False):
            taken += hops_from(self.matches[at], self._names, open_share, taken, width)
            self._expanded.append(at)
        self.add(taken[len(self.matches) :])

    def rerank(self, reranker: Reranker, places: Sequence[int]) -> None:
        """Have the cross-encoder read these candidates, each against the question in its own spelling."""
        matches = [self.matches[at] for at in places]
        pairs = [(self.wording_for(match.parsed), _passage(match)) for match in matches]
        for match, logit in zip(matches, reranker.score(pairs).tolist(), strict=True):
            self.relevance[match.parsed.row] = logit

    def hop_graph(self) -> HopGraph:
        return build_hop_graph(self.query, self.matches, self.counts, self.relevance)

    def log_odds(self, model: HopModel) -> Floats:
        """For each candidate, that the question needs it."""
        rows = self.rows
        logits = model.logits(self.hop_graph())
        if self.relevance:
            # On text unlike its training the network can be sure and wrong, so the cross-encoder has a vote.
            relevance = np.array([self.relevance.get(row, -np.inf) for row in rows])
            logits = np.logaddexp(logits, np.log(_CROSS_ENCODER_ODDS) + log_softmax(relevance))
        return np.where(self.query.index.is_evidence[rows], logits, logits - _NOT_EVIDENCE_PENALTY)

    def wording_for(self, parsed: ParsedChunk) -> str:
        """The question, with each abbreviation or name that the chunk has only in another form replaced."""
        query, chunk = self.query, parsed.chunk
        written = phrase_of(f"{chunk.header_path}\n{chunk.lead}") + parsed.phrase
        respellings = [other for other in query.respellings if phrase_of(other.text) in written]
        for name in query.names:
            mention = next((m for m in parsed.names.mentions if m.key == name.key), None)
            if mention and name.is_proper and "(" not in query.text[name.start : name.end]:
                spelling = " ".join(chunk.content[mention.start : mention.end].split())
                respellings.append(Respelling(name.start, name.end, spelling))
        return query.respelt(
            [r for r in respellings if phrase_of(query.text[r.start : r.end]) not in written]
        )


def _passage(match: Match) -> str:
    chunk, speaker = match.parsed.chunk, match.parsed.names.speaker
    headings = chunk.header_path
    if speaker and speaker not in headings:
        headings = HEADING_SEPARATOR.join(filter(None, (speaker, headings)))
    return chunk_text(headings, match.excerpt(), chunk.lead)
