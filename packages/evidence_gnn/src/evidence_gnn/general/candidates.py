"""From a query's passages to its candidate sentences, each with the cross-encoder's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from evidence_gnn.general.records import Passage, Query, Sentence
from evidence_gnn.general.words import Coverage
from evigraph_common.encoders import Reranker, SentenceEncoder
from evigraph_common.text.sentences import split_sentences

MOST_SENTENCES = 20

_SHORTLIST = 16
_PASSAGES_SPLIT = 4
_SENTENCES_PER_PASSAGE = 5
_RANK_PENALTY = 1.0


@dataclass(frozen=True)
class Candidates:
    query: Query
    passage_scores: list[float]
    sentences: list[Sentence]
    sentence_scores: list[float]

    def text(self, sentence: Sentence) -> str:
        return self.query.passages[sentence.passage].text[sentence.start : sentence.end]


def shortlist(encoder: SentenceEncoder, queries: Sequence[tuple[str, Sequence[str]]]) -> list[list[int]]:
    """For each criterion, the texts that are closest to it in meaning and in words, best first."""
    texts = list(dict.fromkeys(text for criterion, texts in queries for text in (criterion, *texts)))
    vectors = dict(zip(texts, encoder.encode(texts), strict=True)) if texts else {}
    lists = []
    for criterion, compared in queries:
        coverage = Coverage(criterion, compared)
        closeness = [vectors[text] @ vectors[criterion] + coverage.of(text)[1] / 2 for text in compared]
        order = np.argsort(np.negative(closeness), kind="stable").tolist()
        lists.append([at for at in order if compared[at].strip()][:_SHORTLIST])
    return lists


def sentence_candidates(
    encoder: SentenceEncoder, reranker: Reranker, queries: Sequence[tuple[str, Sequence[str]]]
) -> tuple[list[list[int]], list[Candidates]]:
    """For each criterion with a document's sentences: the shortlisted sids, and those as its candidates."""
    shortlists = shortlist(encoder, queries)
    shortened = []
    for (criterion, sentences), sids in zip(queries, shortlists, strict=True):
        shortened.append(Query(criterion, [Passage(sentences[sid]) for sid in sids]))
    batch = []
    for query, scores in zip(shortened, _score(reranker, shortened), strict=True):
        whole = [Sentence(at, 0, len(passage.text)) for at, passage in enumerate(query.passages)]
        batch.append(Candidates(query, scores, whole, scores))
    return shortlists, batch


def passage_candidates(reranker: Reranker, queries: Sequence[Query]) -> list[Candidates]:
    """Read each query's passages whole, and the best of them again sentence by sentence."""
    passage_scores = _score(reranker, queries)
    sentences = list(map(_best_sentences, queries, passage_scores))
    narrowed = []
    for (criterion, passages), own in zip(queries, sentences, strict=True):
        parts = [Passage(passages[at].text[start:end], passages[at].heading) for at, start, end in own]
        narrowed.append(Query(criterion, parts))
    return list(map(Candidates, queries, passage_scores, sentences, _score(reranker, narrowed)))


def _score(reranker: Reranker, queries: Sequence[Query]) -> list[list[float]]:
    """A score for each passage of each query, from one call of the cross-encoder."""
    pairs = [(query.criterion, passage.in_context()) for query in queries for passage in query.passages]
    scores = iter(reranker.score(pairs).tolist() if pairs else ())
    return [list(islice(scores, len(query.passages))) for query in queries]


def _best_sentences(query: Query, scores: list[float]) -> list[Sentence]:
    coverage = Coverage(query.criterion, [passage.text for passage in query.passages])

    def spans(passage: Passage) -> list[tuple[int, int]]:
        ranked = sorted(split_sentences(passage.text), key=lambda s: -coverage.of(passage.text[slice(*s)])[1])
        return sorted(ranked[:_SENTENCES_PER_PASSAGE])

    order = sorted(range(len(scores)), key=lambda at: _RANK_PENALTY * np.log1p(at) - scores[at])
    return [Sentence(at, *span) for at in order[:_PASSAGES_SPLIT] for span in spans(query.passages[at])]
