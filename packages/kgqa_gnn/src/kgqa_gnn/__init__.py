"""Multi-hop answers over a knowledge graph."""

from typing import TYPE_CHECKING

from evigraph_common.lazy import lazy_exports

if TYPE_CHECKING:
    from kgqa_gnn.answer.reasoner import Reasoner
    from kgqa_gnn.config import Settings
    from kgqa_gnn.data.kb import KnowledgeBase
    from kgqa_gnn.records import Answer, Prediction, Question

__all__ = ["Answer", "KnowledgeBase", "Prediction", "Question", "Reasoner", "Settings"]

__getattr__ = lazy_exports(
    __name__,
    {
        "answer.reasoner": ["Reasoner"],
        "config": ["Settings"],
        "data.kb": ["KnowledgeBase"],
        "records": ["Answer", "Prediction", "Question"],
    },
)
