"""GNN-RAG's rule for turning a distribution over entities into a predicted set."""

import numpy as np

from kgqa_gnn.data.arrays import Flags, Floats, Ints


def kept_candidates(p: Floats, barred: Flags, largest_subgraph: int, eps: float) -> Ints:
    """Positions in `p`, best first, up to and including the one that takes the sum above `eps`.

    Barred entities are dropped first, and so are those below (1 - eps) / `largest_subgraph`.
    """
    p = p.astype(np.float64)
    likely = np.flatnonzero(~barred & (p >= (1 - eps) / max(largest_subgraph, 1)))
    order = likely[np.argsort(-p[likely], kind="stable")]
    return order[: np.searchsorted(np.cumsum(p[order]), eps, side="right") + 1]
