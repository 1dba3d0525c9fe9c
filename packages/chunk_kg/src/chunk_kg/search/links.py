"""The features of every pair of candidates. In each `[n, n]` array, the row is A and the column is B."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chunk_kg.search.arrays import Floats, Ints
from chunk_kg.search.matching import CLOSENESS, Match
from chunk_kg.search.query import Query

Pairs = dict[str, Floats]

_LATER_SUBJECT = 0.5
# A sum of fourth powers of rarity is near the rarest word's, and a matrix product can compute it.
_SHARPNESS = 4


class NameCounts(NamedTuple):
    """By key, the chunks that mention a name, and those that are about it."""

    mentions: dict[str, int]
    subjects: dict[str, int]

    def weight(self, key: str) -> float:
        return float(1 / np.log2(1 + max(self.mentions.get(key, 0), 2)))


def directed_links(query: Query, matches: Sequence[Match], counts: NameCounts) -> Pairs:
    """What differs between A to B and B to A."""
    parsed_chunks = [match.parsed for match in matches]
    documents = _same([parsed.chunk.document for parsed in parsed_chunks])
    order = np.array([parsed.chunk.order for parsed in parsed_chunks])
    return (
        _subject_links(query, matches, counts)
        | _partial_links(query, matches)
        | _complements(query, matches)
        | {"precedes": documents * (order[:, None] + 1 == order)}
    )


def mutual_links(query: Query, matches: Sequence[Match]) -> Pairs:
    parsed_chunks = [match.parsed for match in matches]
    covered = np.array([match.covered for match in matches])
    own = covered @ query.share
    both = (covered * query.share) @ covered.T
    vectors = query.index.vectors.matrix[[parsed.row for parsed in parsed_chunks]]

    vocabulary = np.setdiff1d(np.concatenate([parsed.name_terms for parsed in parsed_chunks]), query.columns)
    has_word = _incidence([parsed.name_terms for parsed in parsed_chunks], vocabulary)
    rarity = query.index.idf[vocabulary] / query.index.idf_of(np.array(1))
    return {
        "is_self": np.eye(len(matches)),
        "both_cover": both,
        "either_covers": own[:, None] + own - both,
        "similarity": vectors @ vectors.T,
        "shared_name_words": ((has_word * rarity**_SHARPNESS) @ has_word.T) ** (1 / _SHARPNESS),
        "same_subject": _same([parsed.names.subjects[:1] or parsed.row for parsed in parsed_chunks]),
        "same_document": _same([parsed.chunk.document for parsed in parsed_chunks]),
        "same_section": _same(
            [(parsed.chunk.document, parsed.chunk.header_path) for parsed in parsed_chunks]
        ),
    }


def shared_names(query: Query, matches: Sequence[Match], counts: NameCounts) -> tuple[Pairs, Pairs]:
    """Of the names that both mention and the question does not: the directed features, and the mutual."""
    uses = Counter(key for match in matches for key in match.closeness)
    keys = [key for key, count in uses.items() if count > 1 and key not in query.name_terms]
    shape = (len(matches), len(matches))
    rarest, total, close = np.zeros(shape), np.zeros(shape), np.zeros((*shape, len(CLOSENESS)))
    holders: dict[str, list[int]] = {key: [] for key in keys}
    for at, match in enumerate(matches):
        for key in holders.keys() & match.closeness.keys():
            holders[key].append(at)
    for key, places in holders.items():
        block, weight = np.ix_(places, places), counts.weight(key)
        closeness = np.array([matches[at].closeness[key] for at in places])
        rarest[block] = np.maximum(rarest[block], weight)
        total[block] += weight
        close[block] = np.maximum(close[block], np.sqrt(weight) * closeness[:, None])
    directed: Pairs = {f"shared_name_{name}": close[:, :, at] for at, name in enumerate(CLOSENESS)}
    return directed, {"rarest_shared_name": rarest, "shared_names": np.log1p(total)}


def _subject_links(query: Query, matches: Sequence[Match], counts: NameCounts) -> Pairs:
    """A mentions B's subject, by a name of the graph or else in the same words."""
    shape = (len(matches), len(matches))
    names = ("names_subject", "names_asked_subject", "spells_subject", "subject_rarity", "subject_alone")
    links = {name: np.zeros(shape) for name in names}
    close = np.zeros((*shape, len(CLOSENESS)))

    for (key, phrase), ranks in _chunks_by_subject(matches).items():
        targets = list(ranks)
        strengths = np.array([_LATER_SUBJECT if rank else 1.0 for rank in ranks.values()])
        words = set(phrase.split())
        is_asked = key in query.name_terms or phrase in query.phrase
        for source, match in enumerate(matches):
            # Chunks of one subject are no steps of a chain.
            if key in match.parsed.names.subjects:
                continue
            if key in match.closeness:
                kind, closeness = "names_subject", match.closeness[key]
            elif words <= match.parsed.folded_words and (place := match.parsed.find(phrase)):
                kind, closeness = "spells_subject", match.closeness_at(np.array([place]))[0]
            else:
                continue
            found: Mapping[str, Floats | float] = {"names_asked_subject": strengths}
            if not is_asked:
                alone = 1 / max(counts.subjects.get(key, 0), 1)
                found = {kind: strengths, "subject_rarity": counts.weight(key), "subject_alone": alone}
                close[source, targets] = np.maximum(close[source, targets], closeness)
            for name, values in found.items():
                links[name][source, targets] = np.maximum(links[name][source, targets], values)

    is_linked = links["subject_alone"] > 0
    links["only_subject"] = is_linked / np.maximum(is_linked.sum(axis=1, keepdims=True), 1)
    return links | {f"subject_{name}": close[:, :, at] for at, name in enumerate(CLOSENESS)}


