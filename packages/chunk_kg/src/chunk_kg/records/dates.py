"""Dates as users and documents write them."""

import datetime as dt
import re
from contextlib import suppress

from evigraph_common.errors import InputError

DateLike = dt.date | str

_LONGEST = 60
_LEAP_DEFAULT = dt.datetime(2004, 1, 1)
_OTHER_DEFAULT = dt.datetime(2008, 3, 3)


def parse_date(value: DateLike) -> dt.date:
    """A whole date. One that reads two ways, as 01/02/2024 does, is refused."""
    if isinstance(value, dt.date):
        return value.date() if isinstance(value, dt.datetime) else value
    text = " ".join(value.split())
    with suppress(ValueError):
        return dt.datetime.fromisoformat(text).date()
    from dateutil import parser

    try:
        if len(text) > _LONGEST:
            raise ValueError(text)
        first = parser.parse(text, default=_LEAP_DEFAULT, ignoretz=True).date()
        if first != parser.parse(text, default=_OTHER_DEFAULT, ignoretz=True).date():
            raise ValueError(text)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{text[:_LONGEST]!r} is not a whole date; write it as 2024-01-31") from error
    if not re.match(r"\d{4}", text):
        has_month_name = bool(re.search("[a-zA-Z]{3}", text))
        for day_first, year_first in ((True, False), (False, not has_month_name)):
            second = parser.parse(text, ignoretz=True, dayfirst=day_first, yearfirst=year_first).date()
            if second != first:
                raise InputError(f"{text!r} could be {first} or {second}; write it as one of those")
    return first
