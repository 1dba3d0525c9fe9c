"""A trained model, ready for questions on any KB."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from kgqa_gnn.config import Settings
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query, UnknownTopicError, labelled, readings
from kgqa_gnn.model.paths import Outcome, PathModel
from kgqa_gnn.model.saved import load_model, save_model
from kgqa_gnn.records import Answer, Prediction, Question, Topic
from kgqa_gnn.retrieve.walks import trace
from kgqa_gnn.train.loop import fit
from kgqa_gnn.train.paths import PathTask

MOST_ANSWERS = 10_000


class Reasoner:
    def __init__(self, model: PathModel) -> None:
        self._model = model

    @classmethod
    def load(cls, folder: StrPath, *, device: str | None = None) -> Self:
        return cls(load_model(folder, device))

    @classmethod
    def train(
        cls,
        kb: KnowledgeBase,
        questions: Iterable[Question],
        *,
        hops: int,
        dev: Iterable[Question] = (),
        settings: Settings | None = None,
    ) -> Self:
        train, held = ([labelled(kb, question) for question in part] for part in (questions, dev))
        task = PathTask(kb.vocabulary, train, held, hops, settings or Settings())
        fit(task, task.settings)
        task.finish()
        return cls(task.model)

    def save(self, folder: StrPath) -> None:
        save_model(self._model, folder)

    def ask(
        self, kb: KnowledgeBase, question: str, topics: Sequence[str] = (), *, paths_per_answer: int = 3
    ) -> Prediction:
        return self.predict(
            kb, [Question(text=question, topics=tuple(topics))], paths_per_answer=paths_per_answer
        )[0]

    def predict(
        self, kb: KnowledgeBase, questions: Sequence[Question], *, paths_per_answer: int = 3
    ) -> list[Prediction]:
        queries = [readings(kb, q)[0][0] for q in questions]
        out = []
        for at, (q, query, outcome) in enumerate(
            zip(questions, queries, self._model.answer(queries, kb.vocabulary.wordings))
        ):
            v = kb.vocabulary
            answers = []
            for node, entity, p in zip(
                outcome.nodes.tolist(), v.entities.to_external(outcome.nodes), outcome.p.tolist()
            ):
                rows = [r for walk in outcome.walks for r in islice(trace(walk.hops, node), paths_per_answer)]
                answers.append(
                    Answer(
                        entity=entity,
                        name=v.name_of(entity),
                        p=p,
                        rows=rows,
                        paths=[kb.triples(r) for r in rows],
                    )
                )
            topics = [Topic(entity=e, name=v.name_of(e)) for e in v.entities.to_external(query.topics)]
            out.append(
                Prediction(
                    id=q.id or str(at),
                    question=q.text,
                    topics=topics,
                    answers=answers,
                    p_no_answer=outcome.p_no_answer,
                )
            )
        return out
