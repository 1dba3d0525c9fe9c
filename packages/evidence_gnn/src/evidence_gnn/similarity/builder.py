"""The similarity graph of one query at a time, as a PyG `Data` object."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike

from evidence_gnn.checklist.graphs.edges import build_edges
from evidence_gnn.checklist.graphs.features import NodeFeatureExtractor, relative_features
from evidence_gnn.config import GraphConstructionConfig
from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints
from evidence_gnn.data.candidates import Embeddings, read_embeddings
from evidence_gnn.nn.graphs import NodeEmbeddings
from evidence_gnn.nn.pyg import Data
from evigraph_common.errors import InputError, preview


def to_data(
    x: Floats, edges: Bools, edge_attr: Floats, uids: list[str], scores: Floats, **fields: object
) -> Data:
    """`edges` is `[n, n]`, and `edge_attr` has a row for each in row order. A field of None is left out."""
    graph = Data(
        x=torch.tensor(x, dtype=torch.float32),
        edge_index=torch.tensor(np.stack(np.nonzero(edges))),
        edge_attr=torch.tensor(edge_attr, dtype=torch.float32),
        candidate_uids=uids,
        reranker_scores=torch.tensor(scores, dtype=torch.float32),
        n_candidates=len(uids),
    )
    for name, value in fields.items():
        graph[name] = torch.tensor(value, dtype=torch.float32) if isinstance(value, np.ndarray) else value
    return graph


class GraphBuilder:
    """Builds one query's similarity graph. For many queries, `evidence_gnn.build` is much faster.

    Args:
        config: The graph, and where the embeddings are; by default, `GraphConstructionConfig()`.
    """

    def __init__(self, config: GraphConstructionConfig | None = None) -> None:
        self.config = config or GraphConstructionConfig()
        self._embeddings: Embeddings | None = None

    def load_embeddings(self) -> Embeddings:
        """Read the embeddings, on the first call only.

        Returns:
            The matrix `vectors`, and its `rows` by sentence uid.

        Raises:
            InputError: There is no `embedding_path`, or its files are malformed.
        """
        if self._embeddings is None:
            if self.config.embedding_path is None:
                raise InputError("the configuration has no embedding_path")
            self._embeddings = read_embeddings(self.config.embedding_path)
        return self._embeddings

    @property
    def node_extractor(self) -> NodeFeatureExtractor:
        """Names the columns of `x`. It needs the embeddings, for their width."""
        width = self.load_embeddings().vectors.shape[1] if "embedding" in self.config.features else 0
        return NodeFeatureExtractor(width, relative="relative" in self.config.features)

    def build_graph(
        self,
        candidate_uids: Sequence[str],
        reranker_scores: ArrayLike,
        sentence_ids: Sequence[int],
        query_id: str,
        has_evidence: bool | None = None,
        node_labels: ArrayLike | None = None,
        *,
        post_id: str | None = None,
        criterion_id: str | None = None,
        fold_id: int | None = None,
    ) -> Data:
        """Build the graph of a query's best candidates. Labels are attached to it and never read.

        Args:
            candidate_uids: Each candidate's uid in `uid_to_idx.json`.
            reranker_scores: Each candidate's score.
            sentence_ids: Each candidate's place in its post, from 0.
            query_id: Names the graph, and the query in messages.
            has_evidence: The query's label, attached as `y`.
            node_labels: Each candidate's label.
            post_id: Attached if given.
            criterion_id: Attached if given.
            fold_id: Attached if given.

        Returns:
            A graph with `x`, `edge_index` and `edge_attr`, whose nodes are in the order of falling score.

        Raises:
            InputError: The lists differ in length, a score is not finite, a sentence id is negative, or a
                uid is unknown.
        """
        scores, sids = np.asarray(reranker_scores, np.float64), np.asarray(sentence_ids, np.int64)
        labels = None if node_labels is None else np.asarray(node_labels, np.float32)
        shapes = {values.shape for values in (scores, sids, labels) if values is not None}
        if shapes != {(len(candidate_uids),)}:
            raise InputError(f"query {query_id!r}: the candidates' lists differ in length")
        if not np.isfinite(scores).all():
            raise InputError(f"query {query_id!r}: a reranker score is not finite")
        if (sids < 0).any():
            raise InputError(f"query {query_id!r}: a sentence id is negative")
        order = np.lexsort((sids, -scores))[: self.config.top_k]
        vectors = self._vectors(candidate_uids, query_id)[order]
        x, edges, edge_attr = self._connect(vectors, scores[order], sids[order])
        return to_data(
            x,
            edges,
            edge_attr,
            [candidate_uids[index] for index in order],
            scores[order],
            query_id=query_id,
            y=None if has_evidence is None else np.array([has_evidence]),
            node_labels=None if labels is None else labels[order],
            post_id=post_id,
            criterion_id=criterion_id,
            fold_id=fold_id,
        )

    def _vectors(self, uids: Sequence[str], query_id: str) -> Floats:
        vectors, rows = self.load_embeddings()
        if unknown := [uid for uid in uids if uid not in rows]:
            raise InputError(f"query {query_id!r}: unknown sentence uid {preview(unknown)}")
        return vectors[[rows[uid] for uid in uids]]

    def _connect(self, vectors: Floats, scores: Floats, sids: Ints) -> tuple[Floats, Bools, Floats]:
        """Runs the code for many graphs on a batch of one."""
        if not len(sids):
            width = len(self.node_extractor.get_feature_names())
            return np.zeros((0, width)), np.zeros((0, 0), bool), np.zeros((0, 2))
        parts = {
            "embedding": vectors,
            "relative": relative_features(scores[None], np.ones((1, len(sids)), bool))[0],
        }
        embeddings = NodeEmbeddings(vectors, np.arange(len(sids))[None])
        adjacency, features = build_edges(sids[None], np.full((1, len(sids)), PAD), embeddings, self.config)
        edges = adjacency[0].any(axis=0)
        x = np.hstack([part for name, part in parts.items() if name in self.config.features])
        return x, edges, np.zeros((0, 2)) if features is None else features[0][edges]
