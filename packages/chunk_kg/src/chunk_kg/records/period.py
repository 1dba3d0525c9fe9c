"""A span of days, and the one parser of `since` and `until`."""

import calendar
import datetime as dt
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from chunk_kg.records.dates import DateLike, parse_date
from evigraph_common.errors import InputError

YEAR = r"(?:19|20)\d\d"
MONTH = f"(?a:{'|'.join([*calendar.month_name[1:], 'Sept', *calendar.month_abbr[1:]])})"
"""In ASCII alone: a pattern that ignores case takes a dotless i for an i, and `str.lower` does not."""
EVENT_YEAR = re.compile(rf"\b(?:in|on|during)\s+(?:\w+\.?,?\s+){{0,4}}({YEAR})\b", re.IGNORECASE)
"""A year that dates an event, as in "on 3 May 2017" and unlike "its 2017 model"."""

_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d{1,2}))?")


@dataclass(frozen=True)
class Period:
    """Both days belong to it, and None leaves that side open. With either set, what has no date is out."""

    since: dt.date | None = None
    until: dt.date | None = None

    @classmethod
    def of(cls, since: DateLike | None, until: DateLike | None) -> Self:
        """The period between two days, months or years. One that ends before it begins is refused."""
        period = cls(_parse_bound(since, last=False), _parse_bound(until, last=True))
        if period.is_empty:
            raise InputError(f"the period ends ({period.until}) before it begins ({period.since})")
        return period

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __and__(self, other: "Period") -> "Period":
        return Period(
            max(filter(None, [self.since, other.since]), default=None),
            min(filter(None, [self.until, other.until]), default=None),
        )

    @property
    def is_empty(self) -> bool:
        return bool(self.since and self.until and self.since > self.until)

    @cached_property
    def bounds(self) -> tuple[str, str]:
        """The first and last day in ISO form, as the stores keep dates."""
        return str(self.since or dt.date.min), str(self.until or dt.date.max)

    def holds(self, day: dt.date | str | None) -> bool:
        """Whether a date, or its ISO form, lies within the period."""
        first, last = self.bounds
        return not self or (day is not None and first <= str(day) <= last)

    def meets(self, other: "Period") -> bool:
        """Whether the two share a day."""
        return not (self & other).is_empty

    def admits(self, day: dt.date | None, text: str) -> bool:
        """Whether an event lies within the period. `day` counts unless `text` dates it to another year."""
        for year in re.findall(rf"\b{YEAR}\b", text):
            if self.holds(f"{year}-01-01") and self.holds(f"{year}-12-31"):
                return True
        years = EVENT_YEAR.findall(text)
        is_of_that_day = not years or (day is not None and str(day.year) in years)
        return not self or (is_of_that_day and self.holds(day))

    def in_words(self) -> str:
        return (f" from {self.since}" if self.since else "") + (f" until {self.until}" if self.until else "")


ALWAYS = Period()


def _parse_bound(value: DateLike | None, *, last: bool) -> dt.date | None:
    """A period's first or last day. A year or a month stands for all of it."""
    if value is None:
        return None
    if isinstance(value, str) and (short := _YEAR_OR_MONTH.fullmatch(value.strip())):
        year, month = int(short[1]), int(short[2] or (12 if last else 1))
        with suppress(ValueError):
            return dt.date(year, month, calendar.monthrange(year, month)[1] if last else 1)
    return parse_date(value)
