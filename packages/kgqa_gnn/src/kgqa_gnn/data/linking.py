"""From the names in a question to the entities of a KB."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, pairwise, product
from typing import NamedTuple

import numpy as np

from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from kgqa_gnn.data.arrays import distinct
from kgqa_gnn.data.kb import KbVocabulary, KnowledgeBase
from kgqa_gnn.data.names import NameMatch
from kgqa_gnn.data.queries import Query, Span, split_brackets
from kgqa_gnn.data.records import Question

_MOST_LINKINGS = 6
_INEXACT_WEIGHT = 0.7
_LOWER_CASE_WEIGHT = 0.7


class UnknownTopicError(InputError):
    """A question names no entity of the KB."""


class Linking(NamedTuple):
    """One way to tie a question to a KB. `weight` grows with the length and exactness of the names used."""

    query: Query
    weight: float = 1.0


def check_question(text: str) -> None:
    if not text.strip():
        raise InputError("the question is empty")
    if len(text) > (most := limits.KGQA_QUESTION_CHARACTERS):
        raise InputError(f"the question is longer than the limit of {most:,} characters")


def link(kb: KnowledgeBase, question: Question, most_topics: int = 1) -> list[Linking]:
    """The ways to tie a question to `kb`, best first.

    There are several where entities share a name, or where nothing marks the topics. Then up to
    `most_topics` names are taken together.
    """
    text, spans, options = _given_topics(kb, question)
    if not options:
        return _link_unmarked(kb, text, most_topics)
    marked = len(spans) == len(options)
    return [
        Linking(Query(text, kb.graph, topics, spans if marked else _spans_of(kb.vocabulary, text, topics)))
        for topics in islice(product(*options), _MOST_LINKINGS)
    ]


def marked_topics(kb: KnowledgeBase, question: Question) -> tuple[str, list[tuple[Span, list[int]]]]:
    """The text without brackets, and the place and the entities of each topic that the caller gave."""
    text, spans, options = _given_topics(kb, question)
    if len(spans) != len(options):
        spans = _spans_of(kb.vocabulary, text, tuple(entities[0] for entities in options))
    return text, list(zip(spans, options, strict=False))


def _given_topics(kb: KnowledgeBase, question: Question) -> tuple[str, tuple[Span, ...], list[list[int]]]:
    check_question(question.text)
    text, spans = split_brackets(question.text)
    names = question.topics or [text[start:end] for start, end in spans]
    if len(names) > limits.KGQA_TOPIC_ENTITIES:
        raise InputError(f"the question has more than the limit of {limits.KGQA_TOPIC_ENTITIES} topics")
    options = kb.vocabulary.entities_called(names) if names else []
    if unknown := [name for name, entities in zip(names, options, strict=True) if not entities]:
        close = kb.vocabulary.name_index.close_to(unknown[0])
        hint = f"; close names: {preview(close)}" if close else ""
        raise UnknownTopicError(f"the KB has no entity {preview(unknown)}{hint}")
    return text, spans, options


def link_labelled(kb: KnowledgeBase, question: Question) -> Query:
    """The likeliest linking of a question, with its answers. One that names no entity has no topics."""
    nodes = [node for options in kb.vocabulary.entities_called(question.answers) for node in options]
    answers = distinct(np.array(nodes, dtype=np.int64))
    text, _, _ = _given_topics(kb, question)
    query = Query(text, kb.graph, ())
    with suppress(UnknownTopicError):
        query = link(kb, question)[0].query
    return replace(query, answers=answers, answerable=bool(question.answers))


def _apart(spans: Sequence[Span]) -> bool:
    return all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))


def _spans_of(vocabulary: KbVocabulary, text: str, topics: tuple[int, ...]) -> tuple[Span, ...]:
    mentions = sorted(vocabulary.name_index.mentions(text), key=lambda mention: not mention.exact)
    places = [[(m.start, m.end) for m in mentions if m.entity == topic] for topic in topics]
    return next(filter(_apart, islice(product(*places), _MOST_LINKINGS)), ())


def _link_unmarked(kb: KnowledgeBase, text: str, most_topics: int) -> list[Linking]:
    def weight(mention: NameMatch) -> float:
        name = text[mention.start : mention.end]
        # A capital says nothing at the start of a question.
        plain = name.replace(" ", "").isalpha() and (name[1:] if mention.start == 0 else name).islower()
        return len(name) * (1 if mention.exact else _INEXACT_WEIGHT) * (_LOWER_CASE_WEIGHT if plain else 1)

    def inside(part: NameMatch, whole: NameMatch) -> bool:
        return whole.start <= part.start and part.end <= whole.end and weight(part) < weight(whole) / 2

    named = [
        mention for mention in kb.vocabulary.name_index.mentions(text) if mention.entity not in kb.classes
    ]
    found = sorted(named, key=weight, reverse=True)[: 4 * _MOST_LINKINGS]
    mentions = [part for part in found if not any(inside(part, whole) for whole in found)][:_MOST_LINKINGS]
    if not mentions:
        raise UnknownTopicError("the question names no entity of the KB; write its topic as [name]")
    linkings = []
    for count in range(1, most_topics + 1):
        for chosen in combinations(mentions, count):
            spans = tuple((mention.start, mention.end) for mention in chosen)
            if _apart(spans):
                query = Query(text, kb.graph, tuple(mention.entity for mention in chosen), spans)
                linkings.append(Linking(query, sum(map(weight, chosen))))
    return sorted(linkings, key=lambda linking: -linking.weight)[:_MOST_LINKINGS]
