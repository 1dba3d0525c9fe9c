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
    for criterion, rivals in queries:
        coverage = Coverage(criterion, rivals)
        promise = [vectors[text] @ vectors[criterion] + coverage.of(text)[1] / 2 for text in rivals]
        order = np.argsort(np.negative(promise), kind="stable").tolist()
        lists.append([at for at in order if rivals[at].strip()][:_SHORTLIST])
    return lists


def read_candidates(reranker: Reranker, queries: Sequence[Query], *, split: bool) -> list[Candidates]:
    """With `split`, the best passages are read again sentence by sentence; without, each is one sentence."""

    def score(texts: list[list[str]]) -> list[list[float]]:
        pairs = [(query.criterion, text) for query, own in zip(queries, texts, strict=True) for text in own]
        scores = iter(reranker.score(pairs).tolist() if pairs else ())
        return [list(islice(scores, len(own))) for own in texts]

    passage_scores = score([[passage.in_context() for passage in query.passages] for query in queries])
    if not split:
        return [
            Candidates(
                query, scores, [Sentence(at, 0, len(p.text)) for at, p in enumerate(query.passages)], scores
            )
            for query, scores in zip(queries, passage_scores, strict=True)
        ]
    sentences = [
        _best_sentences(query, scores) for query, scores in zip(queries, passage_scores, strict=True)
    ]
    sentence_scores = score(
        [
            [query.passages[at].in_context(query.passages[at].text[start:end]) for at, start, end in own]
            for query, own in zip(queries, sentences, strict=True)
        ]
    )
    return list(map(Candidates, queries, passage_scores, sentences, sentence_scores))


def _best_sentences(query: Query, scores: list[float]) -> list[Sentence]:
    coverage = Coverage(query.criterion, [passage.text for passage in query.passages])

    def spans(passage: Passage) -> list[tuple[int, int]]:
        ranked = sorted(split_sentences(passage.text), key=lambda s: -coverage.of(passage.text[slice(*s)])[1])
        return sorted(ranked[:_SENTENCES_PER_PASSAGE])

    order = sorted(range(len(scores)), key=lambda at: _RANK_PENALTY * np.log1p(at) - scores[at])
    return [Sentence(at, *span) for at in order[:_PASSAGES_SPLIT] for span in spans(query.passages[at])]
