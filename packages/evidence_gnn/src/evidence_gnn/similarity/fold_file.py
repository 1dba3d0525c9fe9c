"""One fold's similarity graphs in a file: flat tensors, with each embedding once and in half precision."""

import io
import pickle
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import torch

from evidence_gnn.checklist.graphs.assembly import QueryGraphs
from evidence_gnn.data.arrays import Floats, Ints, starts_of
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.pyg import Data
from evidence_gnn.similarity.builder import to_data
from evidence_gnn.weights.storage import Arrays
from evigraph_common import limits
from evigraph_common.errors import DamagedError, InputError
from evigraph_common.files import StrPath, read_bytes
from evigraph_common.outputs import write_blocks
from evigraph_common.saved import Format

_FORMAT = Format("evidence-fold", 1)


def write_fold(path: Path, fold_id: int, dataset: Dataset, assembled: QueryGraphs) -> list[str]:
    """`dataset` must hold its embeddings. Returns the uids of those stored, in order."""
    graphs, pairs, _ = assembled
    mask, edges = graphs.mask, graphs.adjacency.any(axis=1)
    sentences, node_rows = np.unique(dataset.pair_sentence[pairs[mask]], return_inverse=True)
    all_uids = dataset.posts.sentence_uids()
    uids = [all_uids[row] for row in sentences]
    arrays: Arrays = {
        "embeddings": _half_precision(dataset.posts.embeddings, sentences),
        "node_starts": starts_of(mask.sum(axis=1)),
        "node_rows": node_rows.astype(np.int32),
        "node_features": graphs.features[mask],
        "reranker_scores": graphs.logit[mask].astype(np.float32),
        "edges": np.packbits(edges, axis=2),
        "edge_starts": starts_of(edges.sum(axis=(1, 2))),
        "edge_attr": np.zeros((0, 2)) if graphs.edge_features is None else graphs.edge_features[edges],
    }
    if dataset.reviewed.any():
        arrays |= {"y": dataset.has_evidence, "node_labels": dataset.gold[pairs[mask]]}
    post_ids, criterion_ids = map(list, zip(*dataset.keys(), strict=True))
    stored = _FORMAT.stamp | {
        "fold_id": fold_id,
        "embeddings_are_features": graphs.embeddings is not None,
        "uids": uids,
        "post_ids": post_ids,
        "criterion_ids": criterion_ids,
        "tensors": {name: torch.from_numpy(array) for name, array in arrays.items()},
    }
    content = io.BytesIO()  # Given a path, torch reports a full disk as a RuntimeError without the cause.
    torch.save(stored, content)
    write_blocks(path, [content.getvalue()])
    return uids


def _half_precision(embeddings: Floats | None, rows: Ints) -> Floats:
    if embeddings is None:
        raise ValueError("the data set holds no embeddings")
    half = torch.from_numpy(embeddings[rows]).half()
    if half.isinf().any():
        raise InputError("an embedding has a value too large for half precision; scale them to unit length")
    return half.numpy()


def _verify_archive(content: bytes, path: StrPath) -> None:
    """torch stores a CRC with each part of its ZIP archive, and does not check it."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            is_sound = archive.testzip() is None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        OverflowError,
        RuntimeError,
        ValueError,
    ) as error:
        raise DamagedError("it is no whole fold file", path) from error
    if not is_sound:
        raise DamagedError("its checksum does not match", path)


class FoldGraphs(Sequence[Data]):
    """The graphs of one fold, as a sequence. Each `Data` object is made when it is asked for.

    Args:
        path: A `fold_N.pt` that `build` wrote.

    Attributes:
        post_ids: Each graph's post.
        uids: The sentences that are nodes.
        embeddings: A row for each of `uids`, in half precision.

    Raises:
        InputError: The file is missing or damaged, or a newer release wrote it.
    """

    def __init__(self, path: StrPath) -> None:
        content = read_bytes(path, limits.STREAM_BYTES)
        _verify_archive(content, path)
        try:
            stored = torch.load(io.BytesIO(content), weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, ValueError, OSError) as error:
            raise InputError("is damaged, or is no fold file", path) from error
        _FORMAT.check(stored, path)
        self._stored: dict[str, Any] = stored
        self._arrays = {name: tensor.numpy() for name, tensor in stored["tensors"].items()}
        self.post_ids: list[str] = stored["post_ids"]
        self.uids: list[str] = stored["uids"]
        self.embeddings: Floats = self._arrays["embeddings"]

    def __len__(self) -> int:
        return len(self.post_ids)

    @overload
    def __getitem__(self, index: int) -> Data: ...
    @overload
    def __getitem__(self, index: slice) -> list[Data]: ...
    def __getitem__(self, index: int | slice) -> Data | list[Data]:
        queries = range(len(self))[index]
        return list(map(self._graph, queries)) if isinstance(queries, range) else self._graph(queries)

    def _graph(self, query: int) -> Data:
        arrays = self._arrays
        post_id, criterion_id = self.post_ids[query], self._stored["criterion_ids"][query]
        nodes = slice(*arrays["node_starts"][query : query + 2])
        edges = slice(*arrays["edge_starts"][query : query + 2])
        rows, x = arrays["node_rows"][nodes], arrays["node_features"][nodes]
        return to_data(
            np.hstack([self.embeddings[rows], x]) if self._stored["embeddings_are_features"] else x,
            np.unpackbits(arrays["edges"][query], axis=1).astype(bool),
            arrays["edge_attr"][edges],
            [self.uids[row] for row in rows],
            arrays["reranker_scores"][nodes],
            query_id=f"{post_id}_{criterion_id}",
            y=arrays["y"][query : query + 1] if "y" in arrays else None,
            node_labels=arrays["node_labels"][nodes] if "y" in arrays else None,
            post_id=post_id,
            criterion_id=criterion_id,
            fold_id=self._stored["fold_id"],
        )
