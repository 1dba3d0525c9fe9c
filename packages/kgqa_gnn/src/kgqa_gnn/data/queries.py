"""Questions tied to a graph: which nodes are their topics, and where the text names them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, pairwise, product

import numpy as np

from evigraph_common.errors import InputError, preview
from evigraph_common.ids import MISSING
from kgqa_gnn.config import MOST_TOPICS, QUESTION_CHARACTERS
from kgqa_gnn.data.arrays import Ints, distinct
from kgqa_gnn.data.graph import Graph
from kgqa_gnn.data.kb import KnowledgeBase, Vocabulary
from kgqa_gnn.data.names import Mention
from kgqa_gnn.records import Question

Span = tuple[int, int]

_MOST_READINGS = 6
_INEXACT_WEIGHT = 0.7
_LOWER_CASE_WEIGHT = 0.7


class UnknownTopicError(InputError):
    """A question names no entity of the KB."""


@dataclass(frozen=True, eq=False)
class Query:
    """`spans` holds each topic's place in `text`, or is empty. `answers` holds sorted nodes of `graph`."""

    text: str
    graph: Graph
    topics: tuple[int, ...]
    spans: tuple[Span, ...] = ()
    answers: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    answerable: bool = True

    def masked(self, focus: int | None = None) -> str:
        return mask_topics(self.text, self.spans, focus)


def mask_topics(text: str, spans: Sequence[Span], focus: int | None = None) -> str:
    """`text` with "X" for the topic at position `focus` and "Y" for the others, or "X" for all."""
    for at, (start, end) in sorted(enumerate(spans), key=lambda item: item[1], reverse=True):
        text = text[:start] + ("X" if focus in (None, at) else "Y") + text[end:]
    return " ".join(text.split()).rstrip("?？. ")


def split_brackets(marked: str) -> tuple[str, tuple[Span, ...]]:
    """The text without its outermost brackets, and the spans that they enclosed."""
    text, spans = "", []
    depth = opened = copied = 0
    for bracket in re.finditer(r"[\[\]]", marked):
        if bracket[0] == "[":
            opened = opened if depth else bracket.start()
            depth += 1
        elif depth and not (depth := depth - 1):
            text += marked[copied:opened]
            name = marked[opened + 1 : bracket.start()].strip()
            spans.append((len(text), len(text) + len(name)))
            text, copied = text + name, bracket.end()
    return text + marked[copied:], tuple(spans)


def check_question(text: str) -> None:
    if not text.strip():
        raise InputError("the question is empty")
    if len(text) > QUESTION_CHARACTERS:
        raise InputError(f"the question is longer than the limit of {QUESTION_CHARACTERS:,} characters")


def readings(kb: KnowledgeBase, question: Question, most_topics: int = 1) -> list[tuple[Query, float]]:
    """The ways to tie a question to `kb`, best first, each with the weight of the names that it uses.

    There are several where entities share a name, or where nothing marks the topic.
    """
    check_question(question.text)
    text, spans = split_brackets(question.text)
    vocabulary = kb.vocabulary
    names = question.topics or [text[start:end] for start, end in spans]
    if len(names) > MOST_TOPICS:
        raise InputError(f"the question has more than the limit of {MOST_TOPICS} topic entities")
    if not names:
        return [
            (
                Query(
                    text, kb.graph, tuple(m.entity for m in chosen), tuple((m.start, m.end) for m in chosen)
                ),
                w,
            )
            for chosen, w in _unmarked(vocabulary, text, most_topics)
        ]
    options = [entities_called(vocabulary, name) for name in names]
    if unknown := [name for name, entities in zip(names, options, strict=True) if not entities]:
        close = vocabulary.name_index.close_to(unknown[0])
        hint = f"; close names: {preview(close)}" if close else ""
        raise UnknownTopicError(f"the KB has no entity {preview(unknown)}{hint}")
    return [
        (
            Query(
                text,
                kb.graph,
                topics,
                spans if len(spans) == len(topics) else _find(vocabulary, text, topics),
            ),
            0,
        )
        for topics in islice(product(*options), _MOST_READINGS)
    ]


def entities_called(vocabulary: Vocabulary, name: str) -> list[int]:
    """The entity with this id, or else those with this name."""
    (entity,) = vocabulary.entities.find([name]).tolist()
    return [entity] if entity != MISSING else vocabulary.name_index.named(name)


def answer_nodes(vocabulary: Vocabulary, answers: Sequence[str]) -> list[list[int]]:
    """For each answer, the entities that it may mean."""
    found = vocabulary.entities.find(answers).tolist()
    return [
        [entity] if entity != MISSING else vocabulary.name_index.named(answer)
        for answer, entity in zip(answers, found, strict=True)
    ]


def labelled(kb: KnowledgeBase, question: Question) -> Query:
    """The likeliest reading of a question, with its answers."""
    query, _ = readings(kb, question)[0]
    nodes = [node for options in answer_nodes(kb.vocabulary, question.answers) for node in options]
    answers = distinct(np.array(nodes, dtype=np.int64))
    return Query(query.text, kb.graph, query.topics, query.spans, answers, bool(question.answers))


def _apart(spans: Sequence[Span]) -> bool:
    return all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))


def _find(vocabulary: Vocabulary, text: str, topics: tuple[int, ...]) -> tuple[Span, ...]:
    mentions = sorted(vocabulary.name_index.mentions(text), key=lambda mention: not mention.exact)
    places = [[(m.start, m.end) for m in mentions if m.entity == topic] for topic in topics]
    return next(filter(_apart, islice(product(*places), _MOST_READINGS)), ())


def _unmarked(vocabulary: Vocabulary, text: str, most_topics: int) -> list[tuple[Sequence[Mention], float]]:
    def weight(mention: Mention) -> float:
        name = text[mention.start : mention.end]
        plain = name.replace(" ", "").isalpha() and name[mention.start == 0 :].islower()
        return len(name) * (1 if mention.exact else _INEXACT_WEIGHT) * (_LOWER_CASE_WEIGHT if plain else 1)

    def inside(part: Mention, whole: Mention) -> bool:
        return whole.start <= part.start and part.end <= whole.end and weight(part) < weight(whole) / 2

    found = sorted(vocabulary.name_index.mentions(text), key=weight, reverse=True)[: 4 * _MOST_READINGS]
    mentions = [part for part in found if not any(inside(part, whole) for whole in found)][:_MOST_READINGS]
    if not mentions:
        raise UnknownTopicError("the question names no entity of the KB; write its topic as [name]")
    options: list[tuple[Sequence[Mention], float]] = [
        (chosen, sum(map(weight, chosen)))
        for count in range(1, most_topics + 1)
        for chosen in combinations(mentions, count)
        if _apart([(mention.start, mention.end) for mention in chosen])
    ]
    return sorted(options, key=lambda option: -option[1])[:_MOST_READINGS]
