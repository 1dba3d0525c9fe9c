"""The figures of a cross-validation, as `metrics.json` holds them."""

import warnings
from dataclasses import replace

import numpy as np

from evidence_gnn.checklist.metrics import HEADLINE, Measures, Outcomes, stance_measures
from evidence_gnn.data.arrays import Bools, Floats, Ints
from evidence_gnn.evaluation.rivals import MODEL, RIVALS
from evidence_gnn.evaluation.study import TARGET_RECALLS, Study
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.schemas import Schema

BOOTSTRAP_SAMPLES = 1000

Intervals = dict[str, tuple[float, float]]
"""95% intervals, from a bootstrap over the posts of each fold."""


class ModelResult(Schema):
    title: str
    kind: str
    mean: Measures
    std: Measures
    folds: list[Measures]
    interval: Intervals
    lead: Intervals
    """The model's figure less this one's."""


class CriterionResult(Schema):
    criterion_id: str | None
    """None pools the criteria that stand in a single query."""
    text: str
    queries: int
    with_evidence: int
    measures: Measures


class TargetResult(Schema):
    """All NaN for a target that cannot be promised."""

    target: float
    recall_per_post: float = np.nan
    sentences_per_query: float = np.nan
    fixed_k: float = np.nan
    """What showing the top K of every query needs for the same recall; interpolated between whole numbers."""


class CrossValidation(Schema):
    """The figures of a cross-validation.

    Attributes:
        counts: As `Dataset.counts` gives them.
        folds: How many folds there were.
        seed: The seed of the run.
        models: The model is `gnn`; the others are baselines and ablations.
        losses: A sentence for each measure on which a baseline is at least as good as the model.
        by_criterion: The model's measures for each criterion.
        target_recall: What some target recalls achieved and cost.
        best_target_recall: The highest that every fold could promise.
        stance: Given the gold evidence, the `model`'s measures and those of each criterion's `majority`
            answer.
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


def summarise(study: Study, counts: dict[str, int], seed: int) -> CrossValidation:
    outcomes = {
        name: Outcomes.of_verdicts(study.dataset, verdicts) for name, verdicts in study.verdicts.items()
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # A measure that no fold defines is NaN.
        samples = {
            name: _bootstrap(found, study.folds, study.dataset.groups, seed)
            for name, found in outcomes.items()
        }
        models = {name: _model_result(name, found, study.folds, samples) for name, found in outcomes.items()}
    stances = {"model": study.stance_given_gold, "majority": study.majority_stance}
    return CrossValidation(
        counts=counts,
        folds=study.folds.max() + 1,
        seed=seed,
        models=models,
        losses=_losses(models),
        by_criterion=_by_criterion(study, outcomes[MODEL]),
        target_recall=[_target_result(study, target) for target in TARGET_RECALLS],
        best_target_recall=study.best_target,
        stance={name: stance_measures(study.dataset.stance, found) for name, found in stances.items()},
    )


def _bootstrap(outcomes: Outcomes, folds: Ints, groups: Ints, seed: int) -> Floats:
    """`[samples, HEADLINE]` means over the folds. One seed draws the same posts for every rival."""
    generator, by_fold = np.random.default_rng(seed), []
    for fold in range(folds.max() + 1):
        posts, post = np.unique(groups[folds == fold], return_inverse=True)
        draws = generator.multinomial(len(posts), np.full(len(posts), 1 / len(posts)), BOOTSTRAP_SAMPLES)
        by_fold.append(outcomes.select(folds == fold).headline(draws.astype(np.float32)[:, post]))
    return np.asarray(np.nanmean(by_fold, axis=0))


def _model_result(name: str, outcomes: Outcomes, folds: Ints, samples: dict[str, Floats]) -> ModelResult:
    title, kind, ranks = RIVALS[name]
    measured = [outcomes.select(folds == fold).measure() for fold in range(folds.max() + 1)]
    names = list(measured[0]) if ranks else ["auroc"]
    table = np.array([[fold[measure] for measure in names] for fold in measured])

    def intervals(values: Floats) -> Intervals:
        bounds = zip(HEADLINE, np.nanquantile(values, [0.025, 0.975], axis=0).T, strict=True)
        return {measure: (low, high) for measure, (low, high) in bounds if measure in names}

    return ModelResult(
        title=title,
        kind=kind,
        mean=dict(zip(names, np.nanmean(table, axis=0), strict=True)),
        std=dict(zip(names, np.nanstd(table, axis=0), strict=True)),
        folds=[dict(zip(names, row, strict=True)) for row in table],
        interval=intervals(samples[name]),
        lead=intervals(samples[MODEL] - samples[name]),
    )


def _losses(models: dict[str, ModelResult]) -> list[str]:
    ours = models[MODEL].mean
    return [
        f"{rival.title} {'beats' if rival.mean[name] > ours[name] else 'ties with'} the model on {title}: "
        f"{rival.mean[name]:.3f} against {ours[name]:.3f}."
        for rival in models.values()
        for name, title in HEADLINE.items()
        if rival.kind == "baseline" and rival.mean.get(name, np.nan) >= ours[name]
    ]


def _by_criterion(study: Study, outcomes: Outcomes) -> list[CriterionResult]:
    dataset = study.dataset
    uses = np.bincount(dataset.criterion)
    rows: list[tuple[str | None, str, Bools]] = [
        (dataset.criterion_ids[c], dataset.criteria[c], dataset.criterion == c)
        for c in np.flatnonzero(uses > 1)
    ]
    rows.append((None, "Criteria that stand in one query", uses[dataset.criterion] == 1))
    return [
        CriterionResult(
            criterion_id=name,
            text=text,
            queries=queries.sum(),
            with_evidence=dataset.has_evidence[queries].sum(),
            measures=outcomes.select(queries).measure(),
        )
        for name, text, queries in rows
        if queries.any()
    ]


def fixed_k_curve(study: Study) -> tuple[Floats, Floats]:
    """Sentences a query and recall per post, when every query shows its top 0, 1, 2, … with no gate."""
    verdicts = study.verdicts[MODEL]
    ungated = replace(verdicts, count=np.ones_like(verdicts.count))
    steps = [ungated.with_fixed_k(k) for k in range(verdicts.sids.shape[1] + 1)]
    return reading_curve(study, steps)


def reading_curve(study: Study, steps: list[Verdicts]) -> tuple[Floats, Floats]:
    measures = [Outcomes.of_verdicts(study.dataset, step).measure() for step in steps]
    sentences = np.array([measured["sentences_per_query"] for measured in measures])
    return sentences, np.array([measured["recall_per_post"] for measured in measures])


def _target_result(study: Study, target: float) -> TargetResult:
    if target not in study.at_target:
        return TargetResult(target=target)
    (sentences,), (recall,) = reading_curve(study, [study.at_target[target]])
    _, recalls = fixed_k_curve(study)
    reached, least_k = np.unique(recalls, return_index=True)
    fixed_k = np.interp(recall, reached, least_k)
    return TargetResult(target=target, recall_per_post=recall, sentences_per_query=sentences, fixed_k=fixed_k)
