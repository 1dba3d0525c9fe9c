"""A timeline's picture: the total above, and a row of dots for each entity below."""

import datetime as dt
import io
from collections import Counter
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

Counts = Mapping[tuple[dt.date, str | None], int]

_MOST_ROWS = 20
_LONGEST_LABEL = 45
_LARGEST_DOT = 160
_MARGIN_DAYS = 15
_COLOUR = "#1f77b4"


def plot_counts(title: str, periods: Sequence[dt.date], counts: Counts, file_format: str) -> bytes:
    rows = _rows(counts)
    with matplotlib.rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        heights = [1.8, 0.3 * len(rows) + 0.4]
        figure = Figure(figsize=(10, sum(heights) + 1), layout="constrained")
        above, below = figure.subplots(2, sharex=True, height_ratios=heights)
        above.set_title(title, loc="left")
        totals = sum((row for _, row in rows), Counter[dt.date]())
        above.plot(date2num(periods), [totals[period] for period in periods], ".-", c=_COLOUR, clip_on=False)
        above.set(ylabel="All", ylim=(0, 1.1 * max(totals.values())))
        above.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        _draw_dots(below, rows)
        left, right = date2num([periods[0], periods[-1]])
        margin = max(0.03 * (right - left), _MARGIN_DAYS)
        below.set_xlim(left - margin, right + margin)
        below.xaxis.set_major_locator(locator := AutoDateLocator())
        below.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        picture = io.BytesIO()
        figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def _rows(counts: Counts) -> list[tuple[str, Counter[dt.date]]]:
    """Each entity's counts, the busiest first. Those past the last row share one."""
    entities: dict[str | None, Counter[dt.date]] = {}
    for (period, entity), count in counts.items():
        entities.setdefault(entity, Counter())[period] += count
    ranked = sorted(entities.items(), key=lambda item: -item[1].total())
    rows = [(_label(entity), row) for entity, row in ranked]
    if len(rows) <= _MOST_ROWS:
        return rows
    rest = [row for _, row in rows[_MOST_ROWS - 1 :]]
    return [*rows[: _MOST_ROWS - 1], (f"{len(rest):,} others", sum(rest, Counter()))]


def _label(entity: str | None) -> str:
    name = entity or "(none)"
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _draw_dots(axes: Axes, rows: list[tuple[str, Counter[dt.date]]]) -> None:
    dots = [(period, place, count) for place, (_, row) in enumerate(rows) for period, count in row.items()]
    periods, places, counts = zip(*dots, strict=True)
    area = _LARGEST_DOT / max(*counts, 3)
    axes.scatter(date2num(periods), places, [area * count for count in counts], c=_COLOUR, alpha=0.7, lw=0)
    axes.set_yticks(range(len(rows)), [label for label, _ in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="y", color="#e4e8ec")
    axes.set_axisbelow(True)
    for count in sorted({min(counts), max(counts)}):
        axes.scatter([], [], area * count, c=_COLOUR, alpha=0.7, lw=0, label=str(count))
    axes.legend(title="Facts", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
