"""The date of an event as its sentence gives it: a year, a month or a day, in ISO form."""

import calendar
import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from chunk_kg.records.period import MONTH, Period
from evigraph_common.errors import InputError

EVENT_DATE = r"^\d{4}(?:-\d\d){0,2}$"

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MONTHS = {name: number for number, name in enumerate(calendar.month_abbr) if name}
_MONTH = rf"(?P<month>{MONTH})\b(?:\s?\.(?=\s\d))?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)\b(?![,.]\d|\s?%|\s(?:million|billion|shares))"
_WHICH_YEAR = r"(?:of\s)?(?P<which>last|this|next)\syear"
# Most exact first: a later pattern cannot take the words of an earlier one.
_PATTERNS = [
    re.compile(rf"(?<![\w$€£])(?:{pattern})".replace(r"\s", r"\s+").replace(r"\s+?", r"\s*"))
    for pattern in (
        r"(?P<year>\d{4})-(?P<month>[01]\d)-(?P<day>[0-3]\d)\b",
        rf"{_MONTH}\s{_DAY}\s?,?\s?{_YEAR}",
        rf"{_DAY}\s(?:of\s)?{_MONTH}\s?,?\s{_YEAR}",
        rf"{MONTH}\sand\s{MONTH}\s{_YEAR}",
        rf"{_MONTH}\s?,?\s(?:of\s)?{_YEAR}",
        rf"{_MONTH}\s{_WHICH_YEAR}",
        rf"(?P<near>(?i:last|this|next))\s{_MONTH}",
        rf"{_MONTH}\s{_DAY}",
        rf"{_DAY}\s{_MONTH}",
        rf"(?i:in|since|during|effective|from|early|late)\s{_MONTH}(?!\s[A-Z])",
        _YEAR,
        r"(?i:(?P<which>last|this|next)\s(?P<unit>year|month))\b(?!['’]s\s(?:same|period))",
        rf"(?i:(?P<count>{'|'.join(_COUNTS)}|\d\d?)\s(?P<unit>year|month)s?\sago)",
        r"(?i:(?P<word>today|yesterday))\b(?!['’])",
        rf"(?:(?P<near>(?i:last|next))\s)?(?P<weekday>{'|'.join(_WEEKDAYS)})\b(?!\s?,?\s(?:\d|[A-Z][a-z]+\.?\s\d))",
    )
]
# The date of something else: a term, a comparison or the end of a span.
_OTHER_MATTER = re.compile(
    r"""\b(?:due|matur\w+|expir\w+|payable|through|until|till|by|before|after|to|than|versus|vs\.?|record
    |(?:compared|comparison)\s+with|(?:up|down)\s+from|Act|Plan|(?<!effective\s)(?<!dated\s)as\s+of)
    \s+(?:(?:in|on|of|the|end|fiscal|year|early|late|mid)[\s-]+){0,4}$""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMES_A_THING = re.compile(
    r"\s+(?:[A-Z][a-z]+\s+){0,3}(?:Plan|Notes?|Act|Form|Program|Agreement)\b|\s+model"
)
_DATING_WORD = re.compile(
    r"""(?:\b(?:in|on|during|since|from|of|effective|dated|fiscal|year|early|late|mid|quarter|for|its|the|a|his
    |her|their|around|between|Q[1-4]|spring|summer|autumn|fall|winter)|['’]s|\()[\s-]*$""",
    re.VERBOSE | re.IGNORECASE,
)
# "The next year" is counted from the story's own time, and not from the document's date.
_DETERMINER = re.compile(r"(?:\b(?:the|its|his|her|their|our)|['’]s)\s+$", re.IGNORECASE)
# "Twenty-five years ago", "1.5 years ago" and "half a year ago" only end in a count.
_PART_OF_A_COUNT = re.compile(r"(?:\w[-–]|\d[.,]|(?:ty|half)\s+)$", re.IGNORECASE)
_REACH = 40


class StatedDate(NamedTuple):
    """`date` is None where the words are relative and the document has no date."""

    start: int
    end: int
    date: str | None


def find_dates(text: str, today: dt.date | None, *, ahead: bool = False) -> list[StatedDate]:
    """The dates in a sentence that may date an event, in order.

    `today` is the document's date. With `ahead`, a bare "in March" is the next one and not the last.
    """
    found = []
    for match in _matches(text):
        before = text[max(0, match.start() - _REACH) : match.start()]
        if not _may_date_an_event(match, before):
            continue
        with suppress(ValueError, OverflowError):  # Such as February 30.
            date = _resolve(match.groupdict(default=""), today, ahead)
            # In "the year ended June 30, 2019" the day is the period's, and not the event's.
            if date and before.rstrip().endswith(("ended", "ending")):
                date = date[:4]
            found.append(StatedDate(*match.span(), date))
    return sorted(found, key=lambda stated: stated.start)


def days_of(event_date: str) -> Period:
    """From the first to the last day of a year, a month or a day."""
    return Period.of(event_date, event_date)


def first_day(event_date: str) -> dt.date:
    return dt.date.fromisoformat(f"{event_date}-01-01"[:10])


def is_event_date(value: object) -> bool:
    with suppress(InputError):
        return isinstance(value, str) and bool(re.match(EVENT_DATE, value) and days_of(value))
    return False


def _matches(text: str) -> Iterator[re.Match[str]]:
    taken: set[int] = set()
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            if taken.isdisjoint(span := range(*match.span())):
                taken.update(span)
                yield match


def _may_date_an_event(match: re.Match[str], before: str) -> bool:
    if _OTHER_MATTER.search(before):
        return False
    if match[0].isdecimal():
        return bool(_DATING_WORD.search(before)) and not _NAMES_A_THING.match(match.string, match.end())
    if match[0].lower().startswith(("last", "next")):
        return not _DETERMINER.search(before)
    return "count" not in match.groupdict() or not _PART_OF_A_COUNT.search(before)


def _resolve(parts: dict[str, str], today: dt.date | None, ahead: bool) -> str | None:
    name = parts.get("month", "")
    month = int(name) if name.isdecimal() else _MONTHS.get(name[:3])
    day = int(parts.get("day", 0))
    if "year" in parts:
        return _iso(int(parts["year"]), month, day)
    if today is None:
        return None
    if "word" in parts:
        return str(today - dt.timedelta(parts["word"].lower() == "yesterday"))
    if "weekday" in parts:
        return str(_day_of(parts["weekday"], parts["near"].lower(), today, ahead))
    if month and "which" not in parts:
        return _iso(_year_of(month, day, parts.get("near", "").lower(), today, ahead), month, day)
    steps = _steps(parts)
    if parts.get("unit", "year").lower() == "year":
        return _iso(today.year + steps, month, day)
    year, index = divmod(today.year * 12 + today.month - 1 + steps, 12)
    return _iso(year, index + 1, day)


def _steps(parts: dict[str, str]) -> int:
    if count := parts.get("count", "").lower():
        return -(int(count) if count.isdecimal() else _COUNTS.index(count) + 1)
    return ("last", "this", "next").index(parts["which"].lower()) - 1


def _day_of(weekday: str, near: str, today: dt.date, ahead: bool) -> dt.date:
    """The day of "on Friday", "last Friday" or "next Friday". Only the first can be today."""
    is_ahead = near == "next" if near else ahead
    step = dt.timedelta(1 if is_ahead else -1)
    day = today + step if near else today
    while _WEEKDAYS[day.weekday()] != weekday:
        day += step
    return day


def _year_of(month: int, day: int, near: str, today: dt.date, ahead: bool) -> int:
    """Of a month without a year, as in "last March" and "on March 4"."""
    if near == "this":
        return today.year
    if near == "last":
        return today.year - (month >= today.month)
    if near == "next":
        return today.year + (month <= today.month)
    stated, present = (month, day or today.day), (today.month, today.day)
    return today.year + (stated < present) if ahead else today.year - (stated > present)


def _iso(year: int, month: int | None, day: int) -> str:
    whole = dt.date(year, month or 1, day or 1).isoformat()
    return whole if day else whole[:7] if month else whole[:4]
