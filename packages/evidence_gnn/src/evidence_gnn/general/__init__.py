"""The evidence model for any criterion, which ships trained. It serves `find` and `chunk-kg ask`."""

from evidence_gnn.general.model import GeneralModel
from evidence_gnn.general.records import Judgement, Passage, Sentence

__all__ = ["GeneralModel", "Judgement", "Passage", "Sentence"]
