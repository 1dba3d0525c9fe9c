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
    """Make a dataset from a KB file and question files. Without `train`, questions are written from the KB.

    The retriever learns from the training questions alone, so it never sees a dev or test answer.
    """
    settings = settings or Settings()
    check_hops(hops)
    check_output_folder(out, PREPARED_FILE)
    base = read_kb(kb, columns)
    files = dict(zip(SPLITS, (train, dev, test), strict=True))
    splits = {name: read_labelled(base, path, name) if path else [] for name, path in files.items()}
    if train is None:
        splits["train"] = [
            LabelledQuestion.generated(base, query, at)
            for at, query in enumerate(generate_queries(base, hops, settings))
        ]
    _warn_of_repeats(splits["train"], splits["test"])

    training = [question.query for question in splits["train"]]
    retrieval = Retrieval(
        retriever=settings.retriever,
        hops=hops,
        entities=settings.subgraph_entities or _SUBGRAPH_ENTITIES[settings.retriever],
    )
    with atomic_folder(out, PREPARED_FILE, [RETRIEVER_FOLDER, NAMES_FILE]) as folder:
        retriever, returns = _make_retriever(
            base, training, retrieval, settings, folder, generated=train is None
        )
        summaries = {
            name: _write_split(folder / f"{name}.json", base, retriever, part)
            for name, part in splits.items()
        }
        _write_kb(folder, base)
        preparation = Preparation(
            retrieval=retrieval,
            returns=returns,
            generated=train is None,
            wordings=base.vocabulary.given_wordings,
        )
        PREPARED_FORMAT.write(folder / PREPARED_FILE, preparation.model_dump())
    return PreparedSummary(
        entities=len(base.vocabulary.entities),
        relations=len(base.vocabulary.relations),
        triples=len(base),
        generated=train is None,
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
    from kgqa_gnn.train.paths import train_path_model

    # The right path need only be among the first few, so less training does than for answering.
    sample = Random(settings.seed).sample(training, min(len(training), _RETRIEVER_QUESTIONS))
    brief = settings.with_defaults(patience=2)
    paths = train_path_model(kb.vocabulary, sample, [], retrieval.hops, brief, generated=generated)
    write_model(paths, folder / RETRIEVER_FOLDER)
    return Retriever(retrieval, paths), paths.card.returns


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
