"""Multi-hop answers over a knowledge graph."""

from typing import TYPE_CHECKING

from evigraph_common.lazy import lazy_exports

if TYPE_CHECKING:
    from kgqa_gnn.answer.files import ask_file, predict_file
    from kgqa_gnn.answer.prompts import write_prompts
    from kgqa_gnn.answer.reasoner import Reasoner
    from kgqa_gnn.data.dataset import Dataset
    from kgqa_gnn.data.inspection import inspect_dataset
    from kgqa_gnn.data.kb import KnowledgeBase
    from kgqa_gnn.data.kb_files import read_kb
    from kgqa_gnn.data.padded import PaddedBatch
    from kgqa_gnn.data.question_files import read_questions
    from kgqa_gnn.data.records import Answer, Prediction, Question, Reading
    from kgqa_gnn.data.settings import Settings
    from kgqa_gnn.evaluate.info import score_info
    from kgqa_gnn.evaluate.replies import score_replies
    from kgqa_gnn.evaluate.splits import evaluate_model
    from kgqa_gnn.paths.following import follow_readings
    from kgqa_gnn.paths.reader import PathReader
    from kgqa_gnn.rearev.checkpoint import import_checkpoint
    from kgqa_gnn.train.prepare import prepare_dataset
    from kgqa_gnn.train.run import train_model

__all__ = [
    "Answer",
    "Dataset",
    "KnowledgeBase",
    "PaddedBatch",
    "PathReader",
    "Prediction",
    "Question",
    "Reading",
    "Reasoner",
    "Settings",
    "ask_file",
    "evaluate_model",
    "follow_readings",
    "import_checkpoint",
    "inspect_dataset",
    "predict_file",
    "prepare_dataset",
    "read_kb",
    "read_questions",
    "score_info",
    "score_replies",
    "train_model",
    "write_prompts",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "answer.files": ["ask_file", "predict_file"],
        "answer.prompts": ["write_prompts"],
        "answer.reasoner": ["Reasoner"],
        "data.settings": ["Settings"],
        "data.dataset": ["Dataset"],
        "data.inspection": ["inspect_dataset"],
        "data.kb": ["KnowledgeBase"],
        "data.kb_files": ["read_kb"],
        "data.padded": ["PaddedBatch"],
        "data.question_files": ["read_questions"],
        "evaluate.info": ["score_info"],
        "evaluate.replies": ["score_replies"],
        "evaluate.splits": ["evaluate_model"],
        "rearev.checkpoint": ["import_checkpoint"],
        "train.prepare": ["prepare_dataset"],
        "paths.following": ["follow_readings"],
        "paths.reader": ["PathReader"],
        "data.records": ["Answer", "Prediction", "Question", "Reading"],
        "train.run": ["train_model"],
    },
)
