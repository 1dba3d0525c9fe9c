"""Which sentences of a document support a criterion, if any. docs/evidence_gnn.md describes these names."""

from typing import TYPE_CHECKING

from evigraph_common.lazy import lazy_exports

if TYPE_CHECKING:
    from evidence_gnn.checklist.finding import find
    from evidence_gnn.checklist.model import EvidenceModel
    from evidence_gnn.checklist.predictions import Evidence, Prediction
    from evidence_gnn.checklist.review import write_predictions
    from evidence_gnn.checklist.training import train
    from evidence_gnn.config import Config, GraphConstructionConfig, Policy
    from evidence_gnn.data.dataset import Dataset
    from evidence_gnn.data.importers.importing import Imported, import_dataset, import_files
    from evidence_gnn.data.loading import load_dataset, read_criteria
    from evidence_gnn.evaluation.cross_validation import crossval
    from evidence_gnn.evaluation.scoring import evaluate
    from evidence_gnn.evaluation.summary import CrossValidation
    from evidence_gnn.general import GeneralModel, Judgement, Passage
    from evidence_gnn.similarity.builder import GraphBuilder
    from evidence_gnn.similarity.cache import CacheMetadata, build
    from evidence_gnn.similarity.fold_file import FoldGraphs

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
        "checklist.model": ["EvidenceModel"],
        "checklist.finding": ["find"],
        "general": ["GeneralModel", "Judgement", "Passage"],
        "similarity.cache": ["CacheMetadata", "build"],
        "similarity.builder": ["GraphBuilder"],
        "similarity.fold_file": ["FoldGraphs"],
        "data.importers.importing": ["Imported", "import_dataset", "import_files"],
        "checklist.predictions": ["Evidence", "Prediction"],
        "checklist.review": ["write_predictions"],
        "checklist.training": ["train"],
    },
)
