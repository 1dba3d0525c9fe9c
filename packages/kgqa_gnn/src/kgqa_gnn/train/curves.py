"""Training curves as a picture."""

from collections.abc import Sequence
from pathlib import Path

from kgqa_gnn.data.records import Epoch


def draw_curves(history: Sequence[Epoch], best: int, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 3), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    epochs = [epoch.epoch for epoch in history]
    losses.plot(epochs, [epoch.loss for epoch in history], marker=".")
    scores.plot(epochs, [epoch.dev_hit for epoch in history], marker=".", label="Hits@1")
    scores.plot(epochs, [epoch.dev_score for epoch in history], marker=".", label="Stopping score")
    for axes, title in ((losses, "Training loss"), (scores, "Dev questions")):
        axes.axvline(best, color="grey", linestyle=":", label="Weights kept")
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    scores.legend(frameon=False)
    figure.savefig(path, dpi=120)
