"""Which sentences of a document support a criterion, if any. docs/evidence_gnn.md describes these names."""

from typing import TYPE_CHECKING

from evigraph_common.lazy import lazy_exports

if TYPE_CHECKING:
    from evidence_gnn.config import Config, GraphConstructionConfig, Policy
    from evidence_gnn.data.dataset import Dataset
    from evidence_gnn.data.loading import load_dataset, read_criteria
    from evidence_gnn.evaluation.cross_validation import crossval
    from evidence_gnn.evaluation.scoring import evaluate
    from evidence_gnn.evaluation.summary import CrossValidation
    from evidence_gnn.evidence_model import EvidenceModel
    from evidence_gnn.finding import find
    from evidence_gnn.general import GeneralModel, Judgement, Passage
    from evidence_gnn.graph_cache import CacheMetadata, build
    from evidence_gnn.graphs.builder import GraphBuilder
    from evidence_gnn.graphs.fold_file import FoldGraphs
    from evidence_gnn.importing import Imported, import_dataset, import_files
    from evidence_gnn.predictions import Evidence, Prediction
    from evidence_gnn.review import write_predictions
    from evidence_gnn.training import train

__all__ = [
    "CacheMetadata",
    "Config",
    "CrossValidation",
    "Dataset",
    "Evidence",
    "EvidenceModel",
    "FoldGraphs",
    "GeneralModel",
    "GraphBuilder",
    "GraphConstructionConfig",
    "Imported",
    "Judgement",
    "Passage",
    "Policy",
    "Prediction",
    "build",
    "crossval",
    "evaluate",
    "find",
    "import_dataset",
    "import_files",
    "load_dataset",
    "read_criteria",
    "train",
    "write_predictions",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "config": ["Config", "GraphConstructionConfig", "Policy"],
        "data.dataset": ["Dataset"],
        "data.loading": ["load_dataset", "read_criteria"],
        "evaluation.cross_validation": ["crossval"],
        "evaluation.scoring": ["evaluate"],
        "evaluation.summary": ["CrossValidation"],
        "evidence_model": ["EvidenceModel"],
        "finding": ["find"],
        "general": ["GeneralModel", "Judgement", "Passage"],
        "graph_cache": ["CacheMetadata", "build"],
        "graphs.builder": ["GraphBuilder"],
        "graphs.fold_file": ["FoldGraphs"],
        "importing": ["Imported", "import_dataset", "import_files"],
        "predictions": ["Evidence", "Prediction"],
        "review": ["write_predictions"],
        "training": ["train"],
    },
)
