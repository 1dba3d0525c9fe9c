"""Where a chunk has a question's words, and the features of the chunk that follow from that."""

import math
import re
from itertools import pairwise

import numpy as np

from chunk_kg.search.arrays import Bools, Floats, Ints, shares
from chunk_kg.search.index import NO_TERM
from chunk_kg.search.parsing import ParsedChunk
from chunk_kg.search.query import Query
from chunk_kg.search.terms import phrase_of

CLOSENESS = ("sentence", "before", "around")
"""The question's share in a name's sentence, in the few words before the name, and in the words around it."""

_WORDS_BEFORE = 4
_WORDS_AROUND = 8
_RERANKED_CHARACTERS = 1000
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_ASKS_TIME = re.compile(r" (?:when|year|date) ")


class Match:
    """One chunk against one question.

    Attributes:
        covered: `[T]`, the question's terms that the chunk holds.
        closeness: For the key of each name that it mentions, the best of each of `CLOSENESS`.
        features: Those of the node that need no other candidate.
    """

    def __init__(self, query: Query, parsed: ParsedChunk) -> None:
        self.query = query
        self.parsed = parsed
        self.covered = query.held[:, parsed.row] > 0

        self._hits = self._find_terms()
        self._hits_before = np.zeros((len(self._hits) + 1, len(query.terms)), dtype=np.int32)
        self._hits.cumsum(axis=0, out=self._hits_before[1:])
        firsts = np.searchsorted(parsed.sentence_of, np.arange(len(parsed.sentences) + 1))
        self._in_sentence = self._between(firsts[:-1], firsts[1:])

        self.closeness: dict[str, Floats] = {}
        of_mentions = self.closeness_at(parsed.mention_words)
        for mention, values in zip(parsed.names.mentions, of_mentions, strict=True):
            self.closeness[mention.key] = np.maximum(values, self.closeness.get(mention.key, 0))
        self.features = self._word_features() | self._name_features() | self._form_features()

    def closeness_at(self, places: Ints) -> Floats:
        """`[len(places), len(CLOSENESS)]`, for runs of words given by their first word and their end."""
        if not len(places):
            return np.zeros((0, len(CLOSENESS)))
        first, end = places.T
        sentences = self.parsed.sentence_of[np.minimum(first, len(self._hits) - 1)]
        return np.column_stack(
            [
                self._in_sentence[sentences] @ self.query.share,
                self._between(first - _WORDS_BEFORE, first) @ self.query.asked_share,
                self._between(first - _WORDS_AROUND, end + _WORDS_AROUND) @ self.query.asked_share,
            ]
        )

    def excerpt(self) -> str:
        """The content or, if the cross-encoder would cut that off, its sentences nearest the question."""
        content, spans = self.parsed.chunk.content, self.parsed.sentences
        if len(content) <= _RERANKED_CHARACTERS:
            return content
        scores = self._in_sentence @ self.query.share
        # The first sentence says what the others are about, and a neighbour often completes a match.
        padded = np.pad(scores, 1)
        scores = scores + 0.3 * np.maximum(padded[:-2], padded[2:])
        scores[0] += 0.3
        chosen: list[tuple[int, int]] = []
        room = _RERANKED_CHARACTERS
        for at in np.argsort(-scores, kind="stable"):
            start, end = spans[at]
            if end - start <= room or not chosen:
                chosen.append((start, end))
                room -= end - start
        return " ".join(content[start:end] for start, end in sorted(chosen))

    def _find_terms(self) -> Bools:
        """`[words, T]`. Another spelling of a name or a phrase counts at its first word."""
        query, parsed = self.query, self.parsed
        hits: Bools = parsed.columns[:, None] == query.columns
        for mention, (first, _) in zip(parsed.names.mentions, parsed.mention_words, strict=True):
            if mention.key in query.name_terms:
                hits[first : first + 1] |= query.name_terms[mention.key] & self.covered
        for start, end, spelling in query.respellings:
            if place := parsed.find(phrase_of(spelling)):
                hits[place[0]] |= query.terms_at(start, end)
        return hits

    def _between(self, first: Ints, end: Ints) -> Bools:
        before = self._hits_before
        return before[np.minimum(end, len(before) - 1)] > before[np.maximum(first, 0)]

    def _word_features(self) -> dict[str, float]:
        query, parsed = self.query, self.parsed
        in_content = self._hits_before[-1] > 0
        in_context = _among(query.columns, parsed.context) | (self.covered & ~in_content)
        with_context = self._in_sentence | in_context
        two_sentences = with_context[:-1] | with_context[1:] if len(with_context) > 1 else with_context
        pairs = set(pairwise(parsed.columns[parsed.columns != NO_TERM].tolist()))
        is_number = np.array([term[0].isdecimal() for term in query.terms], dtype=bool)
        return {
            "sentence_is_asked": self._asked_part_of(int((self._in_sentence @ query.share).argmax())),
            "covers": self.covered @ query.share,
            "covers_terms": self.covered.sum() / max(len(query.terms), 1),
            "covers_asked": self.covered @ query.asked_share,
            "lacks_names": ~self.covered @ shares(query.idf * query.is_in_name),
            "lacks_numbers": ~self.covered @ shares(query.idf * is_number),
            "rarest_covered": (self.covered / np.log2(2 + query.chunk_counts)).max(initial=0),
            "content_covers": in_content @ query.share,
            "context_covers": in_context @ query.share,
            "first_sentence_covers": self._in_sentence[0] @ query.share,
            "sentence_covers": (self._in_sentence @ query.share).max(),
            "sentence_covers_asked": (self._in_sentence @ query.asked_share).max(),
            "sentence_and_context_cover": (with_context @ query.share).max(),
            "two_sentences_cover": (two_sentences @ query.share).max(),
            "word_pairs": len(pairs & query.word_pairs) / max(len(query.word_pairs), 1),
        }

    def _asked_part_of(self, sentence: int) -> float:
        """The share of its words that the question has: "Total assets" beats "Total other assets"."""
        parsed = self.parsed
        is_label = (parsed.sentence_of == sentence) & (parsed.columns != NO_TERM) & ~parsed.is_number
        return float(self._hits[is_label].any(axis=1).sum() / max(is_label.sum(), 1))

    def _name_features(self) -> dict[str, float]:
        query, parsed = self.query, self.parsed
        subjects = parsed.names.subjects
        named = [name for name in query.names if name.key in subjects]
        mentioned = [name for name in query.names if name.key in self.closeness and name.is_proper]
        spelt = [phrase for phrase in parsed.subject_phrases if phrase in query.phrase]
        in_text = [n for n in query.names if phrase_of(query.text[n.start : n.end]) in parsed.phrase]

        def asked_share_of(columns: Ints) -> float:
            return float(_among(columns, query.columns) @ shares(query.index.idf[columns]))

        def name_share(key: str) -> float:
            return float(query.name_terms[key] @ query.share)

        chunks_about = [len(query.rows_about.get(name.key, ())) for name in named]
        return {
            "is_named": any(name.is_proper for name in named),
            "first_subject_is_named": any(name.key == subjects[0] for name in named),
            "named_share": max((name_share(name.key) for name in named), default=0),
            "named_alone": max((1 / count for count in chunks_about if count), default=0),
            "subject_words_asked": math.log1p(max((phrase.count(" ") - 1 for phrase in spelt), default=0)),
            "mentioned_share": sum(name_share(name.key) for name in mentioned),
            "spelt_share": sum(name_share(name.key) for name in in_text if name.is_proper),
            "title_asked": asked_share_of(parsed.title),
            "heading_asked": asked_share_of(parsed.heading),
            "opening_asked": asked_share_of(parsed.opening),
        }

    def _form_features(self) -> dict[str, float]:
        chunk = self.parsed.chunk
        return {
            "length": math.log1p(len(self.parsed.columns)),
            "has_heading": bool(chunk.header_path),
            "is_table": chunk.kind == "table" or " | " in chunk.content,
            "has_asked_year": bool(_ASKS_TIME.search(self.query.phrase) and _YEAR.search(chunk.content)),
        }


def _among(values: Ints, others: Ints) -> Bools:
    """`np.isin`, but faster for a handful of values."""
    found: Bools = (values[:, None] == others).any(axis=1)
    return found
