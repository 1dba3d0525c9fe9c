"""The report's plots, as PNG data that the page embeds."""

import base64
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evidence_gnn.data.arrays import PAD, take
from evidence_gnn.evaluation.rivals import MODEL, RIVALS
from evidence_gnn.evaluation.study import Study
from evidence_gnn.evaluation.summary import fixed_k_curve, reading_curve

_CALIBRATION_BINS = 10


class Plot(NamedTuple):
    title: str
    data_url: str


def draw_plots(study: Study) -> Iterator[Plot]:
    for title, draw in {
        "Precision against recall of sentences": _precision_recall,
        "Calibration of p_evidence": _calibration,
        "Recall against sentences read": _reading,
    }.items():
        figure = Figure(figsize=(4.2, 4.2), layout="constrained")
        axes = figure.add_subplot(ylim=(0, 1.02))
        draw(axes, study)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(fontsize=7, loc="upper center", bbox_to_anchor=(0.5, -0.18), frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=160, metadata={"Software": None})
        yield Plot(title, f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}")


def _precision_recall(axes: Axes, study: Study) -> None:
    dataset = study.dataset
    baselines = [name for name in study.verdicts if RIVALS[name].kind == "baseline" and RIVALS[name].ranks]
    for name in (MODEL, *baselines):
        sids, p = study.verdicts[name].sids, study.verdicts[name].p
        hits = take(dataset.gold, dataset.pairs_of(sids))[sids != PAD][np.argsort(-p[sids != PAD])].cumsum()
        precision = hits / np.arange(1, len(hits) + 1)
        axes.plot(
            hits / dataset.gold.sum(),
            precision,
            label=RIVALS[name].title,
            linewidth=2 if name == MODEL else 1,
        )
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1))


def _calibration(axes: Axes, study: Study) -> None:
    p, truth = study.verdicts[MODEL].p_evidence, study.dataset.has_evidence
    bins = np.array_split(np.argsort(p), min(_CALIBRATION_BINS, len(p)))
    axes.plot(
        [p[b].mean() for b in bins], [truth[b].mean() for b in bins], "o-", label="The model, in equal groups"
    )
    axes.plot([0, 1], [0, 1], "--", color="grey", label="Perfect")
    axes.set(xlabel="p_evidence", ylabel="Share of queries with evidence", xlim=(0, 1))


def _reading(axes: Axes, study: Study) -> None:
    cutoffs = [study.verdicts[MODEL].with_cutoff(p) for p in np.geomspace(1, 1e-3, 40)]
    axes.plot(*reading_curve(study, cutoffs), label="Dynamic K")
    axes.plot(*fixed_k_curve(study), ".-", label="Fixed K")
    if study.at_target:
        targets = ", ".join(map(str, study.at_target))
        axes.plot(
            *reading_curve(study, list(study.at_target.values())), "k*", label=f"Target recall {targets}"
        )
    axes.set(xlabel="Sentences shown for each query", ylabel="Recall per post", xlim=(0, 10))
