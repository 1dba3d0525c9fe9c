"""What a dataset holds: counts, answer coverage, edge cases, and one question's ids at all three levels."""

import numpy as np

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.ids import MISSING, LocalIds
from evigraph_common.schemas import Schema
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.dataset import Dataset, Split


class SplitSummary(Schema):
    """`answer_coverage` is the share of questions with an answer in their subgraph, and `answer_recall` the
    mean share of a question's answers that are there. The fields from `no_topic_entity` on count questions.
    """

    questions: int
    triples: int
    mean_entities: float
    most_entities: int
    answer_coverage: float
    answer_recall: float
    with_answer_in_subgraph: int
    no_topic_entity: int
    several_topic_entities: int
    topic_entity_not_in_subgraph: int
    triple_ends_not_in_subgraph: int
    no_answer: int
    answer_not_an_entity: int
    literal_answer: int
    no_triple: int


class EntityIds(Schema):
    """One entity's ids in the KB, among all entities, and in the question's subgraph."""

    external_id: str
    global_id: int | None
    local_id: int | None
    name: str


class QuestionIds(Schema):
    """One question, with its subgraph's entities and number of triples."""

    id: str
    split: str
    question: str
    triples: int
    topics: list[EntityIds]
    answers: list[EntityIds]
    entities: list[EntityIds]


class DatasetSummary(Schema):
    """A dataset's sizes, each split's counts, and the question that was asked about."""

    questions: int
    entities: int
    relations: int
    splits: dict[str, SplitSummary]
    question: QuestionIds | None = None


def inspect_dataset(folder: StrPath, question: str | None = None) -> DatasetSummary:
    """Count a dataset's questions, answer coverage and edge cases.

    Args:
        folder: The dataset's folder.
        question: The id of a question whose entities to list, with their external, global and local
            ids.

    Returns:
        The counts of the dataset and of each split, and that question's entities.

    Raises:
        InputError: The dataset cannot be read, or has no such question.
    """
    dataset = Dataset(folder)
    return DatasetSummary(
        question=None if question is None else _question_ids(dataset, question),
        questions=sum(map(len, dataset.splits.values())),
        entities=len(dataset.entities),
        relations=len(dataset.relations),
        splits={name: _summarise(split) for name, split in dataset.splits.items()},
    )


def _summarise(split: Split) -> SplitSummary:
    found = np.array([np.isin(s.answer_ids, s.subgraph.nodes).mean() for s in split if s.answers])
    table = split.questions
    return SplitSummary(
        questions=len(split),
        triples=table["triples"].sum(),
        mean_entities=table["nodes"].mean(),
        most_entities=split.largest_subgraph,
        answer_coverage=np.count_nonzero(found) / len(split),
        answer_recall=found.sum() / max(len(found), 1),
        with_answer_in_subgraph=np.count_nonzero(found),
        no_topic_entity=(table["topics"] == 0).sum(),
        several_topic_entities=(table["topics"] > 1).sum(),
        topic_entity_not_in_subgraph=(table["unlisted_topics"] > 0).sum(),
        triple_ends_not_in_subgraph=(table["unlisted_ends"] > 0).sum(),
        no_answer=len(split) - len(found),
        answer_not_an_entity=table["answer_ids"].list.contains(MISSING).sum(),
        literal_answer=table["answer_texts"].list.contains(None).sum(),
        no_triple=(table["triples"] == 0).sum(),
    )


def _question_ids(dataset: Dataset, question: str) -> QuestionIds:
    for split in dataset.splits.values():
        if (at := split.questions["id"].index_of(question)) is not None:
            break
    else:
        raise InputError(f"has no question with the id {question!r}", dataset.folder)
    sample = split[at]
    nodes = sample.subgraph.nodes

    def describe(externals: list[str], ids: Ints) -> list[EntityIds]:
        described = []
        for external, *numbers in zip(
            externals, ids.tolist(), LocalIds(nodes).find(ids).tolist(), strict=True
        ):
            row, local = (None if number == MISSING else number for number in numbers)
            name = dataset.vocabulary.name_of(external)
            described.append(EntityIds(external_id=external, global_id=row, local_id=local, name=name))
        return described

    entities = describe(dataset.entities.to_external(nodes), nodes)
    return QuestionIds(
        id=sample.id,
        split=split.name,
        question=sample.text,
        triples=len(sample.subgraph.triples),
        topics=entities[: sample.subgraph.topics],
        answers=describe(sample.answers, sample.answer_ids),
        entities=entities,
    )
