"""Dates as users and documents write them."""

import datetime as dt
import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath

logger = logging.getLogger(__name__)

DateLike = dt.date | str

_LONGEST = 60
_LEAP_DEFAULT = dt.datetime(2004, 1, 1)
_OTHER_DEFAULT = dt.datetime(2008, 3, 3)
_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:/]|\.\d)")
_ORDERS = ("dmy", "mdy", "ymd")
_SERIAL_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?")
_YEARS_IN_DOUBT = 20


def parse_date(value: DateLike) -> dt.date:
    """A whole date. One that reads two ways, as 01/02/2024 does, is refused."""
    if isinstance(value, dt.date):
        return value.date() if isinstance(value, dt.datetime) else value
    text = " ".join(value.split())
    readings = _numeric_readings(text)
    return _only_date(text, readings.values()) if readings else _parse_spelled(text)


class _Witness(NamedTuple):
    """A date that rules out some orders of day, month and year."""

    line: int
    text: str


class DateColumn:
    """The dates of one file, in which `1/25/2024` settles how `3/4/2024` reads.

    Dates with different separators have different authors, and say nothing of each other.
    """

    def __init__(self, cells: Iterable[tuple[int, str]], path: StrPath) -> None:
        """`cells` holds each date's line and text."""
        self._path = path
        self._against: dict[str, dict[str, _Witness]] = defaultdict(dict)
        for line, cell in cells:
            text = " ".join(cell.split())
            if readings := _numeric_readings(text):
                for order in set(_ORDERS) - readings.keys():
                    self._against[_separator(text)].setdefault(order, _Witness(line, text))

    def parse(self, cell: str, line: int) -> dt.date:
        """One of the column's dates. If the others leave it in doubt, it is refused."""
        text = " ".join(cell.split())
        try:
            readings = _numeric_readings(text)
            if len(set(readings.values())) < 2:
                return parse_date(text)
            against = self._against[_separator(text)]
            if left := [date for order, date in readings.items() if order not in against]:
                return _only_date(text, left, ", and no other date of the file shows which")
            return _only_date(text, readings.values(), f", and {_disagreement(against)}")
        except InputError as error:
            raise InputError(error.cause, self._path, line) from error

    def warn_of_mixed_orders(self) -> None:
        """For a column that was read whole, since each of its dates can be read only one way."""
        for against in self._against.values():
            if len(against) == len(_ORDERS):
                fix = "check them, or write them all as 2024-01-31"
                logger.warning("%s: %s; %s", self._path, _disagreement(against), fix)


def _disagreement(against: dict[str, _Witness]) -> str:
    first, second = (f"{text!r} on line {line}" for line, text in sorted([against["dmy"], against["mdy"]]))
    if first == second:
        second = "{1!r} on line {0}".format(*against["ymd"])
    return f"{first} and {second} put the day and the month in different places"


def _separator(text: str) -> str:
    found = _NUMERIC.search(text)
    return found[2] if found else ""


def _numeric_readings(text: str) -> dict[str, str]:
    """The text with its date in ISO form, by each order of day, month and year in which that is a date."""
    if len(text) > _LONGEST or not (found := _NUMERIC.search(text)):
        return {}
    readings = {}
    for order in _ORDERS:
        parts = dict(zip(order, found.group(1, 3, 4), strict=True))
        # Whoever puts the year first gives every part two digits.
        if order == "ymd" and any(len(part) != 2 for part in parts.values()):
            continue
        year = int(parts["y"]) if len(parts["y"]) == 4 else _latest_year(int(parts["y"]))
        with suppress(ValueError):
            date = dt.date(year, int(parts["m"]), int(parts["d"]))
            readings[order] = f"{text[: found.start()]}{date}{text[found.end() :]}"
    return readings


def _only_date(text: str, readings: Iterable[str], reason: str = "") -> dt.date:
    dates = sorted(set(map(_parse_spelled, readings)))
    if len(dates) > 1:
        raise InputError(
            f"{text!r} could be {' or '.join(map(str, dates))}{reason}; write it as one of those"
        )
    return _in_its_century(dates[0], text)


def _parse_spelled(text: str) -> dt.date:
    """A date in ISO form, or with a month's name."""
    with suppress(ValueError):
        return dt.datetime.fromisoformat(text).date()
    if _SERIAL_NUMBER.fullmatch(text):
        cause = f"{text!r} is a number, such as a spreadsheet keeps for a date"
        raise InputError(f"{cause}; format the column as dates, or write it as 2024-01-31")
    from dateutil import parser

    try:
        # Six digits are as often a year and a month.
        if len(text) > _LONGEST or (text.isdecimal() and len(text) == 6):
            raise ValueError(text)
        first = parser.parse(text, default=_LEAP_DEFAULT, ignoretz=True).date()
        if first != parser.parse(text, default=_OTHER_DEFAULT, ignoretz=True).date():
            raise ValueError(text)
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{text[:_LONGEST]!r} is not a whole date; write it as 2024-01-31") from error
    if not re.match(r"\d{4}", text):
        has_month_name = bool(re.search("[a-zA-Z]{3}", text))
        for day_first, year_first in ((True, False), (False, not has_month_name)):
            with suppress(parser.ParserError):
                second = parser.parse(text, ignoretz=True, dayfirst=day_first, yearfirst=year_first).date()
                if second != first:
                    raise InputError(f"{text!r} could be {first} or {second}; write it as one of those")
    return _in_its_century(first, text)


def _latest_year(last_digits: int) -> int:
    """The latest year that ends so, up to the next one: documents are not from the future."""
    next_year = dt.date.today().year + 1
    return next_year - (next_year - last_digits) % 100


def _in_its_century(date: dt.date, text: str) -> dt.date:
    """A year of two digits is a past one, unless it may as well be one of the next few."""
    if f"{date.year:04}" in text:
        return date
    year = _latest_year(date.year % 100)
    if year + 100 <= dt.date.today().year + _YEARS_IN_DOUBT:
        raise InputError(f"{text!r} could be in {year} or {year + 100}; write it as one of those")
    return date.replace(year=year)
