"""Node features that come from a query's scores alone, and the names of a graph's features."""

import numpy as np

from evidence_gnn.data.arrays import Bools, Floats

RELATIVE_FEATURES = (
    "reranker_score_norm",
    "rank_percentile",
    "gap_to_prev",
    "gap_to_next",
    "score_zscore",
    "score_minmax",
    "above_mean",
    "below_median",
)


def relative_features(scores: Floats, mask: Bools) -> Floats:
    """`[Q, K, RELATIVE_FEATURES]` for `[Q, K]` scores that fall along each row, with the padding last."""
    count = np.maximum(mask.sum(axis=1, keepdims=True), 1)
    scores = np.where(mask, scores, 0).astype(np.float64)
    lowest = np.take_along_axis(scores, count - 1, axis=1)
    above_lowest = (scores - lowest) * mask
    spread = above_lowest[:, :1]
    minmax = np.divide(above_lowest, spread, out=np.full(scores.shape, 0.5), where=spread > 0)
    gaps = -np.diff(above_lowest, axis=1)
    centred = (above_lowest - above_lowest.sum(axis=1, keepdims=True) / count) * mask
    deviation = np.sqrt((centred**2).sum(axis=1, keepdims=True) / count)
    median = np.take_along_axis(scores, np.hstack([(count - 1) // 2, count // 2]), axis=1).mean(axis=1)
    columns = [
        minmax,
        np.arange(mask.shape[1]) / np.maximum(count - 1, 1),
        np.pad(gaps, ((0, 0), (1, 0))),
        np.pad(gaps, ((0, 0), (0, 1))),
        centred / (deviation + 1e-8),
        minmax,
        centred > 1e-12 * spread,  # Rounding must not lift a score that equals the mean above it.
        scores < median[:, None],
    ]
    return (np.stack(columns, axis=2) * mask[:, :, None]).astype(np.float32)


class NodeFeatureExtractor:
    """Names the columns of `x` in the similarity graph.

    Args:
        embedding_dim: The width of the embeddings among the features; may be 0.
        relative: Whether the eight score features follow them.
    """

    def __init__(self, embedding_dim: int, *, relative: bool = True) -> None:
        self.embedding_dim = embedding_dim
        self.relative = relative

    def get_feature_names(self) -> list[str]:
        """List the features.

        Returns:
            A name for each column of `x`, in order.
        """
        embedding = [f"embedding_{column}" for column in range(self.embedding_dim)]
        return embedding + list(RELATIVE_FEATURES if self.relative else ())
