"""How often a type of fact happened over time, and by whom or of whom."""

import datetime as dt
import logging
from collections import Counter
from typing import Literal

from chunk_kg.graph.graph import Graph
from chunk_kg.records.dates import DateLike
from chunk_kg.records.event_dates import first_day
from chunk_kg.records.period import Period
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.outputs import write_blocks
from evigraph_common.schemas import Schema

logger = logging.getLogger(__name__)

Step = Literal["day", "month", "quarter", "year"]

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


class TimelinePoint(Schema):
    """How many facts one entity has in one period."""

    period: dt.date
    """The period's first day."""
    entity: str | None
    facts: int


class Timeline(Schema):
    """Counts of one type of fact over time.

    Attributes:
        type: The type that was counted.
        every: The length of a period.
        periods: The first day of every period with a document or a fact.
        points: The counts above zero, by period and entity.
    """

    type: str
    every: Step
    periods: tuple[dt.date, ...]
    points: tuple[TimelinePoint, ...]

    def save(self, out: StrPath) -> None:
        """Write a picture or a table.

        Args:
            out: The file. Its suffix picks PNG, SVG, PDF or a format of table.

        Raises:
            InputError: If the suffix is none of these.
        """
        if format_suffix(out) in _PICTURE_SUFFIXES:
            from chunk_kg.views.timeline_plot import plot_counts

            title = f"{self.type}: facts per {self.every}"
            counts = {(point.period, point.entity): point.facts for point in self.points}
            write_blocks(out, [plot_counts(title, self.periods, counts, format_suffix(out)[1:])])
            return
        import polars as pl

        from evigraph_common.tables import is_table, write_table

        if not is_table(out):
            raise InputError(f"must be a table's name, or end in {', '.join(_PICTURE_SUFFIXES)}", out)
        columns = {"period": pl.Date, "entity": pl.String, "facts": pl.Int64}
        write_table(out, pl.DataFrame(list(map(dict, self.points)), schema=columns))


def timeline(
    graph: Graph,
    type: str,
    *,
    by: Literal["subject", "object"] = "subject",
    every: Step = "month",
    entity: str | None = None,
    since: DateLike | None = None,
    until: DateLike | None = None,
    event_since: DateLike | None = None,
    event_until: DateLike | None = None,
) -> Timeline:
    """Count the facts of one type for each period and each subject or object.

    A fact counts on the first day of its `event_date`, or else on its document's date.

    Args:
        graph: An open graph.
        type: The type of fact, such as `ACQUIRED`.
        by: Whether to count for each fact's subject or for its object.
        every: The length of a period.
        entity: A name or an alias, to count only its facts.
        since: The first day, month or year of the documents. It leaves out what has no date.
        until: The last one, likewise.
        event_since: The first day, month or year of the events.
        event_until: The last one, likewise.

    Returns:
        The counts. Facts without a date are left out, with a warning.

    Raises:
        InputError: If an argument is not valid, or no such fact has a date.
    """
    if by not in ("subject", "object") or every not in ("day", *_MONTHS):
        raise InputError(f"a timeline is by subject or object, and every day, {', '.join(_MONTHS)}")
    facts = graph.facts(
        type=type, entity=entity, since=since, until=until, event_since=event_since, event_until=event_until
    )
    counts = Counter(
        (_period(first_day(fact.happened), every), getattr(fact, by)) for fact in facts if fact.happened
    )
    if not facts:
        raise InputError(f"there is no fact of type {type} to count")
    if not counts:
        raise InputError(f"no fact of type {type} has a date; ingest with --date or --metadata")
    if undated := len(facts) - counts.total():
        logger.warning("Left out because they have no date: %d of %d facts", undated, len(facts))
    asked = Period.of(since, until) & Period.of(event_since, event_until)
    dates = (document.document_date for document in graph.documents())
    periods = {_period(date, every) for date in dates if date and asked.holds(date)}
    points = [TimelinePoint(period=period, entity=name, facts=n) for (period, name), n in counts.items()]
    return Timeline(
        type=facts[0].type,
        every=every,
        periods=tuple(sorted(periods | {period for period, _ in counts})),
        points=tuple(sorted(points, key=lambda point: (point.period, point.entity or ""))),
    )


def _period(date: dt.date, every: Step) -> dt.date:
    if every == "day":
        return date
    return date.replace(month=date.month - (date.month - 1) % _MONTHS[every], day=1)
