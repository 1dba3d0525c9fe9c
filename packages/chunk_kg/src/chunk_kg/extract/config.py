"""The settings of extraction."""

from pydantic import Field

from evigraph_common.encoders.hub import ENTAILMENT_MODEL, NAME_MODEL
from evigraph_common.schemas import Probability, Schema


class ExtractionConfig(Schema):
    """The models and thresholds of extraction. Every field has a default."""

    name_model: str = NAME_MODEL
    """A name tagger with the CoNLL labels, by hub name or folder. Another runs without our trained layer."""
    entailment_model: str = ENTAILMENT_MODEL
    """The model that verifies facts, by hub name or folder. Another runs without our trained adapter."""
    cause_model: str | None = None
    """A folder that `tools/train_causes.py` wrote, in place of the built-in model."""
    min_confidence: Probability = 0.5
    """The least confidence at which a fact or an implied cause is kept."""
    implied_causes: bool = False
    """Whether to keep causes that no connective states. Most are wrong, and each is marked `inferred`."""
    llm_calls_at_once: int = Field(4, ge=1, le=64)
    """How many requests may wait for the LLM at a time."""
    skip_bad_replies: bool = False
    """Whether a chunk whose LLM reply is unusable keeps its local facts, in place of failing its document."""
    device: str | None = None
    """Such as `cpu`, `cuda` or `mps`. The default is the best present."""
    seed: int = Field(0, ge=0)
    """Has no effect, since extraction draws no random number. Every command that runs a model takes one."""
