"""`report.html`: one page that needs no script and no network."""

from importlib.resources import files
from math import isnan
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, StrictUndefined

from evidence_gnn.checklist.metrics import HEADLINE
from evidence_gnn.checklist.predictions import Prediction
from evidence_gnn.data.arrays import PAD, take
from evidence_gnn.data.dataset import NO_STANCE, STANCE_NAMES
from evidence_gnn.evaluation.plain_words import ENOUGH_WITH_EVIDENCE
from evidence_gnn.evaluation.plots import draw_plots
from evidence_gnn.evaluation.results import CrossValidation
from evidence_gnn.evaluation.rivals import MODEL
from evidence_gnn.evaluation.study import Study
from evidence_gnn.evaluation.summary import BOOTSTRAP_SAMPLES

_ERRORS_OF_EACH_KIND = 6
_SENTENCES_AROUND = 2


class _Line(NamedTuple):
    sid: int
    text: str
    gold: bool
    shown: bool


class _Error(NamedTuple):
    prediction: Prediction
    labelled_stance: str | None
    lines: list[_Line]


def render_report(study: Study, result: CrossValidation) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["figure"] = lambda value, style=".3f": "–" if isnan(value) else format(value, style)
    environment.filters["interval"] = _interval
    template = environment.from_string((files(__package__) / "report.html.jinja").read_text(encoding="utf-8"))
    return template.render(
        result=result,
        model=MODEL,
        headline=HEADLINE,
        samples=BOOTSTRAP_SAMPLES,
        enough=ENOUGH_WITH_EVIDENCE,
        plots=list(draw_plots(study)),
        errors=_worst_errors(study),
    )


def _interval(bounds: tuple[float, float], style: str = ".3f") -> str:
    """Where every sample agrees, the posts are too few or too alike to show how far a figure may be off."""
    low, high = (format(bound, style) for bound in bounds)
    return "no interval" if low == high else f"{low} to {high}"


def _worst_errors(study: Study) -> dict[str, tuple[int, list[_Error]]]:
    """Of each kind, how many queries have it, and those that the model was surest of."""
    dataset, verdicts = study.dataset, study.verdicts[MODEL]
    gold = dataset.gold_sids()
    has, says, p = dataset.has_evidence, verdicts.count > 0, verdicts.p_evidence
    all_wrong = np.array([set(a).isdisjoint(b) for a, b in zip(gold, verdicts.evidence(), strict=True)])
    is_wrong = (verdicts.chosen != PAD) & ~take(dataset.gold, dataset.pairs_of(verdicts.chosen))
    surest_wrong = np.where(is_wrong, verdicts.p, 0).max(axis=1)
    stances = [study.predictions[query].stance for query in range(len(dataset))]
    wrong_stance = np.array(
        [said not in (None, STANCE_NAMES.get(s)) for said, s in zip(stances, dataset.stance, strict=True)]
    )
    kinds = {
        "Evidence missed": (has & ~says, p),
        "Evidence claimed where there is none": (says & ~has, -p),
        "Only wrong sentences shown": (has & says & all_wrong, -verdicts.p[:, 0]),
        "Wrong sentences beside right ones": (~all_wrong & is_wrong.any(axis=1), -surest_wrong),
        "Wrong stance": (wrong_stance & (dataset.stance != NO_STANCE), -p),
    }
    errors = {}
    for kind, (wrong, uncertainty) in kinds.items():
        surest = np.flatnonzero(wrong)[np.argsort(uncertainty[wrong])][:_ERRORS_OF_EACH_KIND]
        errors[kind] = int(wrong.sum()), [_in_post(study, query, gold[query]) for query in surest]
    return errors


def _in_post(study: Study, query: int, gold: list[int]) -> _Error:
    prediction, sentences = study.predictions[query], study.dataset.posts[study.dataset.post[query]]
    shown = [evidence.sid for evidence in prediction.evidence]
    near = {sid + step for sid in gold + shown for step in range(-_SENTENCES_AROUND, _SENTENCES_AROUND + 1)}
    sids = sorted(near.intersection(range(len(sentences))))
    lines = [_Line(sid, sentences[sid], sid in gold, sid in shown) for sid in sids]
    return _Error(prediction, STANCE_NAMES.get(study.dataset.stance[query]), lines)
