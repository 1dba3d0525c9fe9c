"""Six numbers that sum up a similarity graph, for baselines that use no network."""

import numpy as np

from evidence_gnn.data.arrays import Floats, ratio
from evidence_gnn.nn.graphs import Graphs

_TOP_NODES = 5


def graph_statistics(graphs: Graphs) -> Floats:
    """`[Q, 6]`, with 0 for a statistic that is undefined.

    The columns are the edge density, the mean and the highest out-degree, the density again as a proxy for
    clustering, the correlation of score and degree, and the mean cosine among the best nodes.
    """
    mask, nodes = graphs.mask, graphs.mask.sum(axis=1)
    degrees = graphs.adjacency.any(axis=1).sum(axis=2)
    mean_degree = ratio(degrees.sum(axis=1), nodes, 0)
    density = ratio(degrees.sum(axis=1), nodes * (nodes - 1.0), 0)

    def centred(values: Floats) -> Floats:
        shifted = (values - values[:, :1]) * mask  # Makes a constant side exactly zero.
        return np.asarray((shifted - ratio(shifted.sum(axis=1), nodes, 0)[:, None]) * mask)

    scores, spread = centred(graphs.logit.astype(float)), centred(degrees.astype(float))
    norms = np.sqrt((scores**2).sum(axis=1) * (spread**2).sum(axis=1))
    correlation = ratio((scores * spread).sum(axis=1), norms, 0)

    top = mask[:, :_TOP_NODES]
    couples = np.triu(top[:, :, None] & top[:, None, :], 1)
    cosine = 0 if graphs.edge_features is None else graphs.edge_features[:, :_TOP_NODES, :_TOP_NODES, 0]
    similarity = ratio((cosine * couples).sum(axis=(1, 2)), couples.sum(axis=(1, 2)), 0)
    return np.stack([density, mean_degree, degrees.max(axis=1), density, correlation, similarity], axis=1)