def _chunks_by_subject(matches: Sequence[Match]) -> dict[tuple[str, str], dict[int, int]]:
    """For each subject's key and phrase, its rank among the subjects of each chunk that is about it."""
    chunks: dict[tuple[str, str], dict[int, int]] = {}
    for at, match in enumerate(matches):
        subjects = zip(match.parsed.names.subjects, match.parsed.subject_phrases, strict=True)
        for rank, subject in enumerate(subjects):
            chunks.setdefault(subject, {})[at] = rank
    return chunks


def _partial_links(query: Query, matches: Sequence[Match]) -> Pairs:
    """How much of B's title and opening A has, for names that differ in a word: "Henry III of England"."""
    parsed_chunks = [match.parsed for match in matches]
    parts = {
        "title": [parsed.title for parsed in parsed_chunks],
        "opening": [parsed.opening for parsed in parsed_chunks],
    }
    vocabulary = np.unique(np.concatenate([*parts["title"], *parts["opening"]]))
    has_word = _incidence([parsed.columns for parsed in parsed_chunks], vocabulary)
    is_new = ~np.isin(vocabulary, query.columns)
    links = {}
    for name, terms in parts.items():
        idf = _incidence(terms, vocabulary) * query.index.idf[vocabulary]
        links[f"has_{name}"] = has_word @ idf.T / np.maximum(idf.sum(axis=1), 1e-6)
        links[f"has_new_{name}"] = np.log1p(has_word @ (idf * is_new).T / query.index.idf_of(np.array(1)))
    return links


def _complements(query: Query, matches: Sequence[Match]) -> Pairs:
    """How well B matches the part of the question that A does not."""
    rows = [match.parsed.row for match in matches]
    covered = np.array([match.covered for match in matches])
    missing = ~covered * query.share
    vectors, similarity = query.index.vectors.matrix[rows], query.similarity[rows]
    return {
        "adds": missing @ covered.T,
        "completes": missing @ query.held[:, rows] / np.maximum(missing.sum(axis=1, keepdims=True), 0.1),
        "adds_meaning": similarity - similarity[:, None] * (vectors @ vectors.T),
    }


def _same(values: Sequence[object]) -> Floats:
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(value, len(numbers)) for value in values])
    return np.asarray(codes[:, None] == codes, dtype=np.float32)


def _incidence(groups: Sequence[Ints], vocabulary: Ints) -> Floats:
    """`[len(groups), len(vocabulary)]`, with 1 where a group has a term of the sorted vocabulary."""
    table = np.zeros((len(groups), len(vocabulary)), dtype=np.float32)
    terms = np.concatenate(groups)
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    known = np.isin(terms, vocabulary)
    table[owners[known], np.searchsorted(vocabulary, terms[known])] = 1
    return table
