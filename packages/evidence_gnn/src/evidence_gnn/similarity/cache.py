"""A folder of similarity graphs by fold, with the tables that cross-validation needs beside them.

Graphs on the learned first stage cannot be cached: it must be fitted anew inside each fold.
"""

import datetime as dt
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evidence_gnn.checklist.graphs.features import NodeFeatureExtractor
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import PAD, Ints, take
from evidence_gnn.data.candidates import EMBEDDINGS_FILE, UIDS_FILE
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.folds import assign_folds
from evidence_gnn.data.loading import dataset_tables, load_dataset
from evidence_gnn.similarity.fold_file import FoldGraphs, write_fold
from evidence_gnn.similarity.graphs import similarity_graphs, with_candidates
from evigraph_common.checksums import verify_checksums, write_checksums
from evigraph_common.errors import DamagedError, InputError
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder, check_output_folder, write_json
from evigraph_common.progress import track
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate
from evigraph_common.tables import write_table
from evigraph_common.validators.leakage import assert_disjoint, assert_no_leakage

logger = logging.getLogger(__name__)

METADATA_FILE = "metadata.json"

_FORMAT = Format("evidence-cache", 1)
_TABLES_FOLDER = "dataset"


class CacheMetadata(Schema):
    """What a cache holds, as its `metadata.json` says.

    Attributes:
        timestamp: When it was built, in local time.
        n_folds: How many fold files there are.
        seed: The seed of the folds.
        total_queries: The graphs of all folds.
        total_candidates: Their nodes.
        has_evidence_rate: The share of queries with evidence.
        top_k_candidates: The most nodes of a graph.
        knn_k: The most kNN edges from a node.
        knn_threshold: The least cosine of such an edge.
        embedding_dim: The width of the embeddings.
        fold_stats: Counts by fold.
        config: The settings of the graph and the first stage.
        source_cache: The data set's folder.
        source_embeddings: `dense.npy`, or the encoder's name.
        own_candidates: Whether the scores are the user's.
        own_embeddings: Whether the embeddings are the user's.
        feature_names: The columns of `x`.
        counts: As `Dataset.counts` gives them.
    """

    timestamp: str
    n_folds: int
    seed: int
    total_queries: int
    total_candidates: int
    has_evidence_rate: float
    top_k_candidates: int
    knn_k: int
    knn_threshold: float
    embedding_dim: int
    fold_stats: dict[str, dict[str, int]]
    config: dict[str, Any]
    source_cache: str | None
    source_embeddings: str
    own_candidates: bool
    own_embeddings: bool
    feature_names: list[str]
    counts: dict[str, int]


class Cache(NamedTuple):
    dataset: Dataset
    """As the user gave it."""
    candidates: Dataset
    """The same with the cached scores and embeddings."""
    folds: Ints
    counts: dict[str, int]


def build(dataset: Dataset | StrPath, out: StrPath, config: Config | None = None) -> CacheMetadata:
    """Write the similarity graphs of a data set, fold by fold.

    Args:
        dataset: A data set or its folder. Its reviewed queries are used or, without any labels, all.
        out: The folder to write the cache in.
        config: The settings; by default, `Config()`.

    Returns:
        What the cache holds.

    Raises:
        InputError: The data set cannot be read or has fewer posts than folds, or `out` holds something
            else.
        ServiceError: A pretrained model is not cached and cannot be downloaded.
    """
    check_output_folder(out, METADATA_FILE)
    config = config or Config()
    given = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    chosen = given.select(given.reviewed) if given.reviewed.any() else given
    folds = assign_folds(chosen.groups, config.folds, config.seed)
    candidates = with_candidates(chosen, config)
    with atomic_folder(out, METADATA_FILE, stale=["fold_*.pt"]) as folder:
        uids, fold_stats = [], {}
        for fold in track(range(config.folds), "Building graphs"):
            part = candidates.select(folds == fold)
            assembled = similarity_graphs(part, config)
            uids += write_fold(folder / f"fold_{fold}.pt", fold, part, assembled)
            fold_stats[str(fold)] = {
                "n_queries": len(part),
                "n_has_evidence": int(part.has_evidence.sum()),
                "n_candidates": int(assembled.graphs.mask.sum()),
            }
        write_json(folder / UIDS_FILE, {uid: index for index, uid in enumerate(uids)})
        for stem, table in dataset_tables(candidates).items():
            write_table(folder / _TABLES_FOLDER / f"{stem}.parquet", table)
        write_checksums(folder / _TABLES_FOLDER)
        metadata = _describe(given, candidates, config, fold_stats)
        _FORMAT.write(folder / METADATA_FILE, metadata.model_dump())
    return metadata


