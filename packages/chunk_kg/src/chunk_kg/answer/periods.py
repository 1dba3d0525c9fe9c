"""The period that a question names: "in March 2024", "since 2023", "between 2022 and 2024"."""

import calendar
import datetime as dt
import re
from dataclasses import dataclass
from typing import Self

from chunk_kg.records.dates import DateLike, parse_bound
from evigraph_common.errors import InputError

_MONTHS = [name.lower() for name in calendar.month_abbr]
_MONTH = "|".join([*calendar.month_name[1:], "Sept", *calendar.month_abbr[1:]])
_QUARTERS = ("first", "second", "third", "fourth")
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_DATE = (
    rf"(?:(?:{_DAY} )?(?:{_MONTH})\.?(?: {_DAY})?,? (?:of )?{_YEAR}|{_YEAR}-\d\d(?:-\d\d)?"
    rf"|(?:Q[1-4]|the (?:{'|'.join(_QUARTERS)}) quarter)(?: of)? {_YEAR}|(?:the year )?{_YEAR})\b"
)
_PHRASE = re.compile(
    rf"\b(?:(?:between|from|in) (?P<first>{_DATE}) ?(?:and|or|to|through|until|[-–]) ?(?P<last>{_DATE})"
    rf"|(?P<word>in|during|on|of|from|for|since|after|before|prior to|until|through|up to)"
    rf" (?P<date>{_DATE})),?",
    re.IGNORECASE,
)
_ONE_DAY = dt.timedelta(1)


@dataclass(frozen=True)
class Period:
    """Both days belong to it. None leaves that side open."""

    since: dt.date | None = None
    until: dt.date | None = None

    @classmethod
    def of(cls, since: DateLike | None, until: DateLike | None) -> Self:
        bounds = parse_bound(since, last=False), parse_bound(until, last=True)
        period = cls(*(dt.date.fromisoformat(bound) if bound else None for bound in bounds))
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

    def admits(self, day: dt.date | None, text: str) -> bool:
        """Whether a statement is dated within the period, or itself names a year that the period covers."""
        years = [
            (dt.date(year, 1, 1), dt.date(year, 12, 31))
            for year in map(int, re.findall(rf"\b{_YEAR}\b", text))
        ]
        spans = [(day, day), *years] if day else years
        return not self or any(
            (self.since or first) <= first and last <= (self.until or last) for first, last in spans
        )

    def in_words(self) -> str:
        return (f" from {self.since}" if self.since else "") + (f" until {self.until}" if self.until else "")

    @property
    def is_empty(self) -> bool:
        return bool(self.since and self.until and self.since > self.until)


def split_period(question: str) -> tuple[str, Period]:
    """The question without the first period that it names, and that period."""
    if not (found := _PHRASE.search(question)):
        return question, Period()
    rest = " ".join(f"{question[: found.start()]} {question[found.end() :]}".split())
    try:
        first, last = _span(found["first"] or found["date"])[0], _span(found["last"] or found["date"])[1]
    except InputError:  # Such as the fiscal year 2018-19.
        return question, Period()
    match (found["word"] or "").lower():
        case "since":
            return rest, Period(since=first)
        case "after":
            return rest, Period(since=last + _ONE_DAY)
        case "before" | "prior to":
            return rest, Period(until=first - _ONE_DAY)
        case "until" | "through" | "up to":
            return rest, Period(until=last)
    return rest, Period(first, last)


def _span(date: str) -> tuple[dt.date, dt.date]:
    """The first and last day of a year, a quarter, a month or a day."""
    words = re.findall(r"[a-z]+|\d+", date.lower())
    numbers = [int(word) for word in words if word.isdecimal()]
    year = max(numbers)
    numbers.remove(year)
    if "q" in words or "quarter" in words:
        quarter = numbers[0] if numbers else _QUARTERS.index(words[1]) + 1
        first, last = f"{year}-{3 * quarter - 2}", f"{year}-{3 * quarter}"
    else:
        months = [_MONTHS.index(word[:3]) for word in words if word[:3] in _MONTHS]
        first = last = "-".join(f"{part:02}" for part in (year, *months, *numbers))
    period = Period.of(first, last)
    assert period.since and period.until
    return period.since, period.until
