"""Six numbers that sum up a similarity graph, for baselines that use no network."""

import numpy as np

from evidence_gnn.data.arrays import Floats
from evidence_gnn.nn.graphs import Graphs

STATISTICS = (
    "edge_density",
    "avg_degree",
    "max_degree",
    "clustering_proxy",
    "score_degree_corr",
    "avg_neighbor_sim",
)

_TOP_NODES = 5


def graph_statistics(graphs: Graphs) -> Floats:
    """`[Q, STATISTICS]`. Degrees are out-degrees, and a statistic that is undefined is 0."""
    mask, nodes = graphs.mask, graphs.mask.sum(axis=1)
    degrees = graphs.adjacency.any(axis=1).sum(axis=2)
    density = _ratio(degrees.sum(axis=1), nodes * (nodes - 1.0))

    def centred(values: Floats) -> Floats:
        shifted = (values - values[:, :1]) * mask  # Makes a constant side exactly zero.
        return np.asarray((shifted - _ratio(shifted.sum(axis=1), nodes)[:, None]) * mask)

    scores, spread = centred(graphs.logit.astype(float)), centred(degrees.astype(float))
    correlation = _ratio(
        (scores * spread).sum(axis=1), np.sqrt((scores**2).sum(axis=1) * (spread**2).sum(axis=1))
    )

    top = mask[:, :_TOP_NODES]
    couples = np.triu(top[:, :, None] & top[:, None, :], 1)
    cosine = 0 if graphs.edge_features is None else graphs.edge_features[:, :_TOP_NODES, :_TOP_NODES, 0]
    similarity = _ratio((cosine * couples).sum(axis=(1, 2)), couples.sum(axis=(1, 2)))
    columns = [
        density,
        _ratio(degrees.sum(axis=1), nodes),
        degrees.max(axis=1),
        density,
        correlation,
        similarity,
    ]
    return np.stack(columns, axis=1)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0))
