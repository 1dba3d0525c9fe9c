"""The user's own first stage: a `candidates` table, with `dense.npy` and `uid_to_idx.json`."""

import logging
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from pydantic import NonNegativeInt, RootModel

from evidence_gnn.data.arrays import PAD, Floats, Ints, starts_of
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.data.labels import check_sids, find_queries
from evidence_gnn.data.table import Table
from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import is_gzipped, read_bytes, read_json
from evigraph_common.schemas import validate
from evigraph_common.tables import LINE
from evigraph_common.validators.leakage import LeakageError, forbidden_features

logger = logging.getLogger(__name__)

EMBEDDINGS_FILE = "dense.npy"
UIDS_FILE = "uid_to_idx.json"

_REQUIRED = ("post_id", "criterion_id", "sid", "reranker_score")
_OPTIONAL = ("sent_uid", "sentence", "is_gold")


class Embeddings(NamedTuple):
    vectors: Floats
    rows: dict[str, int]
    """By sentence uid."""


def _plain_or_gzipped(path: Path) -> Path:
    packed = path.with_name(f"{path.name}.gz")
    return packed if packed.exists() and not path.exists() else path


def read_embeddings(path: Path) -> Embeddings:
    """`path` is the array; the uids lie beside it."""
    try:
        if is_gzipped(path):
            vectors = np.load(BytesIO(read_bytes(path, limits.STREAM_BYTES)))
        else:
            vectors = np.load(path, mmap_mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"cannot be read as a NumPy array ({error})", path) from error
    if (
        not isinstance(vectors, np.ndarray)
        or vectors.ndim != 2
        or vectors.dtype.kind not in "fi"
        or not vectors.size
    ):
        raise InputError("must hold one matrix of numbers, with a row for each sentence", path)
    if len(faulty := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise InputError(f"row {preview(faulty.tolist())} holds a value that is not finite", path)
    uids_path = _plain_or_gzipped(path.with_name(UIDS_FILE))
    rows = validate(RootModel[dict[str, NonNegativeInt]], read_json(uids_path), uids_path).root
    if outside := [uid for uid, row in rows.items() if row >= len(vectors)]:
        raise InputError(
            f"uid {preview(outside)} points past the {len(vectors):,} rows of {path.name}", uids_path
        )
    return Embeddings(vectors, rows)


def read_candidates(path: Path) -> Table:
    table = Table.read(path, _REQUIRED, _OPTIONAL)
    if not len(table):
        raise InputError("has no rows", path)
    others = [name for name in table.frame.columns if name not in (*_REQUIRED, *_OPTIONAL, LINE)]
    if leaking := forbidden_features(others):
        raise LeakageError(f"the column {preview(leaking)} comes from the labels and would leak them", path)
    if others:
        logger.warning("%s: the column %s is not used", path, preview(others))
    table.with_column("sid", pl.Series(table.indices("sid"))).refuse_repeats("post_id", "criterion_id", "sid")
    return table


def posts_of_candidates(table: Table) -> Posts:
    """For a data set without a posts table. A sentence that no row names is empty."""
    table.refuse(table["sentence"].is_null(), "has no sentence, and there is no posts table to take it from")
    ids = table["post_id"].unique(maintain_order=True).to_list()
    post, sids = table.places("post_id", ids), table.indices("sid")
    lengths = np.zeros(len(ids), np.int64)
    np.maximum.at(lengths, post, sids + 1)
    if lengths.sum() > limits.EVIDENCE_PAIRS:
        raise InputError(
            f"its sids imply more than the limit of {limits.EVIDENCE_PAIRS:,} sentences", table.path
        )
    starts = starts_of(lengths)
    sentences = _by_sentence(table, "sentence", starts[post] + sids, [""] * starts[-1])
    return Posts(ids, starts, sentences, np.full(len(sentences), PAD), np.full(len(sentences), PAD))


def _by_sentence(table: Table, name: str, rows: Ints, defaults: list[str]) -> list[str]:
    """`defaults`, overwritten at `rows` with the column `name`, which must agree with itself."""
    filled = table[name].is_not_null()
    values = pl.Series(defaults, dtype=pl.String).scatter(rows[filled.to_numpy()], table[name].filter(filled))
    cause = f"sentence {{}} of post {{}} has another {name} in a later row"
    table.refuse(values.gather(rows) != table[name], cause, "sid", "post_id")
    return values.to_list()


def apply_candidates(dataset: Dataset, table: Table, *, labels: bool) -> Dataset:
    queries = find_queries(dataset, table)
    pairs = dataset.pair_starts[queries] + check_sids(dataset, table, queries)
    scores = np.full(len(dataset.gold), -np.inf)
    scores[pairs] = table.numbers("reranker_score")
    gold, reviewed = dataset.gold.copy(), dataset.reviewed.copy()
    if labels:
        is_gold = table.flags("is_gold")
        gold[pairs[is_gold == 1]] = True
        reviewed[queries[is_gold != PAD]] = True

    rows = dataset.pair_sentence[pairs]
    uids = _by_sentence(table, "sent_uid", rows, dataset.posts.sentence_uids())
    posts = replace(dataset.posts, uids=uids, embeddings=_embeddings_of(uids, rows, table))
    return replace(dataset, posts=posts, given_scores=scores, gold=gold, reviewed=reviewed)


def _embeddings_of(uids: list[str], rows: Ints, table: Table) -> Floats | None:
    """Every candidate needs one; another sentence without one gets zeros."""
    path = _plain_or_gzipped(table.path.with_name(EMBEDDINGS_FILE))
    if not path.exists():
        return None
    vectors, row_of = read_embeddings(path)
    places = np.array([row_of.get(uid, PAD) for uid in uids])
    named = table.with_column("sent_uid", pl.Series(uids).gather(rows))
    named.refuse(places[rows] == PAD, f"the sentence uid {{}} is not in {UIDS_FILE}", "sent_uid")
    embeddings = vectors[places].astype(np.float32, copy=False)
    embeddings[places == PAD] = 0
    return np.asarray(embeddings)
