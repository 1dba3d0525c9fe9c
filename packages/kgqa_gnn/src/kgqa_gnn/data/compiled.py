"""A dataset compiled once to flat arrays in the user's cache, and again when its files change."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from filelock import FileLock

from evigraph_common.errors import InputError
from evigraph_common.ids import MISSING, IdRegistry
from evigraph_common.limits import MIB
from evigraph_common.outputs import json_bytes
from evigraph_common.progress import track
from evigraph_common.saved import Format, cache_folder
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.gnn_rag import IdSource, QuestionRecord, RecordReader, source_files
from kgqa_gnn.data.settings import SPLITS

_FORMAT = Format("kgqa-compiled", 1)
_MANIFEST = "manifest.json"
_DUPLICATES_NAMED = 10
_QUESTION_COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "text": pl.String,
    "spans": pl.List(pl.List(pl.Int64)),
    "answers": pl.List(pl.String),
    "answer_ids": pl.List(pl.Int64),
    "answer_texts": pl.List(pl.String),
    **dict.fromkeys(("nodes", "triples", "topics", "unlisted_topics", "unlisted_ends"), pl.Int64),
}


class CompiledDataset:
    """For each split a table of questions, and their subgraphs end to end in two files of 32-bit integers."""

    def __init__(self, folder: Path) -> None:
        sources = source_files(folder)
        key = hashlib.blake2b(bytes(folder.resolve()), digest_size=16).hexdigest()
        self._home = cache_folder("kgqa-datasets") / f"{key}.v{_FORMAT.version}"
        with FileLock(f"{self._home}.lock"):
            stamps = _stamps(sources.values())
            manifest = self._current_manifest(stamps) or self._compile(sources, stamps)
            # All is opened under the lock, since a later rebuild replaces the files.
            self.warnings: list[str] = manifest["warnings"]
            self.entities = IdRegistry.load(self._home / "entities.parquet")
            self.relations = IdRegistry.load(self._home / "relations.parquet")
            self.splits = {split: self._open_split(split) for split in SPLITS if split in sources}

    def _current_manifest(self, stamps: list[Any]) -> dict[str, Any] | None:
        with suppress(InputError, OSError):
            manifest = _FORMAT.read(self._home / _MANIFEST)
            sizes = {name: (self._home / name).stat().st_size for name in manifest["sizes"]}
            if sizes == manifest["sizes"] and manifest["sources"] == stamps:
                return manifest
        return None

    def _open_split(self, split: str) -> tuple[pl.DataFrame, Ints, Ints]:
        nodes, triples = (_map(self._home / f"{split}.{part}.i32") for part in ("nodes", "triples"))
        questions = pl.read_parquet((self._home / f"{split}.parquet").read_bytes())
        return questions, nodes, triples.reshape(-1, 3)

    def _compile(self, sources: Mapping[str, Path], stamps: list[Any]) -> dict[str, Any]:
        """The manifest is written last, so a run that is cut short leaves nothing that would be opened."""
        shutil.rmtree(self._home, ignore_errors=True)
        self._home.mkdir()
        try:
            manifest = {"sources": stamps, "warnings": _write_arrays(sources, self._home)}
            sizes = {path.name: path.stat().st_size for path in self._home.iterdir()}
            _FORMAT.write(self._home / _MANIFEST, manifest | {"sizes": sizes})
        except BaseException:
            shutil.rmtree(self._home, ignore_errors=True)
            raise
        return manifest


def _stamps(paths: Iterable[Path]) -> list[Any]:
    """The change time is there because copying tools restore the modification time."""
    return [[path.name, (s := path.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns] for path in paths]


def _map(path: Path) -> Ints:
    return np.asarray(np.memmap(path, "<i4", "r")) if path.stat().st_size else np.zeros(0, dtype=np.int32)


def _write_arrays(sources: Mapping[str, Path], home: Path) -> list[str]:
    entities = IdSource("entity", sources.get("entities"))
    relations = IdSource("relation", sources.get("relations"))
    reader = RecordReader(entities, relations)
    tables = {
        split: _write_subgraphs(track(reader.read(path), f"Compiling {path.name}"), home, split)
        for split, path in sources.items()
        if split in SPLITS
    }
    _resolve_answers([row for rows in tables.values() for row in rows], entities.registry)
    for split, rows in tables.items():
        with (home / f"{split}.parquet").open("wb") as stream:
            _table(rows).write_parquet(stream)
    warnings = []
    for role, ids in (("entities", entities), ("relations", relations)):
        ids.registry.save(home / f"{role}.parquet")
        if role in sources:
            warnings += _duplicate_warnings(ids.registry, sources[role])
    return warnings


def _table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """By way of JSON, since polars builds nested columns from Python's lists far more slowly."""
    return pl.read_json(json_bytes(rows), schema=_QUESTION_COLUMNS)


def _write_subgraphs(records: Iterable[QuestionRecord], home: Path, split: str) -> list[dict[str, Any]]:
    """Stream the subgraphs to disk, and return a row for each question."""
    rows = []
    with (
        (home / f"{split}.nodes.i32").open("wb", MIB) as nodes,
        (home / f"{split}.triples.i32").open("wb", MIB) as triples,
    ):
        for record in records:
            row = record._asdict()
            subgraph = row.pop("subgraph")
            nodes.write(np.ascontiguousarray(subgraph.nodes, "<i4").data)
            triples.write(np.ascontiguousarray(subgraph.triples, "<i4").ravel().data)
            counts = {"nodes": len(subgraph.nodes), "triples": len(subgraph.triples)}
            rows.append(row | counts | {"topics": subgraph.topics})
    return rows


def _resolve_answers(rows: list[dict[str, Any]], entities: IdRegistry) -> None:
    """Give every answer both its external and its global id, which is MISSING for a literal."""
    names = pl.Series([a for row in rows for a in row["answers"] if isinstance(a, str)], dtype=pl.String)
    # One pass over the list costs less than the sort behind `IdRegistry.find`.
    places = entities.names.is_in(names.implode()).arg_true().reverse()
    ids = dict(zip(entities.names.gather(places), places, strict=True))
    for row in rows:
        row["answer_ids"] = [ids.get(a, MISSING) if isinstance(a, str) else a for a in row["answers"]]
        row["answers"] = [a if isinstance(a, str) else entities.names[a] for a in row["answers"]]


def _duplicate_warnings(registry: IdRegistry, path: Path) -> list[str]:
    hashes = np.sort(registry.names.hash().to_numpy())
    if (hashes[1:] != hashes[:-1]).all():
        return []
    warnings = [
        f"{path}: {name!r} stands on the lines {', '.join(str(row + 1) for row in rows[:5])}; no id shifts"
        for name, rows in registry.duplicates().items()
    ]
    if (rest := len(warnings) - _DUPLICATES_NAMED) > 0:
        warnings[_DUPLICATES_NAMED:] = [f"{path}: {rest:,} more names stand twice"]
    return warnings
