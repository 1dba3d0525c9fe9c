"""The similarity graph, built one query at a time in the plainest way. The fast builder must equal it."""

import numpy as np
import torch

from evidence_gnn.nn.pyg import Data


def plain_graph(vectors, scores, sids, top_k=20, knn_k=5, threshold=0.5):
    order = sorted(range(len(sids)), key=lambda i: (-scores[i], sids[i]))[:top_k]
    vectors, scores, sids = vectors[order], np.asarray(scores, float)[order], [sids[i] for i in order]
    n = len(order)

    low, high, mean, std, median = scores.min(), scores.max(), scores.mean(), scores.std(), np.median(scores)
    features = []
    for rank, score in enumerate(scores):
        minmax = (score - low) / (high - low) if high > low else 0.5
        to_previous = scores[rank - 1] - score if rank > 0 else 0
        to_next = score - scores[rank + 1] if rank < n - 1 else 0
        z = (score - mean) / (std + 1e-8)
        features.append(
            [minmax, rank / max(n - 1, 1), to_previous, to_next, z, minmax, score > mean, score < median]
        )

    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    cosine = units @ units.T
    edges = set()
    for i in range(n):
        nearest = [j for j in np.argsort(-cosine[i], kind="stable") if j != i][:knn_k]
        edges |= {(i, j) for j in nearest if cosine[i, j] >= threshold}
        edges |= {(i, j) for j in range(n) if j != i and abs(sids[i] - sids[j]) <= 1}
    edges = sorted(edges)
    attributes = [[cosine[i, j], min(abs(sids[i] - sids[j]) / 10, 1)] for i, j in edges]
    return Data(
        x=torch.tensor(np.hstack([vectors, np.array(features, np.float32)]), dtype=torch.float32),
        edge_index=torch.tensor(np.array(edges, np.int64).reshape(-1, 2).T),
        edge_attr=torch.tensor(np.array(attributes, np.float32).reshape(-1, 2)),
        order=order,
    )


def plain_graphs(dataset):
    """A graph for each query of a data set in which every sentence is a candidate."""
    posts = dataset.posts
    for query, post in enumerate(dataset.post):
        scores = dataset.given_scores[dataset.pair_starts[query] : dataset.pair_starts[query + 1]]
        yield plain_graph(
            posts.embeddings[posts.starts[post] : posts.starts[post + 1]], scores, range(len(scores))
        )