def _describe(
    given: Dataset, built: Dataset, config: Config, fold_stats: dict[str, dict[str, int]]
) -> CacheMetadata:
    graph, own_embeddings = config.source_graph(), given.posts.embeddings is not None
    width = 0 if built.posts.embeddings is None else built.posts.embeddings.shape[1]
    names = NodeFeatureExtractor(
        width * ("embedding" in graph.features), relative="relative" in graph.features
    )
    return CacheMetadata(
        timestamp=dt.datetime.now().strftime("%Y%m%d_%H%M%S"),
        n_folds=config.folds,
        seed=config.seed,
        total_queries=len(built),
        total_candidates=sum(stats["n_candidates"] for stats in fold_stats.values()),
        has_evidence_rate=built.has_evidence.mean(),
        top_k_candidates=graph.top_k,
        knn_k=graph.knn_k,
        knn_threshold=graph.knn_threshold,
        embedding_dim=width,
        fold_stats=fold_stats,
        config=graph.model_dump(exclude={"embedding_path"})
        | {"first_stage": config.first_stage.model_dump()},
        source_cache=given.source and str(given.source),
        source_embeddings=EMBEDDINGS_FILE if own_embeddings else config.first_stage.encoder,
        own_candidates=given.given_scores is not None,
        own_embeddings=own_embeddings,
        feature_names=names.get_feature_names(),
        counts=given.counts(),
    )


def is_cache(folder: StrPath) -> bool:
    return Path(folder, METADATA_FILE).is_file() and Path(folder, _TABLES_FOLDER).is_dir()


def read_cache(folder: StrPath, device: str | None = None) -> Cache:
    """A damaged cache is built again with its own settings, if its data set is still as it was."""
    path = Path(folder, METADATA_FILE)
    metadata = validate(CacheMetadata, _FORMAT.read(path), path)
    assert_no_leakage(metadata.feature_names)
    try:
        return _read_parts(folder, metadata)
    except DamagedError as error:
        if (source := _unchanged_source(metadata, path.stat().st_mtime_ns)) is None:
            raise
        logger.warning("%s is damaged; building the cache again from %s", error.path, source.source)
    graph = dict(metadata.config)
    settings = {"first_stage": graph.pop("first_stage"), "graph": graph, "preset": "source"}
    settings |= {"seed": metadata.seed, "folds": metadata.n_folds, "device": device}
    return _read_parts(folder, build(source, folder, validate(Config, settings, path)))


def _unchanged_source(metadata: CacheMetadata, built_ns: int) -> Dataset | None:
    if metadata.source_cache is None:
        return None
    try:
        if any(file.stat().st_mtime_ns > built_ns for file in Path(metadata.source_cache).glob("*.*")):
            return None
        dataset = load_dataset(metadata.source_cache)
    except (InputError, OSError):
        return None
    return dataset if dataset.counts() == metadata.counts else None


def _read_parts(folder: StrPath, metadata: CacheMetadata) -> Cache:
    files = [FoldGraphs(Path(folder, f"fold_{fold}.pt")) for fold in range(metadata.n_folds)]
    assert_disjoint({f"fold_{fold}.pt": file.post_ids for fold, file in enumerate(files)}, "post")
    verify_checksums(Path(folder, _TABLES_FOLDER))
    tables = load_dataset(Path(folder, _TABLES_FOLDER))
    fold_of = {post_id: fold for fold, file in enumerate(files) for post_id in file.post_ids}
    if set(fold_of) != set(tables.posts.ids):
        raise InputError("its fold files and its tables hold different posts; build it again", folder)

    row_of = {uid: row for row, uid in enumerate(uid for file in files for uid in file.uids)}
    rows = np.array([row_of.get(uid, PAD) for uid in tables.posts.sentence_uids()], int)
    embeddings = take(np.concatenate([file.embeddings for file in files]), rows).astype(np.float32)
    candidates = replace(tables, posts=replace(tables.posts, embeddings=embeddings))
    dataset = candidates if metadata.own_embeddings else tables
    if not metadata.own_candidates:
        dataset = replace(dataset, given_scores=None)
    folds = np.array([fold_of[post_id] for post_id in tables.posts.ids])[tables.post]
    return Cache(dataset, candidates, folds, metadata.counts)
