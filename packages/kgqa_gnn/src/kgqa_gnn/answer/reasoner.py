"""A trained model, ready for questions on any KB."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Self

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import Floats
from kgqa_gnn.data.dataset import Dataset
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.linking import Linking, link, link_labelled
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.records import Answer, Prediction, Question, Topic
from kgqa_gnn.data.settings import EngineName, Settings
from kgqa_gnn.paths.writer import generate_queries
from kgqa_gnn.rearev.model import ReaRevModel
from kgqa_gnn.rearev.saved import Model, load_model, save_model
from kgqa_gnn.retrieve.outcome import Outcome
from kgqa_gnn.retrieve.routes import trace
from kgqa_gnn.train.paths import train_path_model

_QUESTIONS_AT_ONCE = 1024
_NAME_WEIGHT = 4.0
_LEAST_P = 1e-9


class Reasoner:
    """Make one with `load` or `train`."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def load(cls, folder: StrPath, *, device: str | None = None, engine: EngineName = "torch") -> Self:
        return cls(load_model(folder, device, engine))

    @classmethod
    def train(
        cls,
        kb: KnowledgeBase,
        questions: Iterable[Question] | None = None,
        *,
        hops: int,
        dev: Iterable[Question] = (),
        settings: Settings | None = None,
    ) -> Self:
        """Train a path model in memory, for paths of up to `hops` steps.

        Without `questions` it trains on ones written from the KB's own paths.
        """
        settings = settings or Settings()
        train = (
            generate_queries(kb, hops, settings)
            if questions is None
            else [link_labelled(kb, question) for question in track(list(questions), "Linking")]
        )
        held = [link_labelled(kb, question) for question in dev]
        return cls(train_path_model(kb.vocabulary, train, held, hops, settings, generated=questions is None))

    def save(self, folder: StrPath) -> None:
        save_model(self.model, folder)

    def ask(
        self,
        kb: KnowledgeBase,
        question: str,
        topics: Sequence[str] = (),
        *,
        paths_per_answer: int = 3,
        abstain: bool = True,
    ) -> Prediction:
        """Answer one question. An empty question or an unknown topic entity raises `InputError`."""
        asked = Question(text=question, topics=tuple(topics))
        link(kb, asked)
        return self.predict(kb, [asked], paths_per_answer=paths_per_answer, abstain=abstain)[0]

    def predict(
        self,
        kb: KnowledgeBase,
        questions: Sequence[Question],
        *,
        paths_per_answer: int = 3,
        abstain: bool = True,
    ) -> list[Prediction]:
        """A prediction for every question, in order. One that cannot be linked to `kb` says why in `note`.

        Without `abstain`, the best path's ends are given however likely it is that the KB has no answer.
        """
        predictions = []
        answered = track(self._answer(kb, questions, abstain), "Answering", len(questions))
        for at, (question, found) in enumerate(zip(questions, answered, strict=True)):
            asked = Prediction(id=question.id or str(at), question=question.text)
            if isinstance(found, InputError):
                predictions.append(asked.model_copy(update={"note": str(found)}))
            else:
                predictions.append(_filled(asked, kb, *found, paths_per_answer))
        return predictions

    def distributions(self, dataset: Dataset, split: str = "test") -> list[Floats]:
        """ReaRev's probabilities for each question of a split, by local id."""
        if not isinstance(self.model, ReaRevModel):
            raise InputError("only ReaRev gives a distribution over a subgraph")
        return [found.p for found in self.model.distributions(dataset, dataset.split(split))]

    def _answer(
        self, kb: KnowledgeBase, questions: Sequence[Question], abstain: bool
    ) -> Iterator[tuple[Query, Outcome] | InputError]:
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            block = [self._link(kb, question) for question in questions[start : start + _QUESTIONS_AT_ONCE]]
            queries = [linking.query for links in block if isinstance(links, list) for linking in links]
            outcomes = self.model.answer(kb, queries, abstain=abstain)
            for links in block:
                if isinstance(links, InputError):
                    yield links
                else:
                    linking, outcome = max(zip(links, outcomes, strict=False), key=_plausibility)
                    yield linking.query, outcome

    def _link(self, kb: KnowledgeBase, question: Question) -> list[Linking] | InputError:
        try:
            return link(kb, question, self.model.most_topics)
        except InputError as error:
            return error


def _plausibility(option: tuple[Linking, Outcome]) -> float:
    """A longer name is the likelier topic, unless the question makes much more sense about another."""
    linking, outcome = option
    return _NAME_WEIGHT * math.log(linking.weight) + math.log(max(1 - outcome.p_no_answer, _LEAST_P))


def _filled(
    asked: Prediction, kb: KnowledgeBase, query: Query, outcome: Outcome, paths_per_answer: int
) -> Prediction:
    vocabulary, nodes = kb.vocabulary, outcome.nodes[: limits.KGQA_ANSWERS]
    ways = [
        [rows for route in outcome.routes for rows in islice(trace(route, node), paths_per_answer)]
        for node in nodes.tolist()
    ]
    used = list({row for paths in ways for rows in paths for row in rows})
    triples = dict(zip(used, kb.triples(used), strict=True))
    answers = [
        Answer(
            entity=entity,
            name=vocabulary.name_of(entity),
            p=p,
            paths=[[triples[row] for row in rows] for rows in paths],
            rows=paths,
        )
        for entity, p, paths in zip(
            vocabulary.entities.to_external(nodes), outcome.p[: len(nodes)].tolist(), ways, strict=True
        )
    ]
    notes = [] if answers else ["the KB has no answer"]
    if len(nodes) < len(outcome.nodes):
        notes.append(f"only the first {len(nodes):,} of {len(outcome.nodes):,} answers are listed")
    if not outcome.complete:
        notes.append("too many paths leave the topic entity, so only a part of them was searched")
    topics = [
        Topic(entity=e, name=vocabulary.name_of(e)) for e in vocabulary.entities.to_external(query.topics)
    ]
    return asked.model_copy(
        update={
            "topics": topics,
            "answers": answers,
            "p_no_answer": outcome.p_no_answer,
            "note": "; ".join(notes) or None,
        }
    )
