"""Which chunks become candidates: the seeds of a question, and the hops from a candidate."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from chunk_kg.graph.name_graph import NameGraph
from chunk_kg.resolution.keys import name_key
from chunk_kg.search.arrays import Floats, best_rows, shares
from chunk_kg.search.matching import Match
from chunk_kg.search.parsing import ParsedChunk
from chunk_kg.search.query import Query

_SEEDS = 18
_SEEDS_BY_ONE_SCORE = 4
_SEEDS_ABOUT_A_NAME = 3
_NAMES_WITH_SEEDS = 6
_MOST_CHUNKS_ABOUT_A_BRIDGE = 100
_MOST_CHUNKS_WITH_A_BRIDGE = 500
_CHUNKS_COMPARED_BY_VECTOR = 300
_MOST_TITLE_STARTS = 60
_MOST_TITLE_WORDS = 6
_ENDS_A_TITLE = re.compile(r'[,;()|"“”]|\w{3}\.\s')


def seeds(query: Query) -> list[int]:
    """The best by keywords and vectors together, by each alone, and about each name of the question."""
    rows = query.best(lambda: query.first_score, _SEEDS)
    rows += best_rows(np.where(query.allowed, query.keywords, -np.inf), _SEEDS_BY_ONE_SCORE)
    rows += query.best(query.allowed_similarity, _SEEDS_BY_ONE_SCORE)
    by_share = sorted(query.rows_about, key=lambda key: -(query.name_terms[key] @ query.share))
    for key in by_share[:_NAMES_WITH_SEEDS]:
        rows += query.best(lambda: query.first_score, _SEEDS_ABOUT_A_NAME, among=query.rows_about[key])
    return list(dict.fromkeys(rows))


def hops_from(
    match: Match, names: NameGraph, open_share: Floats, taken: Collection[int], count: int
) -> list[int]:
    """Up to `count` new chunks by each kind of link, chosen for the part of the question that `match` lacks.

    `open_share` is how much each of the question's terms still counts, given the other candidates.
    """
    query, parsed = match.query, match.parsed
    index = query.index
    missing = query.relative(shares(open_share * ~match.covered) @ query.held)
    about, sharing = _linked_by_names(match, names)
    sharing = np.maximum(sharing, _linked_by_words(match))

    is_open = query.allowed.copy()
    is_open[list(taken)] = False

    def rough() -> Floats:
        return np.where(is_open, missing + query.first_score + 2 * about + sharing, -np.inf)

    rows = np.array(query.best(rough, _CHUNKS_COMPARED_BY_VECTOR), dtype=np.int64)
    explained = query.similarity[parsed.row] * (index.vectors.matrix[rows] @ index.vectors.matrix[parsed.row])
    fit = missing[rows] + 2 * (query.similarity[rows] - 0.5 * explained)

    routes = (
        (np.where(about[rows] > 0, fit + 2 * about[rows], -np.inf), count + 1),
        (np.where(sharing[rows] > 0, fit + 1.5 * sharing[rows], -np.inf), count),
        (fit, count // 2),
    )
    chosen: list[int] = []
    for scores, most in routes:
        scores[chosen] = -np.inf
        chosen += best_rows(scores, most)
    neighbours = [row for row in index.neighbours(parsed.row) if is_open[row]]
    return list(dict.fromkeys([*rows[chosen].tolist(), *neighbours]))


def _linked_by_names(match: Match, names: NameGraph) -> tuple[Floats, Floats]:
    """For all chunks: how clearly they are about a name in `match`, and how rare a name they share."""
    query, parsed = match.query, match.parsed
    index = query.index
    salience = {key: 0.7 + 0.3 * min(closeness.sum(), 1) for key, closeness in match.closeness.items()}
    for key in (*parsed.names.subjects, *map(name_key, _possible_titles(parsed))):
        salience.setdefault(key, 0.7)
    keys = [key for key in salience if key not in query.name_terms]

    about, sharing = np.zeros((2, len(index)), dtype=np.float32)
    for key, uuids in names.chunks_about(keys, most=_MOST_CHUNKS_ABOUT_A_BRIDGE).items():
        if rows := index.rows(uuids):
            about[rows] = np.maximum(about[rows], salience[key] / len(rows) ** 0.25)
    for key, uuids in names.chunks_mentioning(keys, most=_MOST_CHUNKS_WITH_A_BRIDGE).items():
        if rows := index.rows(uuids):
            sharing[rows] = np.maximum(sharing[rows], salience[key] * _rarity(len(rows)))
    return about, sharing


def _possible_titles(parsed: ParsedChunk) -> Iterator[str]:
    """Short runs from one capital to another, since the stored names miss "Gone with the Wind"."""
    content, spans = parsed.chunk.content, parsed.spans.tolist()
    capitals = [at for at, (start, _) in enumerate(spans) if not content[start].islower()]
    for place, first in enumerate(capitals[:_MOST_TITLE_STARTS]):
        for last in capitals[place : place + _MOST_TITLE_WORDS]:
            title = content[spans[first][0] : spans[last][1]]
            if last - first >= _MOST_TITLE_WORDS or _ENDS_A_TITLE.search(title):
                break
            if last > first and title[0].isupper():
                yield title


def _linked_by_words(match: Match) -> Floats:
    """For all chunks, the rarest word of a name that they share: "Tulsa" leads to "Tulsa County"."""
    query = match.query
    sharing = np.zeros(len(query.index), dtype=np.float32)
    for column in set(match.parsed.name_terms.tolist()).difference(query.columns.tolist()):
        rows, _ = query.index.postings(column)
        if 0 < len(rows) <= _MOST_CHUNKS_WITH_A_BRIDGE:
            sharing[rows] = np.maximum(sharing[rows], 0.5 * _rarity(len(rows)))
    return sharing


def _rarity(chunks: int) -> float:
    return float(np.log2(1 + max(chunks, 2)) ** -0.5)
