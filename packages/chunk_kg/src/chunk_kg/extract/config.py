"""The settings of extraction."""

from pydantic import Field

from evigraph_common.encoders import ENTAILMENT_MODEL
from evigraph_common.schemas import Probability, Schema


class ExtractionConfig(Schema):
    name_model: str = "dslim/distilbert-NER"
    """A token classifier with the CoNLL labels, by hub name or folder."""
    entailment_model: str = ENTAILMENT_MODEL
    min_confidence: Probability = 0.5
    """The least probability of entailment at which a fact is kept."""
    skip_bad_replies: bool = False
    """Whether a chunk whose LLM reply is unusable keeps its local facts, in place of failing its document."""
    device: str | None = None
    seed: int = Field(0, ge=0)
    """Taken as by every command that runs a model. Extraction draws no random number."""
