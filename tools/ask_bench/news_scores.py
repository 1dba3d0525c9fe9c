"""Chains of one to three hops over the generated news. Each function returns a table's rows."""

from collections.abc import Callable

import numpy as np

from ask_bench.baselines import BASELINES
from ask_bench.news import News, NewsQuestion
from ask_bench.passages import build_graph
from chunk_kg import Answerer, Graph
from chunk_kg.answer.strategies import from_text
from evigraph_common.progress import track

Reply = tuple[str | None, bool]
"""The first answer, and whether the system claims to have evidence."""

_QUESTIONS_PER_CELL = 50
_QUESTIONS_PER_BASELINE_CELL = 10


def score_news(seed: int) -> list[dict]:
    news = News(seed)
    articles = [event.article for event in news.events]
    rows = []
    with build_graph(articles, None) as extracted:
        for wordings in ("plain", "held_out"):
            questions = news.questions(wordings, _QUESTIONS_PER_CELL, seed)
            rows.append(_row("ask", wordings, questions, _replies(Answerer(extracted))))
        # Text alone is at its best with plain wordings.
        questions = news.questions("plain", _QUESTIONS_PER_BASELINE_CELL, seed)
        rows += [
            _row(name, "plain", questions, reply) for name, reply in _text_systems(news, extracted).items()
        ]
    return rows


def _replies(answerer: Answerer) -> Callable[[str], Reply]:
    def reply(question: str) -> Reply:
        answer = answerer.ask(question)
        return answer.answers[0].name if answer.answers else answer.answer, answer.has_evidence

    return reply


def _text_systems(news: News, graph: Graph) -> dict[str, Callable[[str], Reply]]:
    """A ranker returns text, so its answer is the first name there that the question lacks."""

    def new_name(question: str, texts: list[str]) -> Reply:
        text = " ".join(texts)
        names = [name for name in (*news.firms, *news.people) if name in text and name not in question]
        return min(names, key=text.index, default=None), bool(texts)

    answerer = Answerer(graph, strategies=[from_text])
    return {
        "ask, text alone": _replies(answerer),
        **{
            name: lambda q, rank=rank: new_name(q, [chunk.content for chunk, _ in rank(graph, q)])
            for name, rank in BASELINES.items()
        },
    }


def _row(system: str, wordings: str, questions: list[NewsQuestion], reply: Callable[[str], Reply]) -> dict:
    replies = [(question, *reply(question.text)) for question in track(questions, system)]
    hits = [(question.hops, name in question.answers) for question, name, _ in replies if question.answers]
    return {
        "system": system,
        "wordings": wordings,
        "Hits@1": np.mean([hit for _, hit in hits]),
        **{f"{hops} hop": np.mean([hit for length, hit in hits if length == hops]) for hops in (1, 2, 3)},
        "broken: no answer, no quote": np.mean(
            [not said for question, _, said in replies if not question.answers]
        ),
    }
