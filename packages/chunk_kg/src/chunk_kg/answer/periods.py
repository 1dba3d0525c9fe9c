"""The period that a question names: "in March 2024", "since 2023", "between 2022 and 2024"."""

import calendar
import datetime as dt
import re

from chunk_kg.records.period import MONTH, YEAR, Period
from evigraph_common.errors import InputError

_MONTHS = [name.lower() for name in calendar.month_abbr]
_QUARTERS = ("first", "second", "third", "fourth")
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:(?:{_DAY} )?{MONTH}\.?(?: {_DAY})?,? (?:of )?{YEAR}|{YEAR}-\d\d(?:-\d\d)?"
    rf"|(?:Q[1-4]|the (?a:{'|'.join(_QUARTERS)}) quarter)(?: of)? {YEAR}|(?:the year )?{YEAR})\b"
)
_PHRASE = re.compile(
    rf"\b(?:(?:between|from|in) (?P<first>{_DATE}) ?(?:and|or|to|through|until|[-–]) ?(?P<last>{_DATE})"
    rf"|(?P<word>(?a:in|during|on|of|from|for|since|after|before|prior to|until|through|up to))"
    rf" (?P<date>{_DATE})),?",
    re.IGNORECASE,
)
_ONE_DAY = dt.timedelta(1)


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
