"""A trained model, ready for questions on any KB."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import Floats, blocks
from kgqa_gnn.data.dataset import Dataset
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.linking import Linking, link, link_labelled
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.records import Prediction, Question, Topic
from kgqa_gnn.data.settings import EngineName, Settings
from kgqa_gnn.paths.model import PathModel
from kgqa_gnn.paths.writer import generate_queries
from kgqa_gnn.rearev.saved import Model, load_model, save_model
from kgqa_gnn.retrieve.outcome import Outcome
from kgqa_gnn.train.loop import fit
from kgqa_gnn.train.paths import PathTask

_QUESTIONS_AT_ONCE = 1024
_NAME_WEIGHT = 4.0
_LEAST_P = 1e-9


class Reasoner:
    """A trained model that answers questions on any KB. Make one with `load` or `train`.

    Args:
        model: The path model or a graph network.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def load(cls, folder: StrPath, *, device: str | None = None, engine: EngineName = "torch") -> Self:
        """Open a saved model of either kind.

        Args:
            folder: What `save`, `train_model` or `import_checkpoint` wrote.
            device: Such as `cpu`, `cuda` or `mps`. By default the best one present.
            engine: What passes a graph network's messages: `torch` or `dgl`.

        Returns:
            The model, ready to answer.

        Raises:
            InputError: The folder is no model, is damaged or is from a newer release, or the device or
                engine is not present.
        """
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
        """Train a path model in memory.

        Args:
            kb: The KB that the questions are about.
            questions: Questions with their answers. Without them, some are written from the KB's own paths.
            hops: The most steps from a topic entity to an answer.
            dev: Questions for early stopping. Without them, a tenth of the others is held out.
            settings: The seed, the device and the settings of training.

        Returns:
            The model of the best epoch.

        Raises:
            InputError: `hops` is out of range, a question names no entity of the KB, or no path answers any
                question.
            ServiceError: The pretrained encoder cannot be loaded.
        """
        settings = settings or Settings()
        if questions is None:
            train = generate_queries(kb, hops, settings)
        else:
            train = [link_labelled(kb, question) for question in track(list(questions), "Linking")]
        held = [link_labelled(kb, question) for question in dev]
        task = PathTask(kb.vocabulary, train, held, hops, settings, generated=questions is None)
        fit(task)
        return cls(task.model)

    def save(self, folder: StrPath) -> None:
        """Write the model, whole or not at all.

        Args:
            folder: A new or empty folder, or an earlier model's, which is replaced.

        Raises:
            InputError: The folder holds other files.
        """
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
        """Answer one question.

        Args:
            kb: The KB to answer from.
            question: The question. Brackets may mark its topic entities.
            topics: Their ids or names. By default they are found in the question.
            paths_per_answer: The most paths to give for an answer, from each topic entity.
            abstain: If False, the best path's ends are given however likely it is that the KB has no
                answer.

        Returns:
            The answers with their paths, best first, or a `note` on why there are none.

        Raises:
            InputError: The question is empty or too long, or the KB lacks its topic entity.
        """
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
        """Answer many questions, which is faster than asking each.

        Args:
            kb: The KB to answer from.
            questions: The questions. Their `answers` are not read.
            paths_per_answer: The most paths to give for an answer, from each topic entity.
            abstain: If False, the best path's ends are given however likely it is that the KB has no
                answer.

        Returns:
            A prediction for every question, in order. One that cannot be linked to `kb` says why in `note`.

        Raises:
            InputError: The model has embeddings by id, and `kb` has other ids.
        """
        predictions = []
        answered = track(self._answer(kb, questions, abstain), "Answering", len(questions))
        for at, (question, found) in enumerate(zip(questions, answered, strict=True)):
            if isinstance(found, InputError):
                fields: dict[str, Any] = {"note": str(found)}
            else:
                fields = _findings(kb, *found, paths_per_answer)
            predictions.append(Prediction(id=question.id or str(at), question=question.text, **fields))
        return predictions

    def distributions(self, dataset: Dataset, split: str = "test") -> list[Floats]:
        """A graph network's probabilities over each question's subgraph.

        Args:
            dataset: The questions with their subgraphs.
            split: `train`, `dev` or `test`.

        Returns:
            An array for each question, by local id.

        Raises:
            InputError: This is a path model, or the dataset lacks the split.
        """
        if isinstance(self.model, PathModel):
            raise InputError("only a graph network gives a distribution over a subgraph")
        return [found.p for found in self.model.distributions(dataset, dataset.split(split))]

    def _answer(
        self, kb: KnowledgeBase, questions: Sequence[Question], abstain: bool
    ) -> Iterator[tuple[Query, Outcome] | InputError]:
        for part in blocks(questions, _QUESTIONS_AT_ONCE):
            block = [self._link(kb, question) for question in part]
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


def _findings(kb: KnowledgeBase, query: Query, outcome: Outcome, paths_per_answer: int) -> dict[str, Any]:
    """The fields of a `Prediction` that the model fills."""
    answers = outcome.answers(kb, paths_per_answer, limits.KGQA_ANSWERS)
    notes = [] if answers else ["the KB has no answer"]
    if len(answers) < len(outcome.nodes):
        notes.append(f"only the first {len(answers):,} of {len(outcome.nodes):,} answers are listed")
    if not outcome.complete:
        notes.append("too many paths leave the topic entity, so only a part of them was searched")
    entities = kb.vocabulary.entities.to_external(query.topics)
    topics = [Topic(entity=entity, name=kb.vocabulary.name_of(entity)) for entity in entities]
    note = "; ".join(notes) or None
    return {"topics": topics, "answers": answers, "p_no_answer": outcome.p_no_answer, "note": note}
