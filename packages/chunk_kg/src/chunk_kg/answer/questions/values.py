"""Years, dates and amounts in a few words, read so that two can be compared."""

import calendar
import re
from typing import NamedTuple

from chunk_kg.records.period import MONTH, YEAR

_MONTHS = [name.lower() for name in calendar.month_abbr]
_MONTH = re.compile(rf"\b{MONTH}\b", re.IGNORECASE)
_YEARS = re.compile(rf"(?<![\d.,$])(?P<whole>1[5-8]\d\d|{YEAR})(?!\d|[.,]\d)|\bFY?\s?'?(?P<short>\d\d)\b")
_ANY_YEAR = re.compile(r"(?<![\d.$])(?<!\d,)\d{3,4}(?![.,]?\d)")
_DAY = re.compile(r"(?<!\d)\d{1,2}(?!\d)")
_BEFORE_OUR_ERA = re.compile(r"\bB\.?C")
_NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_AMOUNT = re.compile(
    rf"(?P<sign>^\W?\s?\((?=[\d,.]+\))|(?<!\w)[-−])?(?P<currency>[$€£¥])?\s?"
    rf"(?P<number>\d[\d,]*(?:\.\d+)?|\b(?a:{'|'.join(_NUMBER_WORDS)})\b)"
    rf"\s?(?P<scale>(?a:{'|'.join(_SCALES)}))?\s?(?P<unit>%|[a-z]+)?",
    re.IGNORECASE,
)
_DAYS_PER_YEAR = 365.25


class Measure(NamedTuple):
    """A value known to lie between `low` and `high`. Only those with one `unit` can be compared."""

    low: float
    high: float
    unit: str = ""


def find_years(text: str) -> set[int]:
    """The years that a text names, "FY19" included."""
    return {int(year["whole"] or f"20{year['short']}") for year in _YEARS.finditer(text)}


def read_date(text: str) -> Measure | None:
    """The first date, in years. A year alone spans all its days."""
    found = _ANY_YEAR.search(text)
    if not found:
        return None
    year = -int(found[0]) if _BEFORE_OUR_ERA.search(text) else int(found[0])
    month = _MONTH.search(text, 0, found.start())
    if not month:
        return Measure(year, year + 1 - 1 / _DAYS_PER_YEAR)
    start = year + (_MONTHS.index(month[0][:3].lower()) - 1) / 12
    day = _DAY.search(text, 0, found.start())
    first, last = (int(day[0]), int(day[0])) if day else (1, 30)
    return Measure(start + (first - 1) / (12 * 31), start + (last - 1) / (12 * 31))


def read_amount(text: str) -> Measure | None:
    """The first amount, with its currency or the word after it as its unit."""
    found = _AMOUNT.search(text)
    if not found:
        return None
    number = found["number"].lower()
    value = _NUMBER_WORDS.index(number) if number in _NUMBER_WORDS else float(number.replace(",", ""))
    value *= _SCALES.get((found["scale"] or "").lower(), 1) * (-1 if found["sign"] else 1)
    unit = found["currency"] or (found["unit"] or "").lower().replace("percent", "%")
    return Measure(value, value, unit[:1])
