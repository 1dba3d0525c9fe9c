"""The settings of `search` and `ask`, and what they accept as a question."""

from pathlib import Path

from pydantic import Field

from evigraph_common import limits
from evigraph_common.encoders import RERANKER_MODEL
from evigraph_common.errors import InputError
from evigraph_common.schemas import Probability, Schema


class AskConfig(Schema):
    """The models and thresholds of `search` and `ask`. Every field has a default."""

    seed: int = Field(0, ge=0, lt=2**32)
    """With your own ontology, the first question trains the reasoner on its types. This seeds that."""
    device: str | None = None
    """Such as `cpu`, `cuda` or `mps`. The default is the best present."""
    passages: int = Field(12, ge=1, le=limits.SEARCH_HITS)
    """How many passages the cross-encoder reads for each question."""
    reranker: str = RERANKER_MODEL
    """The cross-encoder that reads the passages. `p_evidence` is calibrated on the default."""
    threshold: Probability | None = None
    """The least `p_evidence` at which text counts as evidence. The default is the model's own, 0.5."""
    evidence_model: Path | None = None
    """A folder that `tools/train_evidence_model.py` wrote, to rank the sentences that may be quoted."""


def check_question(question: str) -> str:
    """The question on one line."""
    if len(question) > limits.QUESTION_CHARACTERS:
        raise InputError(
            f"the question is longer than the limit of {limits.QUESTION_CHARACTERS:,} characters"
        )
    if not any(character.isalnum() for character in question):
        raise InputError("the question is empty")
    # A terminal in another encoding leaves surrogates, which no tokenizer takes.
    return " ".join(question.encode(errors="replace").decode().split())
