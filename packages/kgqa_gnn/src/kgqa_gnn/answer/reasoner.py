"""A model, ready for questions on any KB."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from kgqa_gnn.answer.findings import findings_of_paths, findings_of_program
from kgqa_gnn.data.arrays import Floats, blocks
from kgqa_gnn.data.dataset import Dataset
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.linking import Linking, link, marked_topics
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.records import Prediction, Question
from kgqa_gnn.data.settings import EngineName, Settings
from kgqa_gnn.programs.model import Interpretation, ProgramModel
from kgqa_gnn.programs.ranker import shipped_ranker
from kgqa_gnn.retrieve.outcome import Outcome

# The shipped ranker needs no PyG, so the trained models are imported where they are used.
if TYPE_CHECKING:
    from kgqa_gnn.rearev.saved import Model

_QUESTIONS_AT_ONCE = 1024
_NAME_WEIGHT = 4.0
_LEAST_P = 1e-9


class Reasoner:
    """A model that answers questions on any KB. Make one with `shipped`, `load` or `train`.

    Args:
        model: The path model, a graph network, or a ranker of programs alone.
    """

    def __init__(self, model: "Model | ProgramModel") -> None:
        self.model = model

    @classmethod
    def shipped(cls, settings: Settings | None = None) -> Self:
        """The ranker of programs that comes with the package, and needs no training.

        Args:
            settings: Only `encoder` is read. It may be a copy of `all-MiniLM-L6-v2` in a folder so named.

        Returns:
            The model, ready to answer.
        """
        return cls(ProgramModel(shipped_ranker((settings or Settings()).encoder)))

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
        from kgqa_gnn.rearev.saved import load_model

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
        """Train a path model in memory, and refine the shipped ranker beside it.

        Args:
            kb: The KB that the questions are about.
            questions: Questions with their answers. Without them, some are written from the KB's own paths.
            hops: The most steps from a topic entity to an answer.
            dev: Questions for early stopping. Without them, a tenth of the others is held out.
            settings: The seed, the device and the settings of training.

        Returns:
            The model of the best epoch.

        Raises:
            InputError: `hops` is out of range, the KB lacks a marked topic, or no path answers any question.
            ServiceError: The pretrained encoder cannot be loaded.
        """
        from kgqa_gnn.paths.writer import generate_queries
        from kgqa_gnn.train.loop import fit
        from kgqa_gnn.train.paths import PathTask
        from kgqa_gnn.train.programs import link_answered, teach_programs

        settings = settings or Settings()
        given, held = link_answered(kb, questions or ()), link_answered(kb, dev)
        is_bare = questions is None
        train = generate_queries(kb, hops, settings) if is_bare else [query for query, _ in given]
        task = PathTask(kb.vocabulary, train, [query for query, _ in held], hops, settings, generated=is_bare)
        fit(task)
        task.model.programs = teach_programs(task.model, kb, given, held)
        return cls(task.model)

    def save(self, folder: StrPath) -> None:
        """Write the model, whole or not at all.

        Args:
            folder: A new or empty folder, or an earlier model's, which is replaced.

        Raises:
            InputError: The folder holds other files, or this is the shipped ranker.
        """
        from kgqa_gnn.rearev.saved import save_model

        if isinstance(self.model, ProgramModel):
            raise InputError("the shipped ranker comes with the package, so there is nothing to save")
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
            abstain: If False, the likeliest answer is given however unsure it is.

        Returns:
            The answers with their paths, best first, or a `note` on why there are none.

        Raises:
            InputError: The question is empty or too long, or the KB lacks a topic that it marks. A model
                with no ranker of programs also refuses a question that names no entity.
        """
        asked = Question(text=question, topics=tuple(topics))
        if self._programs:
            marked_topics(kb, asked)
        else:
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
            abstain: If False, the likeliest answer is given however unsure it is.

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
            elif isinstance(found, Interpretation):
                fields = findings_of_program(found, paths_per_answer, abstain)
            else:
                fields = findings_of_paths(kb, *found, paths_per_answer)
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
            InputError: This is no graph network, or the dataset lacks the split.
        """
        if isinstance(self.model, ProgramModel) or self.model.card.model == "paths":
            raise InputError("only a graph network gives a distribution over a subgraph")
        return [found.p for found in self.model.distributions(dataset, dataset.split(split))]

    @property
    def _programs(self) -> ProgramModel | None:
        return self.model if isinstance(self.model, ProgramModel) else getattr(self.model, "programs", None)

    def _answer(
        self, kb: KnowledgeBase, questions: Sequence[Question], abstain: bool
    ) -> Iterator[Interpretation | tuple[Query, Outcome] | InputError]:
        model = self.model
        if isinstance(model, ProgramModel):
            yield from (_interpret(model, kb, question) for question in questions)
            return
        for part in blocks(questions, _QUESTIONS_AT_ONCE):
            block = [self._read(kb, question, model.most_topics) for question in part]
            queries = [linking.query for links in block if isinstance(links, list) for linking in links]
            outcomes = model.answer(kb, queries, abstain=abstain)
            for links in block:
                if isinstance(links, list):
                    linking, outcome = max(zip(links, outcomes, strict=False), key=_plausibility)
                    yield linking.query, outcome
                else:
                    yield links

    def _read(
        self, kb: KnowledgeBase, question: Question, most_topics: int
    ) -> Interpretation | list[Linking] | InputError:
        """A program's reading of a question, or else its links to the KB for the trained model."""
        programs = self._programs
        try:
            links = link(kb, question, most_topics)
        except InputError as error:
            return _interpret(programs, kb, question) if programs else error
        found = programs.take_over(kb, question, [each.query for each in links]) if programs else None
        return found or links


def _interpret(programs: ProgramModel, kb: KnowledgeBase, question: Question) -> Interpretation | InputError:
    try:
        return programs.interpret(kb, question)
    except InputError as error:
        return error


def _plausibility(option: tuple[Linking, Outcome]) -> float:
    """A longer name is the likelier topic, unless the question makes much more sense about another."""
    linking, outcome = option
    return _NAME_WEIGHT * math.log(linking.weight) + math.log(max(1 - outcome.p_no_answer, _LEAST_P))
