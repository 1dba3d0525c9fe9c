"""Writing a KB and its questions, each with a retrieved subgraph, in GNN-RAG's layout."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder, check_output_folder, write_json, write_jsonl, write_text
from evigraph_common.progress import track
from evigraph_common.saved import save_arrays
from evigraph_common.schemas import Schema
from kgqa_gnn.data.dataset import (
    KB_FILE,
    NAMES_FILE,
    PREPARED_FILE,
    PREPARED_FORMAT,
    RETRIEVER_FOLDER,
    Preparation,
    Retrieval,
)
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.kb_files import read_kb
from kgqa_gnn.data.labelled import LabelledQuestion, read_labelled
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.settings import SPLITS, Settings, check_hops
from kgqa_gnn.paths.retriever import Retriever
from kgqa_gnn.paths.writer import generate_queries
from kgqa_gnn.retrieve.labels import learn_returns

logger = logging.getLogger(__name__)

_SUBGRAPH_ENTITIES = {"paths": 100, "pagerank": 500}
_RETRIEVER_QUESTIONS = 5_000


class PreparedSplit(Schema):
    """`answer_coverage` is the share of questions with an answer in their subgraph."""

    questions: int
    no_topic_entity: int
    mean_entities: float
    answer_coverage: float


class PreparedSummary(Schema):
    """The KB's sizes and each split's counts. `generated` says that the training questions were written."""

    entities: int
    relations: int
    triples: int
    generated: bool
    splits: dict[str, PreparedSplit]


def prepare_dataset(
    kb: StrPath,
    out: StrPath,
    *,
    hops: int,
    train: StrPath | None = None,
    dev: StrPath | None = None,
    test: StrPath | None = None,
    columns: Sequence[str] | None = None,
    settings: Settings | None = None,
) -> PreparedSummary:
    """Make a dataset in GNN-RAG's layout from a KB file and question files.

    The retriever learns from the training questions alone, so it never sees a dev or test answer.

    Args:
        kb: A file that `read_kb` reads.
        out: The dataset's folder, which is written whole or not at all.
        hops: The most steps from a topic entity to an answer.
        train: Questions with answers. Without them, some are written from the KB.
        dev: Questions for early stopping.
        test: Questions for `evaluate_model`.
        columns: The head, relation and tail columns of a KB table, if their names are unusual.
        settings: The retriever, its budget of entities and how it is trained.

    Returns:
        The KB's size, and each split's questions and answer coverage.

    Raises:
        InputError: A file cannot be read, `hops` is out of range, or `out` holds other files.
        ServiceError: The pretrained encoder cannot be loaded.
    """
    settings = settings or Settings()
    check_hops(hops)
    check_output_folder(out, PREPARED_FILE)
    base = read_kb(kb, columns)
    files = dict(zip(SPLITS, (train, dev, test), strict=True))
    splits = {name: read_labelled(base, path, name) if path else [] for name, path in files.items()}
    generated = train is None
    if generated:
        for at, query in enumerate(generate_queries(base, hops, settings)):
            answers = base.vocabulary.entities.to_external(query.answers)
            splits["train"].append(LabelledQuestion(f"generated-{at}", query, answers))
    _warn_of_repeats(splits["train"], splits["test"])

    training = [question.query for question in splits["train"]]
    entities = settings.subgraph_entities or _SUBGRAPH_ENTITIES[settings.retriever]
    retrieval = Retrieval(retriever=settings.retriever, hops=hops, entities=entities)
    with atomic_folder(out, PREPARED_FILE, [RETRIEVER_FOLDER, NAMES_FILE]) as folder:
        retriever, returns = _make_retriever(base, training, retrieval, settings, folder, generated)
        summaries = {}
        for name, questions in splits.items():
            summaries[name] = _write_split(folder / f"{name}.json", base, retriever, questions)
        _write_kb(folder, base)
        wordings = base.vocabulary.given_wordings
        preparation = Preparation(
            retrieval=retrieval, returns=returns, generated=generated, wordings=wordings
        )
        PREPARED_FORMAT.write(folder / PREPARED_FILE, preparation.model_dump())
    return PreparedSummary(
        entities=len(base.vocabulary.entities),
        relations=len(base.vocabulary.relations),
        triples=len(base),
        generated=generated,
        splits={name: summary for name, summary in summaries.items() if summary.questions},
    )


def _make_retriever(
    kb: KnowledgeBase,
    training: Sequence[Query],
    retrieval: Retrieval,
    settings: Settings,
    folder: Path,
    generated: bool,
) -> tuple[Retriever, Returns]:
    if retrieval.retriever == "pagerank":
        return Retriever(retrieval), learn_returns(training, retrieval.hops)
    from kgqa_gnn.rearev.saved import write_model  # PageRank needs no torch.
    from kgqa_gnn.train.loop import fit
    from kgqa_gnn.train.paths import PathTask

    # The right path need only be among the first few, so less training does than for answering.
    sample = Random(settings.seed).sample(training, min(len(training), _RETRIEVER_QUESTIONS))
    brief = settings.with_defaults(patience=2)
    task = PathTask(kb.vocabulary, sample, [], retrieval.hops, brief, generated=generated)
    fit(task)
    write_model(task.model, folder / RETRIEVER_FOLDER)
    return Retriever(retrieval, task.model), task.model.card.returns


def _warn_of_repeats(train: Sequence[LabelledQuestion], test: Sequence[LabelledQuestion]) -> None:
    seen = {(question.query.text, question.query.topics) for question in train}
    if repeats := sum((question.query.text, question.query.topics) in seen for question in test):
        logger.warning("%d of %d test questions are training questions too", repeats, len(test))


def _write_kb(folder: Path, kb: KnowledgeBase) -> None:
    vocabulary = kb.vocabulary
    for name, ids in (("entities.txt", vocabulary.entities), ("relations.txt", vocabulary.relations)):
        write_text(folder / name, ids.names.str.join("\n").item() + "\n")
    if vocabulary.names:
        write_json(folder / NAMES_FILE, vocabulary.names)
    save_arrays(folder / KB_FILE, {"triples": kb.graph.triples.astype(np.int32)})


def _write_split(
    path: Path, kb: KnowledgeBase, retriever: Retriever, questions: Sequence[LabelledQuestion]
) -> PreparedSplit:
    sizes, covered = [], []

    def lines() -> Iterator[dict[str, Any]]:
        found = retriever.retrieve(kb, [question.query for question in questions])
        for question, (subgraph, rows, _) in zip(
            track(questions, f"Retrieving {path.stem}"), found, strict=True
        ):
            query = question.query
            sizes.append(len(subgraph.nodes))
            covered.append(np.isin(query.answers, subgraph.nodes).any())
            yield {
                "id": question.id,
                "question": query.text,
                "entities": query.topics,
                "topic_spans": query.spans if len(query.spans) == subgraph.topics else [],
                "answers": [{"kb_id": a, "text": kb.vocabulary.name_of(a)} for a in question.answers],
                "subgraph": {"tuples": kb.graph.triples[rows].tolist(), "entities": subgraph.nodes.tolist()},
            }

    write_jsonl(path, lines())
    count = max(len(questions), 1)
    return PreparedSplit(
        questions=len(questions),
        no_topic_entity=sum(not question.query.topics for question in questions),
        mean_entities=sum(sizes) / count,
        answer_coverage=sum(covered) / count,
    )
