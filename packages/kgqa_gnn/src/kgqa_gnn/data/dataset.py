"""A dataset: GNN-RAG's folder, and the KB beside it where `prepare` made the folder."""

import hashlib
import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field, RootModel

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_json
from evigraph_common.ids import MISSING
from evigraph_common.saved import Format, load_arrays
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.data.arrays import Flags, Ints, distinct, offsets_of
from kgqa_gnn.data.compiled import compiled_dataset
from kgqa_gnn.data.gnn_rag import find_file
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.kb import KbVocabulary, KnowledgeBase
from kgqa_gnn.data.queries import Query, Span
from kgqa_gnn.data.settings import RetrieverName
from kgqa_gnn.data.subgraph import Subgraph

logger = logging.getLogger(__name__)

PREPARED_FORMAT = Format("kgqa-dataset", 1)
PREPARED_FILE = "prepared.json"
KB_FILE = "kb.safetensors"
NAMES_FILE = "entities_names.json"
RETRIEVER_FOLDER = "retriever"


class Retrieval(Schema):
    """How a question's subgraph is cut from a KB."""

    retriever: RetrieverName
    hops: int = Field(ge=1, le=limits.KGQA_HOPS)
    entities: int = Field(ge=1)


class Preparation(Schema):
    """What `prepare` notes beside GNN-RAG's files. `generated` says that it wrote the training questions."""

    retrieval: Retrieval
    returns: Returns
    generated: bool
    wordings: dict[str, tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Sample:
    """A question with its subgraph. Each gold answer has an external id, a global id and perhaps a text."""

    id: str
    text: str
    spans: tuple[Span, ...]
    answers: list[str]
    answer_ids: Ints  # MISSING for a literal or an unknown answer
    answer_texts: list[str | None]
    subgraph: Subgraph

    @property
    def is_answer(self) -> Flags:
        """For each node of the subgraph."""
        return np.isin(self.subgraph.nodes, self.answer_ids)

    def query(self, kb: KnowledgeBase | None) -> Query:
        """The question on the whole KB in global ids or, without one, on its subgraph in local ids."""
        subgraph = self.subgraph
        topics: Ints
        answers: Ints
        if kb is None:
            graph, topics = subgraph.graph, np.arange(subgraph.topics)
            answers = np.flatnonzero(self.is_answer)
        else:
            graph, topics = kb.graph, subgraph.nodes[: subgraph.topics]
            answers = distinct(self.answer_ids[self.answer_ids != MISSING])
        return Query(self.text, graph, tuple(topics.tolist()), self.spans, answers, bool(self.answers))


class Split:
    """The questions of one file, in its order. Subgraphs are views of memory-mapped arrays."""

    def __init__(self, name: str, questions: pl.DataFrame, nodes: Ints, triples: Ints) -> None:
        self.name = name
        self.questions = questions
        self._nodes, self._triples = nodes, triples
        self._node_starts = offsets_of(questions["nodes"].to_numpy())
        self._triple_starts = offsets_of(questions["triples"].to_numpy())

    def __len__(self) -> int:
        return self.questions.height

    def __getitem__(self, at: int) -> Sample:
        at = range(len(self))[at]
        row = self.questions.row(at, named=True)
        nodes = self._nodes[self._node_starts[at] : self._node_starts[at + 1]]
        triples = self._triples[self._triple_starts[at] : self._triple_starts[at + 1]]
        return Sample(
            row["id"],
            row["text"],
            tuple(map(tuple, row["spans"])),
            row["answers"],
            np.array(row["answer_ids"], dtype=np.int64),
            row["answer_texts"],
            Subgraph(nodes, triples, row["topics"]),
        )

    def __iter__(self) -> Iterator[Sample]:
        return (self[at] for at in range(len(self)))

    def samples(self, start: int = 0, end: int | None = None) -> list[Sample]:
        """The questions from position `start` up to `end`."""
        return [self[at] for at in range(len(self))[start:end]]

    def blocks(self, size: int) -> Iterator[list[Sample]]:
        """The questions, `size` at a time, so that a large split is never in memory whole."""
        return (self.samples(start, start + size) for start in range(0, len(self), size))

    @property
    def largest_subgraph(self) -> int:
        """The most entities that a question's subgraph has."""
        return int(np.diff(self._node_starts).max(initial=0))


class Dataset:
    """A folder in GNN-RAG's layout. The first time, and after a change, it is compiled into the cache.

    Args:
        folder: Holds `train.json`, `dev.json` or `test.json`, and the lists of entities and relations.

    Attributes:
        entities: The entities' external ids, by global id.
        relations: The same for relations.
        splits: The splits that have questions, by name.
        preparation: What `prepare_dataset` noted, or None for a folder from elsewhere.

    Raises:
        InputError: The folder is no dataset, has a bad line or is from a newer release.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.preparation = self._read_preparation()
        compiled = compiled_dataset(self.folder)
        for warning in compiled.warnings:
            logger.warning("%s", warning)
        self.entities, self.relations = compiled.entities, compiled.relations
        self.splits: dict[str, Split] = {
            name: Split(name, *parts) for name, parts in compiled.splits.items() if parts[0].height
        }

    def _read_preparation(self) -> Preparation | None:
        path = self.folder / PREPARED_FILE
        return validate(Preparation, PREPARED_FORMAT.read(path), path) if path.is_file() else None

    def split(self, name: str) -> Split:
        """One split of the questions.

        Args:
            name: `train`, `dev` or `test`.

        Returns:
            A sequence of questions, each with its subgraph and gold answers.

        Raises:
            InputError: The dataset has no such questions.
        """
        if name not in self.splits:
            present = ", ".join(self.splits) or "none"
            raise InputError(f"has no {name} questions; its splits are: {present}", self.folder)
        return self.splits[name]

    @cached_property
    def vocabulary(self) -> KbVocabulary:
        """The ids of the entities and relations, with their names and wordings."""
        path = find_file(self.folder, NAMES_FILE)
        names = validate(RootModel[dict[str, str]], read_json(path), path).root if path else {}
        wordings = self.preparation.wordings if self.preparation else {}
        return KbVocabulary(self.entities, self.relations, names, wordings)

    @cached_property
    def kb(self) -> KnowledgeBase | None:
        """The whole KB, which only a folder from `prepare` holds."""
        if self.preparation is None:
            return None
        triples = load_arrays(self.folder / KB_FILE).get("triples")
        counts = [len(self.entities), len(self.relations), len(self.entities)]
        if triples is None or (triples < 0).any() or (triples >= counts).any():
            raise InputError(
                "does not fit entities.txt and relations.txt; prepare again", self.folder / KB_FILE
            )
        return KnowledgeBase(self.vocabulary, triples)

    @property
    def training_digest(self) -> str:
        """Tells these training and dev questions from others, wherever the folder lies."""
        tables = [split.questions for name, split in self.splits.items() if name != "test"]
        rows = [table.select("id", "text", "answers", "nodes", "triples").rows() for table in tables]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()

    def vectors(self, name: str, rows: int) -> NDArray[Any]:
        """Open a matrix of embeddings in the dataset's folder.

        Args:
            name: The `.npy` file's name.
            rows: How many ids need a row.

        Returns:
            The matrix, memory-mapped.

        Raises:
            InputError: The file cannot be read, or is no matrix with that many rows.
        """
        path = self.folder / name
        try:
            matrix: NDArray[Any] = np.load(path, mmap_mode="r", allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"cannot be read as the embeddings asked for ({error})", path) from error
        if matrix.ndim != 2 or len(matrix) < rows:
            raise InputError(f"has the shape {matrix.shape}, and needs a row for each of {rows:,} ids", path)
        return matrix
