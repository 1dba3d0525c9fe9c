"""Every setting. A `--config` file holds the fields of `Config`, with one TOML table for each part."""

from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evigraph_common import limits
from evigraph_common.encoders import ENTAILMENT_MODEL, RERANKER_MODEL, SENTENCE_MODEL
from evigraph_common.schemas import Schema, validate
from evigraph_common.validators.leakage import assert_no_leakage

EdgeType = Literal["semantic_knn", "adjacency", "full", "previous", "next", "lead_in", "item", "sibling"]
FeatureGroup = Literal["embedding", "relative", "absolute", "context", "surroundings"]


class FirstStageConfig(Schema):
    """The first stage gives every sentence a score, by which the best become the nodes of a graph."""

    encoder: str = SENTENCE_MODEL
    """Any sentence-transformers model, by hub name or folder."""
    reranker: str = RERANKER_MODEL
    """The cross-encoder, which scores a sentence for a criterion that has no scorer of its own."""
    learn: bool = True
    """Without it, the cross-encoder as published scores every criterion."""
    min_posts: int = Field(3, ge=2)
    """A criterion with evidence in this many posts gets a scorer of its own."""
    min_other_queries: int = Field(50, ge=0)
    """The criteria with no scorer need this many queries with evidence in all, or are left untrained."""
    scorer: Literal["kernel", "linear"] = "kernel"
    """The kernel learns more from few labels. The linear scorer takes any number, and needs no encoder."""
    landmarks: int = Field(2200, ge=10)
    """How many training sentences the kernel scorer keeps, to compare new ones with."""
    ridge: float = Field(0.5, gt=0)
    """The strength of the kernel scorer's regularisation."""
    fine_tune: bool = True
    """Fine-tune the cross-encoder where `min_other_queries` is met and the criteria are questions."""
    scorers_as_features: int = Field(32, ge=0)
    """A node knows its sentence's scores on this many criteria, the commonest first."""
    shortlist: int = Field(20, ge=1, le=limits.EVIDENCE_CANDIDATES)
    """How many sentences of a query the cross-encoder reads; never fewer than `graph.top_k`."""


class GraphConfig(Schema):
    """Each query's graph, whose nodes are its best sentences."""

    top_k: int = Field(20, ge=1, le=limits.EVIDENCE_CANDIDATES)
    """How many sentences become nodes."""
    features: tuple[FeatureGroup, ...] = Field(("relative", "absolute", "context"), min_length=1)
    """What a node knows: its `embedding`; its score, `relative` to the other nodes' and `absolute`; its
    position, form and scores on other criteria (`context`); the scores around it (`surroundings`)."""
    edge_types: tuple[EdgeType, ...] = ("previous", "next", "lead_in", "item", "sibling")
    """Which sentences are linked: by default, neighbours in the text and the parts of one list."""
    pull_neighbours: bool = True
    """Let a strong sentence bring its neighbours, its lead-in and its list items into the graph."""
    knn_k: int = Field(5, ge=0)
    """For `semantic_knn` edges: how many of the most similar nodes a node may link to."""
    knn_threshold: float = Field(0.5, ge=-1, le=1)
    """The least cosine of such a link."""

    @field_validator("features", mode="before")
    @classmethod
    def _refuse_labels(cls, names: Any) -> Any:
        if isinstance(names, list | tuple):
            assert_no_leakage(map(str, names))
        return names


class GraphConstructionConfig(GraphConfig):
    """The similarity graph: embeddings and eight score features, with kNN and adjacency edges.

    Attributes:
        top_k: How many of the best candidates become nodes.
        features: The groups of node features.
        edge_types: The kinds of edge.
        pull_neighbours: Let a strong sentence bring its neighbours into the graph.
        knn_k: How many nearest neighbours a node may link to.
        knn_threshold: The least cosine of such a link.
        embedding_path: `dense.npy`, with `uid_to_idx.json` beside it.
    """

    features: tuple[Literal["embedding", "relative"], ...] = Field(("embedding", "relative"), min_length=1)
    edge_types: tuple[Literal["semantic_knn", "adjacency", "full"], ...] = ("semantic_knn", "adjacency")
    pull_neighbours: bool = False
    embedding_path: Path | None = None


