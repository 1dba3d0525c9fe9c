"""The figures of a cross-validation, as `metrics.json` holds them."""

from math import nan

from pydantic import Field

from evidence_gnn.checklist.metrics import Measures
from evigraph_common.schemas import Schema

Intervals = dict[str, tuple[float, float]]
"""95% intervals of the pooled figures, from a bootstrap over the posts of all folds."""


class ModelResult(Schema):
    """The measures of the model or of one rival: their `mean` and `std` over the `folds`."""

    title: str
    kind: str
    """`model`, `baseline`, or `ablation` for the model with a part taken out."""
    mean: Measures
    std: Measures
    folds: list[Measures]
    pooled: Measures = Field(default_factory=dict)
    """Over the queries of all folds together."""
    interval: Intervals
    """The 95% interval of each pooled figure."""
    lead: Intervals
    """The 95% interval of the model's figure less this one's."""


class CriterionResult(Schema):
    """The model's `measures` on one criterion, beside those of the best `baseline`."""

    criterion_id: str | None
    """None pools the criteria that stand in a single query."""
    text: str
    queries: int
    with_evidence: int
    measures: Measures
    baseline: Measures = Field(default_factory=dict)


class TargetResult(Schema):
    """What one target recall achieved and cost. All NaN for a target that cannot be promised."""

    target: float
    recall_per_post: float = nan
    sentences_per_query: float = nan
    precision: float = nan
    fixed_k: float = nan
    """What showing the top K of every query needs for the same recall; interpolated between whole numbers."""


class CrossValidation(Schema):
    """The figures of a cross-validation.

    Attributes:
        counts: As `Dataset.counts` gives them.
        folds: How many folds there were.
        seed: The seed of the run.
        models: The model is `gnn`; the others are baselines and ablations.
        losses: A sentence for each measure on which a baseline is at least as good as the model.
        by_criterion: The measures of the model and of `baseline` for each criterion, the weakest first.
        target_recall: What some target recalls achieved and cost.
        best_target_recall: The highest that every fold could promise.
        stance: Given the gold evidence, the `model`'s measures and those of each criterion's `majority`
            answer.
        baseline: The name in `models` of the baseline with the best F1, if any was run.
        verdict: What the figures mean for a reader, in a few sentences.
        cautions: Where the sample is too small to trust them.
    """

    counts: dict[str, int]
    folds: int
    seed: int
    models: dict[str, ModelResult]
    losses: list[str]
    by_criterion: list[CriterionResult]
    target_recall: list[TargetResult]
    best_target_recall: float
    stance: dict[str, Measures]
    baseline: str | None = None
    verdict: list[str] = Field(default_factory=list)
    cautions: list[str] = Field(default_factory=list)
