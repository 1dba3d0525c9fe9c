"""The settings of preparing and training."""

from typing import Literal, Self

from pydantic import Field

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.schemas import Schema

EPS = 0.95

NetworkName = Literal["rearev", "nsm", "graftnet"]
ModelKind = Literal["paths", NetworkName]
EngineName = Literal["torch", "dgl"]
RetrieverName = Literal["paths", "pagerank"]
SplitName = Literal["train", "dev", "test"]
SPLITS: tuple[SplitName, ...] = ("train", "dev", "test")


class Settings(Schema):
    """Every setting of `prepare` and `train`. One left at None takes the default that suits the model.

    Attributes:
        seed: One seed gives one result on the CPU.
        device: Such as `cpu`, `cuda` or `mps`. By default the best one present.
        encoder: The frozen transformer, by hub name or folder.
        hops: The most steps of a path, where the dataset's own number is not wanted or not known.
        retriever: What cuts each question's subgraph from the KB.
        subgraph_entities: The budget of entities for a subgraph.
        generated_questions: How many questions to write when none are given.
        model: The path model, or one of the graph networks ReaRev, NSM and GraftNet.
        epochs: The most epochs.
        patience: Stop after this many epochs without a better dev score.
        batch_size: Examples in a step of one process.
        learning_rate: Adam's rate in the first epoch.
        learning_rate_decay: Its factor from one epoch to the next.
        adam_epsilon: Adam's epsilon.
        gradient_clip: The largest norm of a step's gradient.
        dropout: The share of activations dropped in training.
        dim: The width of the network's states.
        engine: What passes a graph network's messages.
        num_iter: ReaRev's iterations.
        num_ins: ReaRev's instructions.
        num_gnn: A graph network's layers.
        fact_dropout: The share of a subgraph's triples that a graph network drops in training.
        mask_topics: Whether it gives topic entities no probability, so that they are never answers.
        question_encoder: What it reads texts with.
        entity_embeddings: Whether it uses the dataset's `entity_emb_100d.npy`.
        relation_embeddings: Whether it uses `relation_emb_100d.npy`.
    """

    seed: int = Field(0, ge=0, lt=2**32)
    device: str | None = None
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"

    hops: int | None = Field(None, ge=1, le=limits.KGQA_HOPS)
    retriever: RetrieverName = "paths"
    subgraph_entities: int | None = Field(None, ge=1)
    generated_questions: int | None = Field(None, ge=10)

    model: ModelKind | None = None
    epochs: int | None = Field(None, ge=1)
    patience: int | None = Field(None, ge=1)
    batch_size: int | None = Field(None, ge=1)
    learning_rate: float | None = Field(None, gt=0, allow_inf_nan=False)
    learning_rate_decay: float | None = Field(None, gt=0, le=1)
    adam_epsilon: float = Field(1e-8, gt=0)
    gradient_clip: float = Field(1.0, gt=0)
    dropout: float = Field(0.2, ge=0, le=0.95)
    dim: int | None = Field(None, ge=2, le=2048)

    engine: EngineName = "torch"
    num_iter: int | None = Field(None, ge=1, le=32)
    num_ins: int | None = Field(None, ge=1, le=32)
    num_gnn: int | None = Field(None, ge=1, le=32)
    fact_dropout: float = Field(0.0, ge=0, lt=1)
    mask_topics: bool | None = None
    question_encoder: Literal["transformer", "lstm"] = "transformer"
    entity_embeddings: bool = False
    relation_embeddings: bool = False

    def with_defaults(self, **defaults: object) -> Self:
        """Fill in settings that are None.

        Args:
            **defaults: Values by the name of their setting.

        Returns:
            A copy, in which the settings that were given are unchanged.
        """
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return self.model_copy(update=unset)


def check_hops(hops: int) -> None:
    if not 1 <= hops <= limits.KGQA_HOPS:
        raise InputError(f"the number of hops must lie between 1 and {limits.KGQA_HOPS}, not {hops}")