class NetworkConfig(Schema):
    """The graph networks and their training."""

    width: int = Field(32, ge=1, le=4096)
    layers: int = Field(2, ge=0, le=32)
    dropout: float = Field(0.15, ge=0, lt=1)
    conditioned: bool = True
    """Know the criterion, and correct the first stage's logit instead of replacing it."""
    epochs: int = Field(10, ge=1)
    """The most epochs. The best one on the tuning posts is kept."""
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(3e-3, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0)
    members: int = Field(5, ge=1)
    """Networks in the ensemble, each with its own seed and tuning posts."""
    tuning_share: float = Field(0.3, gt=0, lt=1)
    """The share of posts that a network holds out, to choose its epoch, calibration and thresholds."""


class Policy(Schema):
    """How many sentences to show. With neither field, the thresholds that training tuned decide.

    Attributes:
        fixed_k: Show this many wherever there is evidence.
        target_recall: Show enough sentences to find this share of a post's evidence, on average.
    """

    fixed_k: int | None = Field(None, ge=1)
    target_recall: float | None = Field(None, gt=0, le=1)

    @model_validator(mode="after")
    def _one_at_most(self) -> Self:
        if self.fixed_k and self.target_recall:
            raise ValueError("choose a fixed K or a target recall, not both")
        return self


_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "source": {
        "first_stage": {"learn": False},
        "graph": GraphConstructionConfig().model_dump(include={"features", "edge_types", "pull_neighbours"}),
        "network": {"conditioned": False},
    },
    "large": {
        "first_stage": {"scorer": "linear", "scorers_as_features": 64},
        "graph": {"features": ("relative", "absolute", "context", "surroundings")},
        "network": {"width": 64, "dropout": 0.3, "batch_size": 64, "tuning_share": 0.2},
    },
}


class Config(Schema):
    """Every setting of training, prediction and cross-validation.

    Attributes:
        preset: `source` is the similarity graph on the cross-encoder's scores. `large` is for thousands of
            labelled sentences, and has a linear first stage. Other settings override a preset.
        seed: For the splits and the networks.
        device: A torch device; by default, the best one here.
        folds: For `crossval` and `build`.
        calibration_share: The share of posts that train nothing and only set the cutoff of a target recall,
            which makes its guarantee exact. At 0 all posts do both, and it is approximate.
        entailment_model: For the stance where labels did not teach it, which is given only if it is
            sure. An empty name leaves that stance out.
        first_stage: How sentences are scored.
        graph: Which sentences become nodes, with what features and edges.
        network: The networks and their training.
        policy: How many sentences to show.
        grid: Values to try for settings of `network`. The best on the tuning posts is kept.
    """

    preset: Literal["default", "source", "large"] = "default"
    seed: int = Field(42, ge=0)
    device: str | None = None
    folds: int = Field(5, ge=2)
    calibration_share: float = Field(0.0, ge=0, lt=1)
    entailment_model: str = ENTAILMENT_MODEL
    first_stage: FirstStageConfig = FirstStageConfig()
    graph: GraphConfig = GraphConfig()
    network: NetworkConfig = NetworkConfig()
    policy: Policy = Policy()
    grid: dict[str, list[int | float]] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict) or str(given.get("preset")) not in _PRESETS:
            return given
        return given | {
            part: settings | given.get(part, {})
            for part, settings in _PRESETS[given["preset"]].items()
            if isinstance(given.get(part, {}), dict)
        }

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if not self.networks():
            raise ValueError("grid: every setting needs at least one value")
        return self

    def networks(self) -> list[NetworkConfig]:
        """List the networks that training compares.

        Returns:
            `network`, once with each combination in `grid`.

        Raises:
            InputError: `grid` names an unknown setting or a value out of range.
        """
        return [
            validate(NetworkConfig, self.network.model_dump() | dict(zip(self.grid, values, strict=True)))
            for values in product(*self.grid.values())
        ]

    def source_graph(self) -> GraphConstructionConfig:
        """Describe the similarity graph at this configuration's size.

        Returns:
            The size and kNN settings of `graph`; under the `source` preset, its features and edge types
            too.

        Raises:
            InputError: The similarity graph has no such feature or edge type.
        """
        fields = {"top_k", "knn_k", "knn_threshold"}
        if self.preset == "source":
            fields |= {"features", "edge_types"}
        return validate(GraphConstructionConfig, self.graph.model_dump(include=fields))
