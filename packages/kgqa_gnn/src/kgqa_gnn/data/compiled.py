"""A dataset compiled once to flat arrays in the user's cache, and again when its files change."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from evigraph_common.cache import cached_folder
from evigraph_common.errors import InputError
from evigraph_common.ids import MISSING, IdRegistry
from evigraph_common.limits import MIB
from evigraph_common.outputs import json_bytes
from evigraph_common.progress import track
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.gnn_rag import IdSource, QuestionRecord, RecordReader, source_files
from kgqa_gnn.data.settings import SPLITS

_FORMAT = Format("kgqa-compiled", 1)
_MANIFEST = "manifest.json"
_DUPLICATES_NAMED = 10
# Reopening must not read gigabytes. Past this, a file's size and time stand in for its checksum.
_CHECKED_BYTES = 4 * MIB
_QUESTION_COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "text": pl.String,
    "spans": pl.List(pl.List(pl.Int64)),
    "answers": pl.List(pl.String),
    "answer_ids": pl.List(pl.Int64),
    "answer_texts": pl.List(pl.String),
    **dict.fromkeys(("nodes", "triples", "topics", "unlisted_topics", "unlisted_ends"), pl.Int64),
}


class CompiledDataset(NamedTuple):
    """For each split a table of questions, and their subgraphs end to end in two files of 32-bit integers."""

    warnings: list[str]
    entities: IdRegistry
    relations: IdRegistry
    splits: dict[str, tuple[pl.DataFrame, Ints, Ints]]


class _Manifest(Schema):
    sources: list[Any]
    warnings: list[str]
    sizes: dict[str, int]
    checksums: dict[str, int] | None = None
    """The first release kept none."""


def compiled_dataset(folder: Path) -> CompiledDataset:
    sources = source_files(folder)
    stamps = _stamps(sources.values())
    key = hashlib.blake2b(bytes(folder.resolve()), digest_size=16).hexdigest()
    build, load = partial(_compile, sources, stamps), partial(_open, sources, stamps)
    return cached_folder("kgqa-datasets", f"{key}.v{_FORMAT.version}", build, load)


def _compile(sources: Mapping[str, Path], stamps: list[Any], home: Path) -> None:
    """The manifest is written last, so a run that is cut short leaves nothing that would be opened."""
    warnings = _write_arrays(sources, home)
    sizes = {path.name: path.stat().st_size for path in home.iterdir()}
    checksums = {name: _checksum(home / name) for name in sizes}
    manifest = _Manifest(sources=stamps, warnings=warnings, sizes=sizes, checksums=checksums)
    _FORMAT.write(home / _MANIFEST, manifest.model_dump())


def _open(sources: Mapping[str, Path], stamps: list[Any], home: Path) -> CompiledDataset | None:
    """All is opened at once, since a later rebuild replaces the files."""
    if not (path := home / _MANIFEST).is_file():
        return None
    manifest = validate(_Manifest, _FORMAT.read(path), path)
    if manifest.sources != stamps:
        return None
    _check_files(manifest, home)
    entities, relations = (IdRegistry.load(home / f"{role}.parquet") for role in ("entities", "relations"))
    splits = {str(split): _open_split(home, split) for split in SPLITS if split in sources}
    return CompiledDataset(manifest.warnings, entities, relations, splits)


def _check_files(manifest: _Manifest, home: Path) -> None:
    finished = (home / _MANIFEST).stat().st_mtime_ns
    for name, size in manifest.sizes.items():
        if not (path := home / name).is_file():
            raise InputError("is missing", path)
        status = path.stat()
        is_untouched = status.st_size == size and status.st_mtime_ns <= finished
        if not is_untouched or (manifest.checksums and manifest.checksums.get(name) != _checksum(path)):
            raise InputError("is not as it was written", path)


def _checksum(path: Path) -> int:
    with path.open("rb") as stream:
        return zlib.crc32(stream.read(_CHECKED_BYTES))


def _open_split(home: Path, split: str) -> tuple[pl.DataFrame, Ints, Ints]:
    nodes, triples = (_map(home / f"{split}.{part}.i32") for part in ("nodes", "triples"))
    questions = pl.read_parquet((home / f"{split}.parquet").read_bytes())
    return questions, nodes, triples.reshape(-1, 3)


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
