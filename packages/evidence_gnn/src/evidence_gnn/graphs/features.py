"""The released import path of the feature names and their check."""

from evidence_gnn.checklist.graphs.features import NodeFeatureExtractor
from evigraph_common.validators.leakage import assert_no_leakage

__all__ = ["NodeFeatureExtractor", "assert_no_leakage"]
