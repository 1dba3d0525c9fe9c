"""What a cross-validation's figures mean, in sentences for a reader who knows none of its terms."""

from collections.abc import Mapping, Sequence
from math import nan

from evidence_gnn.checklist.metrics import HEADLINE, Outcomes
from evidence_gnn.evaluation.results import CriterionResult, ModelResult
from evidence_gnn.evaluation.rivals import MODEL
from evigraph_common.errors import preview

ENOUGH_POSTS = 30
ENOUGH_WITH_EVIDENCE = 10


def verdict(outcomes: Outcomes, baseline: ModelResult | None) -> list[str]:
    hits, shown, gold = (int(counts.sum()) for counts in (outcomes.hits, outcomes.shown, outcomes.gold))
    silent = outcomes.shown == 0
    sentences = [
        f"On documents that it had not seen, the model found {_share(hits, gold)} labelled sentences."
    ]
    if shown:
        sentences.append(f"It was right in {_share(hits, shown)} quotes.")
    if silent.any():
        missed = int((outcomes.gold[silent] > 0).sum())
        sentences.append(
            f'There was evidence in {_share(missed, int(silent.sum()))} queries where it said "none".'
        )
    if baseline:
        low, high = baseline.lead["f1"]
        standing = "better than" if low > 0 else "worse than" if high < 0 else "not shown to differ from"
        figures = f"F1 {outcomes.measure()['f1']:.2f} against {baseline.pooled['f1']:.2f}"
        sentences.append(f"It is {standing} the best baseline ({baseline.title}): {figures}.")
    return sentences


def cautions(posts: int, criteria: Sequence[CriterionResult]) -> list[str]:
    sentences = []
    if posts < ENOUGH_POSTS:
        sentences.append(
            f"Small sample: {posts} reviewed documents. The figures may be far off, and so may their "
            f"intervals. Label at least {ENOUGH_POSTS} before you rely on them."
        )
    if rare := [
        row.criterion_id for row in criteria if row.criterion_id and row.with_evidence < ENOUGH_WITH_EVIDENCE
    ]:
        sentences.append(
            f"These criteria have evidence in under {ENOUGH_WITH_EVIDENCE} documents, so their own figures "
            f"say little: {preview(rare)}."
        )
    return sentences


def losses(models: Mapping[str, ModelResult]) -> list[str]:
    ours = models[MODEL].pooled
    return [
        f"{rival.title} {'beats' if rival.pooled[name] > ours[name] else 'ties with'} the model on {title}: "
        f"{rival.pooled[name]:.3f} against {ours[name]:.3f}."
        for rival in models.values()
        for name, title in HEADLINE.items()
        if rival.kind == "baseline" and rival.pooled.get(name, nan) >= ours[name]
    ]


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.0%})"
