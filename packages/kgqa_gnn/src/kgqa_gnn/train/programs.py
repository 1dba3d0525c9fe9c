"""Refining the shipped ranker with a user's answers, and sharing the questions with the path model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from evigraph_common.progress import track
from kgqa_gnn.data.dataset import Dataset
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.linking import link_labelled
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.records import Question
from kgqa_gnn.paths.model import PathModel
from kgqa_gnn.programs.examples import make_example
from kgqa_gnn.programs.learning import refine
from kgqa_gnn.programs.model import ProgramModel
from kgqa_gnn.programs.path_words import wording_of
from kgqa_gnn.programs.ranker import shipped_ranker
from kgqa_gnn.train.loop import training_and_dev

_MOST_REFINING = 1_000
_MOST_REFINING_BESIDE_PATHS = 60
_MOST_JUDGED = 300
_NEARLY_ALWAYS = 0.9


class Answered(NamedTuple):
    """A question tied to a KB, with its gold answers by id or name. Those may be counts, or yes or no."""

    query: Query
    answers: Sequence[str]


def link_answered(kb: KnowledgeBase, questions: Iterable[Question]) -> list[Answered]:
    linking = track(list(questions), "Linking")
    return [Answered(link_labelled(kb, question), question.answers) for question in linking]


def answered_splits(dataset: Dataset) -> tuple[list[Answered], list[Answered]]:
    """A prepared dataset's training and dev questions. Those that `prepare` wrote teach programs nothing."""
    if dataset.preparation and dataset.preparation.generated:
        return [], []
    train, dev = (
        [Answered(sample.query(dataset.kb), sample.answers) for sample in dataset.splits.get(name, ())]
        for name in ("train", "dev")
    )
    return train, dev


def teach_programs(
    paths: PathModel, kb: KnowledgeBase, train: Sequence[Answered], dev: Sequence[Answered]
) -> ProgramModel:
    """The ranker for a trained path model. With no `train`, that is the shipped one as it is.

    The path model keeps the questions that are worded like its training questions, if it answers more of the
    held-out ones than programs do.
    """
    settings = paths.card.settings
    shipped = ProgramModel(shipped_ranker(settings.encoder))
    if not train:
        return shipped
    _, held = training_and_dev(train, dev, settings.seed)
    paths_right = _share_right(paths, kb, held[:: len(held) // _MOST_JUDGED + 1])
    most = _MOST_REFINING_BESIDE_PATHS if paths_right >= _NEARLY_ALWAYS else _MOST_REFINING
    examples = []
    for query, answers in track(_varied(train, most, settings.seed), "Searching programs"):
        # By name, since a gold name that several entities share stands for all of their ids.
        names = [kb.vocabulary.name_of(answer) for answer in answers]
        examples.append(make_example(shipped.read(kb, query), names, lexical=True))
    ranker, programs_right = refine(shipped.ranker, examples)
    if paths_right >= min(programs_right / len(examples), _NEARLY_ALWAYS):
        explained = (
            query for query, answers in train if query.topics and (len(query.answers) or not answers)
        )
        words = sorted({word for query in explained for word in wording_of(query.masked())})
        ranker = ranker.model_copy(update={"path_words": tuple(words)})
    return ProgramModel(ranker)


def _share_right(paths: PathModel, kb: KnowledgeBase, held: Sequence[Answered]) -> float:
    outcomes = paths.answer(kb, [query for query, _ in held])
    right = 0
    for (_, answers), outcome in zip(held, outcomes, strict=True):
        given = kb.vocabulary.entities.to_external(outcome.nodes)
        right += set(map(kb.vocabulary.name_of, given)) == set(map(kb.vocabulary.name_of, answers))
    return right / len(held)


def _varied(questions: Sequence[Answered], most: int, seed: int) -> list[Answered]:
    """Up to `most` questions, those first that have a word which few before them had."""
    seen: Counter[str] = Counter()
    ranked = []
    for question in Random(seed).sample(questions, len(questions)):
        words = wording_of(question.query.masked())
        ranked.append((min((seen[word] for word in words), default=0), question))
        seen.update(words)
    return [question for _, question in sorted(ranked, key=lambda item: item[0])[:most]]
