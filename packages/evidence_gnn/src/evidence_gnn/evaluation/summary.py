"""From what the folds said to the figures of a cross-validation."""

import warnings
from dataclasses import replace

import numpy as np

from evidence_gnn.checklist.conformal import TARGET_RECALLS
from evidence_gnn.checklist.metrics import HEADLINE, Outcomes, stance_measures
from evidence_gnn.data.arrays import Bools, Floats, Ints, slices
from evidence_gnn.evaluation import plain_words
from evidence_gnn.evaluation.results import (
    CriterionResult,
    CrossValidation,
    Intervals,
    ModelResult,
    TargetResult,
)
from evidence_gnn.evaluation.rivals import MODEL, RIVALS
from evidence_gnn.evaluation.study import Study
from evidence_gnn.nn.verdicts import Verdicts

BOOTSTRAP_SAMPLES = 1000

_SAMPLES_PER_STEP = 200


def summarise(study: Study, counts: dict[str, int], seed: int) -> CrossValidation:
    outcomes = {
        name: Outcomes.of_verdicts(study.dataset, verdicts) for name, verdicts in study.verdicts.items()
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # A measure that no fold defines is NaN.
        samples = {name: _bootstrap(found, study.dataset.groups, seed) for name, found in outcomes.items()}
        models = {name: _model_result(name, found, study.folds, samples) for name, found in outcomes.items()}
    stances = {"model": study.stance_given_gold, "majority": study.majority_stance}
    baseline = _strongest_baseline(models)
    by_criterion = _by_criterion(study, outcomes[MODEL], outcomes[baseline] if baseline else None)
    return CrossValidation(
        counts=counts,
        folds=study.folds.max() + 1,
        seed=seed,
        models=models,
        baseline=baseline,
        verdict=plain_words.verdict(outcomes[MODEL], models[baseline] if baseline else None),
        cautions=plain_words.cautions(len(np.unique(study.dataset.groups)), by_criterion),
        losses=plain_words.losses(models),
        by_criterion=by_criterion,
        target_recall=[_target_result(study, target) for target in TARGET_RECALLS],
        best_target_recall=study.best_target,
        stance={name: stance_measures(study.dataset.stance, found) for name, found in stances.items()},
    )


def _bootstrap(outcomes: Outcomes, groups: Ints, seed: int) -> Floats:
    """`[samples, HEADLINE]`, over the posts of all folds. One seed draws the same posts for every rival."""
    posts, post = np.unique(groups, return_inverse=True)
    chances = np.full(len(posts), 1 / len(posts))
    draws = np.random.default_rng(seed).multinomial(len(posts), chances, BOOTSTRAP_SAMPLES).astype(np.float32)
    steps = slices(BOOTSTRAP_SAMPLES, _SAMPLES_PER_STEP)
    return np.concatenate([outcomes.headline(draws[step][:, post]) for step in steps])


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
        pooled={measure: value for measure, value in outcomes.measure().items() if measure in names},
        interval=intervals(samples[name]),
        lead=intervals(samples[MODEL] - samples[name]),
    )


def _strongest_baseline(models: dict[str, ModelResult]) -> str | None:
    f1 = {
        name: row.pooled["f1"]
        for name, row in models.items()
        if row.kind == "baseline" and "f1" in row.pooled
    }
    return max(f1, key=f1.__getitem__, default=None)


def _by_criterion(study: Study, outcomes: Outcomes, baseline: Outcomes | None) -> list[CriterionResult]:
    """The weakest first, and last those with nothing to find and nothing shown."""
    dataset = study.dataset
    uses = np.bincount(dataset.criterion)
    rows: list[tuple[str | None, str, Bools]] = [
        (dataset.criterion_ids[c], dataset.criteria[c], dataset.criterion == c)
        for c in np.flatnonzero(uses > 1)
    ]
    rows.append((None, "Criteria that stand in one query", uses[dataset.criterion] == 1))
    results = [
        CriterionResult(
            criterion_id=name,
            text=text,
            queries=queries.sum(),
            with_evidence=dataset.has_evidence[queries].sum(),
            measures=outcomes.select(queries).measure(),
            baseline=baseline.select(queries).measure() if baseline else {},
        )
        for name, text, queries in rows
        if queries.any()
    ]
    return sorted(results, key=lambda result: np.nan_to_num(result.measures["f1"], nan=np.inf))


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
    precision = Outcomes.of_verdicts(study.dataset, study.at_target[target]).measure()["precision"]
    return TargetResult(
        target=target,
        recall_per_post=recall,
        sentences_per_query=sentences,
        precision=precision,
        fixed_k=fixed_k,
    )
