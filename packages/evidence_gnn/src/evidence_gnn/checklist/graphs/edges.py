"""Edges for all graphs at once, as boolean matrices `[Q, K, K]` by source and then target."""

from typing import NamedTuple

import numpy as np

from evidence_gnn.config import EdgeType, GraphConfig
from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints, slices
from evidence_gnn.nn.graphs import NodeEmbeddings

_GRAPHS_PER_STEP = 10
_FARTHEST_DISTANCE = 10
_SIMILARITY_EDGES = {"semantic_knn", "adjacency", "full"}


class Edges(NamedTuple):
    adjacency: Bools
    """`[Q, edge types, K, K]`"""
    features: Floats | None
    """`[Q, K, K, 2]`: the cosine and the distance in the text, for the similarity graph alone."""


def build_edges(sids: Ints, lead_ins: Ints, embeddings: NodeEmbeddings, config: GraphConfig) -> Edges:
    """`sids` and `lead_ins` are `[Q, K]`, with `PAD` for no node and for no lead-in."""
    mask = sids != PAD
    possible: Bools = mask[:, :, None] & mask[:, None, :] & ~np.eye(sids.shape[1], dtype=bool)
    source, target = sids[:, :, None].astype(np.int32), sids[:, None, :].astype(np.int32)
    features = None
    if _SIMILARITY_EDGES & set(config.edge_types):
        features = np.empty((*possible.shape, 2), np.float32)
        features[..., 0] = cosines(embeddings)
        features[..., 1] = np.minimum(np.abs(source - target), _FARTHEST_DISTANCE) / _FARTHEST_DISTANCE

    def edges(edge_type: EdgeType) -> Bools:
        """A typed edge is named for what its source is to its target."""
        match edge_type:
            case "semantic_knn" if features is not None:
                return _nearest(np.where(possible, features[..., 0], -np.inf), config)
            case "adjacency":
                return np.asarray(np.abs(source - target) <= 1)
            case "previous":
                return np.equal(source, target - 1)
            case "next":
                return np.equal(source, target + 1)
            case "lead_in":
                return np.equal(source, lead_ins[:, None, :])
            case "item":
                return np.equal(lead_ins[:, :, None], target)
            case "sibling":
                items = (lead_ins != PAD)[:, :, None]
                return np.asarray(items & (lead_ins[:, :, None] == lead_ins[:, None, :]))
        return possible

    adjacency = np.zeros((len(sids), len(config.edge_types), *possible.shape[1:]), bool)
    for index, edge_type in enumerate(config.edge_types):
        adjacency[:, index] = edges(edge_type) & possible
    return Edges(adjacency, features)


def cosines(embeddings: NodeEmbeddings) -> Floats:
    """`[Q, K, K]`, and 0 for a zero vector.

    The graphs of one post share most of their sentences, so a few graphs at a time share one Gram matrix.
    """
    table, rows = embeddings
    products = np.zeros((*rows.shape, rows.shape[1]), np.float32)
    by_post = np.argsort(rows[:, 0])
    for step in slices(len(rows), _GRAPHS_PER_STEP):
        sentences, nodes = np.unique(rows[by_post[step]], return_inverse=True)
        vectors = table[sentences].astype(np.float32, copy=False)
        products[by_post[step]] = (vectors @ vectors.T).take(
            nodes[:, :, None] * len(vectors) + nodes[:, None, :]
        )
    lengths = np.maximum(np.sqrt(products.diagonal(axis1=1, axis2=2)), 1e-12)
    products /= lengths[:, :, None] * lengths[:, None, :]
    return products.clip(-1, 1, out=products)


def _nearest(cosine: Floats, config: GraphConfig) -> Bools:
    """From each node to those of its `knn_k` nearest, ties by rank, that are similar enough."""
    edges = np.zeros(cosine.shape, bool)
    np.put_along_axis(edges, np.argsort(-cosine, axis=2, kind="stable")[:, :, : config.knn_k], True, axis=2)
    return edges & (cosine >= config.knn_threshold)
