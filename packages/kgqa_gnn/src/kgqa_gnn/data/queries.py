"""A question tied to a graph: its topic nodes, where the text names them, and its answer nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.graph import Graph

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Query:
    """`spans` holds each topic's place in `text`, or is empty. `answers` holds sorted nodes of `graph`.

    A query is `answerable` if it has gold answers, whether or not they are in the graph.
    """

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
