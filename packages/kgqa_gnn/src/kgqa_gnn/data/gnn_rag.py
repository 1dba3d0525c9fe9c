"""Reading GNN-RAG's folder: its id lists, and JSON Lines of questions with their subgraphs."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from evigraph_common.errors import InputError, preview
from evigraph_common.files import parse_json, read_lines, read_text
from evigraph_common.ids import MISSING, IdRegistry
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.integer_lists import parse_question
from kgqa_gnn.data.queries import Span
from kgqa_gnn.data.settings import SPLITS
from kgqa_gnn.data.subgraph import Subgraph


class QuestionRecord(NamedTuple):
    """A line of a question file. An answer is an external id, or a global id where the file gave one.

    A literal answer, such as a date, has the text None.
    """

    id: str
    text: str
    spans: list[Span]
    answers: list[str | int]
    answer_texts: list[str | None]
    subgraph: Subgraph
    unlisted_topics: int
    unlisted_ends: int


def find_file(folder: Path, *names: str) -> Path | None:
    """The first of `names` that the folder holds, plain or gzipped."""
    paths = (folder / f"{name}{packing}" for name in names for packing in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def source_files(folder: Path) -> dict[str, Path]:
    """The files that a compiled dataset is made from, by role."""
    if not folder.is_dir():
        raise InputError("is not a folder", folder)
    roles = {"entities": ["entities.txt"], "relations": ["relations.txt"]}
    for split in SPLITS:
        roles[split] = [split + ending for ending in (".json", ".jsonl", "_simple.json", "_simple.jsonl")]
    found = {role: path for role, options in roles.items() if (path := find_file(folder, *options))}
    if found.keys().isdisjoint(SPLITS):
        raise InputError("holds no train.json, dev.json or test.json, so it is no dataset", folder)
    return found


def read_id_list(path: Path) -> IdRegistry:
    """A name a line. A blank line between names keeps its id, so that no later id shifts."""
    text = read_text(path).rstrip()
    return IdRegistry(pl.Series([text]).str.split("\n").explode().str.strip_chars() if text else [])


class IdSource:
    """Turns the mentions in a question file into global ids. With no list file, it numbers names itself."""

    def __init__(self, kind: str, path: Path | None) -> None:
        self._kind = kind
        self._path = path
        self._listed = read_id_list(path) if path else None
        self._count = None if self._listed is None else len(self._listed)

    @cached_property
    def _by_name(self) -> dict[str, int]:
        names = [] if self._listed is None else self._listed.names.to_list()
        return {name: row for row, name in reversed(list(enumerate(names)))}

    @property
    def registry(self) -> IdRegistry:
        return IdRegistry(self._by_name) if self._listed is None else self._listed

    def __len__(self) -> int:
        return len(self._by_name) if self._count is None else self._count

    def _checked(self, ids: Ints) -> Ints:
        if not ids.size:
            return ids
        if self._listed is None:
            raise InputError(f"has {self._kind} ids as integers, and the folder has no list that names them")
        # Read as unsigned, a negative id is too large, so one pass checks both ends of the range.
        if ids.dtype != np.int64 or ids.view(np.uint64).max() >= len(self):
            wrong = np.unique(ids[(ids < 0) | (ids >= len(self))]).tolist()
            cause = f"is out of range: {self._path} has the ids 0 to {len(self) - 1}"
            raise InputError(f"{self._kind} id {preview(wrong)} {cause}")
        return ids

    def resolve(self, mentions: object) -> Ints:
        """Global ids for a list of integers, names or `{"text": name}` objects."""
        if isinstance(mentions, np.ndarray):
            return self._checked(mentions)
        if not isinstance(mentions, list):
            raise InputError(f"has {mentions!r:.60} in place of a list of {self._kind} ids")
        if set(map(type, mentions)) == {int}:
            with suppress(OverflowError):
                return self._checked(np.array(mentions, dtype=np.int64))
        return np.array([self._resolve_one(mention) for mention in mentions], dtype=np.int64)

    def _resolve_one(self, mention: object) -> int:
        name = mention.get("text") if isinstance(mention, dict) else mention
        if type(name) is int:
            return int(self._checked(np.array([name]))[0])
        if not isinstance(name, str):
            raise InputError(f"{mention!r:.60} is no {self._kind} id")
        if self._listed is None:
            return self._by_name.setdefault(name, len(self._by_name))
        if name not in self._by_name:
            raise InputError(f"the {self._kind} {name!r} is not in {self._path}")
        return self._by_name[name]


class RecordReader:
    """Reads question files, and gives each subgraph its local ids."""

    def __init__(self, entities: IdSource, relations: IdSource) -> None:
        self._entities = entities
        self._relations = relations
        # Global to local, MISSING between questions. A look-up here is ten times faster than a search.
        self._local = np.zeros(0, dtype=np.int32)

    def read(self, path: Path) -> Iterator[QuestionRecord]:
        for number, line in read_lines(path):
            if not line or line.isspace():
                continue
            fields = parse_question(line) or parse_json(line, path, number)
            try:
                yield self._record(fields, number)
            except InputError as error:
                raise InputError(error.cause, path, number) from error

    def _record(self, fields: Any, number: int) -> QuestionRecord:
        if not isinstance(fields, dict):
            raise InputError("holds no JSON object; the file must have one question a line")
        text, subgraph = _field(fields, "question", str), _field(fields, "subgraph", dict)
        topics = self._entities.resolve(fields.get("entities_cid", fields.get("entities")))
        listed = self._entities.resolve(subgraph.get("entities"))
        triples = self._resolve_triples(subgraph.get("tuples"))
        local, unlisted_ends = self._localise(topics, listed, triples)
        return QuestionRecord(
            str(fields.get("id", number)),
            text,
            _spans(fields.get("topic_spans", []), text, local.topics),
            *self._answers(fields),
            local,
            sum(not np.count_nonzero(listed == topic) for topic in local.nodes[: local.topics].tolist()),
            unlisted_ends,
        )

    def _resolve_triples(self, tuples: object) -> list[Ints]:
        """Heads, relations and tails."""
        if isinstance(tuples, np.ndarray):
            columns: list[Any] = list(np.ascontiguousarray(tuples.T))
        elif isinstance(tuples, list):
            if wrong := [triple for triple in tuples if not isinstance(triple, list) or len(triple) != 3]:
                raise InputError(f"the tuple {wrong[0]!r:.80} is not a head, a relation and a tail")
            columns = [[triple[at] for triple in tuples] for at in range(3)]
        else:
            raise InputError("has no list of 'tuples' in its subgraph")
        heads, relations, tails = columns
        return [
            self._entities.resolve(heads),
            self._relations.resolve(relations),
            self._entities.resolve(tails),
        ]

    def _localise(self, topics: Ints, listed: Ints, triples: list[Ints]) -> tuple[Subgraph, int]:
        """Number topics, listed entities and then any other ends of triples. Also count those others."""
        if len(self._local) < len(self._entities):
            self._local = np.full(max(len(self._entities), 2 * len(self._local)), MISSING, dtype=np.int32)
        nodes = self._number(np.concatenate([topics, listed]))
        known = len(nodes)
        heads, relations, tails = triples
        local = np.empty((len(heads), 3), dtype=np.int32)
        local[:, 0], local[:, 1], local[:, 2] = self._local.take(heads), relations, self._local.take(tails)
        if local.min(initial=0) == MISSING:
            nodes = self._number(np.concatenate([nodes, heads, tails]))
            local[:, 0], local[:, 2] = self._local[heads], self._local[tails]
        self._local[nodes] = MISSING
        return Subgraph(nodes, local, len(set(topics.tolist()))), len(nodes) - known

    def _number(self, mentions: Ints) -> Ints:
        positions = np.arange(len(mentions), dtype=np.int32)
        self._local[mentions[::-1]] = positions[::-1]  # The last write wins, which is the first mention.
        nodes: Ints = mentions[self._local.take(mentions) == positions]
        self._local[nodes] = positions[: len(nodes)]
        return nodes

    def _answers(self, fields: dict[str, Any]) -> tuple[list[str | int], list[str | None]]:
        if "answers_cid" in fields:
            ids = self._entities.resolve(fields["answers_cid"]).tolist()
            return ids, [""] * len(ids)
        answers: list[str | int] = []
        texts = []
        for answer in _field(fields, "answers", list):
            key, text = (
                (answer.get("kb_id"), answer.get("text", "")) if type(answer) is dict else (answer, "")
            )
            texts.append(None if text is None else str(text))
            key = key if isinstance(key, str) else texts[-1] or key
            answers.append(key if isinstance(key, str) else int(self._entities.resolve([key])[0]))
        return answers, texts


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if not isinstance(fields.get(name), kind):
        expected = {"str": "a text", "list": "a list", "dict": "an object"}[kind.__name__]
        raise InputError(f"the field {name!r} is missing or is not {expected}")
    return fields[name]


def _spans(spans: Any, text: str, topics: int) -> list[Span]:
    """`prepare` notes where the text names each topic entity."""
    with suppress(TypeError, ValueError):
        pairs = [(int(start), int(end)) for start, end in spans]
        if len(pairs) in (0, topics) and all(0 <= start <= end <= len(text) for start, end in pairs):
            return pairs
    raise InputError("'topic_spans' does not give a start and an end in the question for each topic entity")
