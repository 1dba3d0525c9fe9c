"""The numbers and dates that a question states."""

import calendar
import re
from collections.abc import Mapping
from typing import NamedTuple

from kgqa_gnn.data.notation import DAY
from kgqa_gnn.programs.bits import end_of, run_of
from kgqa_gnn.programs.reading.english import singular
from kgqa_gnn.programs.reading.words import Word, text_at
from kgqa_gnn.programs.schema.values import Sort, day_number

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: at for at, word in enumerate(_SMALL.split())} | {"once": 1, "twice": 2, "dozen": 12}
_NUMBER_WORDS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name: at for at, full in enumerate(_MONTH_NAMES.split(), 1) for name in (full, full[:3])}
_DAY = re.compile(r"(\d\d?)(st|nd|rd|th)?")
_YEAR = re.compile(r"[12]\d{3}")
_SCALE_WORDS = ("hundred", "thousand", "million", "billion")
_CURRENCY_SIGNS = ("$", "€", "£")
# A hyphen that clings to the word before it is no minus, as in "5-10".
_SIGNS = re.compile(r"(?:(?<![^\s(<>=])[-−][$€£]?|[$€£][-−]?|)\Z")
CURRENCIES = (*_CURRENCY_SIGNS, "dollar", "usd", "euro", "eur", "gbp")
_UNITS: tuple[Mapping[str, float], ...] = (
    {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3_600, "day": 86_400, "week": 604_800},
    {"month": 1, "year": 12},
    {"mm": 0.001, "cm": 0.01, "m": 1, "metre": 1, "meter": 1, "km": 1e3, "kilometre": 1e3, "kilometer": 1e3}
    | {"foot": 0.3048, "ft": 0.3048, "mile": 1_609.344},
    {"mg": 0.001, "g": 1, "gram": 1, "kg": 1e3, "kilo": 1e3, "kilogram": 1e3, "tonne": 1e6, "lb": 453.592},
    dict.fromkeys(CURRENCIES, 1),
    {"percent": 1},
)
_TINY = 1e-7


class Quantity(NamedTuple):
    """A number, or a period from `low` up to `high`. `sorts` are the values that it can be compared with."""

    words: int
    low: float
    high: float
    sorts: tuple[Sort, ...]
    unit: str = ""

    def suits(self, relation: str) -> bool:
        """False where the relation's name gives a unit that its own cannot be turned into."""
        names = set(map(singular, relation.split()))
        theirs = [units for units in _UNITS if names & units.keys()]
        return not theirs or not is_unit(self.unit) or any(self.unit in units for units in theirs)

    def bounds(self, sort: Sort, relation: str) -> tuple[float, float]:
        """The values that equal it, in the unit that the relation's name gives."""
        if sort == "date":
            return self.low - _TINY, self.high - _TINY
        scale = 1.0
        names = [singular(word) for word in relation.split()]
        for units in _UNITS:
            if self.unit in units:
                scale = next((units[self.unit] / units[name] for name in names if name in units), 1.0)
        scale /= next((_SCALES[name] for name in names if name in ("thousand", "million", "billion")), 1)
        return self.low * scale - _TINY, self.low * scale + _TINY


def is_unit(word: str) -> bool:
    return any(singular(word) in units for units in _UNITS)


def find_quantities(words: list[Word], text: str) -> list[Quantity]:
    found: list[Quantity] = []
    at = 0
    while at < len(words):
        if quantity := _date(words, at) or _clock(words, at) or _number(words, at, text):
            found.append(quantity)
        at = end_of(quantity.words) if quantity else at + 1
    return found


def _period(start: int, end: int, year: int, month: int, day: int | None) -> Quantity | None:
    if not 1 <= month <= 12 or not 1 <= (day or 1) <= calendar.monthrange(year, month)[1]:
        return None
    low = day_number(year, month, day or 1)
    return Quantity(run_of(start, end), low, low + (DAY if day else 31 * DAY), ("date",))


def _date(words: list[Word], at: int) -> Quantity | None:
    first, second, third = (text_at(words, at + offset) for offset in range(3))
    if iso := re.fullmatch(r"([12]\d{3})-(\d\d)(?:-(\d\d))?", first):
        return _period(at, at + 1, int(iso[1]), int(iso[2]), int(iso[3]) if iso[3] else None)
    if decade := re.fullmatch(r"(\d\d)?(\d0)s", first):
        year = int((decade[1] or ("19" if decade[2] >= "30" else "20")) + decade[2])
        return Quantity(1 << at, year, year + 10, ("date",))
    if second == "century" and (century := _DAY.fullmatch(first)):
        return Quantity(run_of(at, at + 2), int(century[1]) * 100 - 100, int(century[1]) * 100, ("date",))
    if first in _MONTHS and _YEAR.fullmatch(second):
        return _period(at, at + 2, int(second), _MONTHS[first], None)
    for month, day in ((first, second), (second, first)):
        if month in _MONTHS and (number := _DAY.fullmatch(day)) and _YEAR.fullmatch(third):
            return _period(at, at + 3, int(third), _MONTHS[month], int(number[1]))
    return None


def _clock(words: list[Word], at: int) -> Quantity | None:
    end = at + 2 if text_at(words, at + 1) in ("am", "pm") else at + 1
    clock = re.fullmatch(r"(\d\d?)(?::(\d\d))?(am|pm)?", "".join(word.text for word in words[at:end]))
    if not clock or not (clock[2] or clock[3]):
        return None
    hours = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
    time = hours + int(clock[2] or 0) / 60
    return Quantity(run_of(at, end), time, time, ("clock",))


def _number(words: list[Word], at: int, text: str) -> Quantity | None:
    signs = _SIGNS.search(text, max(words[at].start - 3, 0), words[at].start)
    assert signs
    currency = signs[0].strip("-−")
    number, unit = _in_digits(words[at].text, currency, is_negative=currency != signs[0]) or (
        _in_words(words, at),
        "",
    )
    if number is None:
        return None
    end = at + 1
    while (scale := text_at(words, end)) in _SCALE_WORDS:
        number, end = number * _SCALES[scale], end + 1
    unit = currency or singular(unit or text_at(words, end))
    may_be_year = _YEAR.fullmatch(words[at].text) and not is_unit(unit)
    sorts: tuple[Sort, ...] = ("date", "number") if may_be_year else ("number",)
    return Quantity(run_of(at, end), number, number + 1, sorts, unit)


def _in_digits(word: str, currency: str, *, is_negative: bool) -> tuple[float, str] | None:
    """A number, and the unit that is joined to it."""
    digits = re.fullmatch(r"([0-9][0-9,]*(?:\.[0-9]+)?|\.[0-9]+)([a-z]*)", word)
    if not digits:
        return None
    number, suffix = float(digits[1].replace(",", "")), digits[2]
    if is_negative:
        number = -number
    # "5m" is five million where it is money, and else five metres.
    if suffix in _SCALES and (suffix != "m" or currency):
        return number * _SCALES[suffix], ""
    return (number, suffix) if not suffix or is_unit(suffix) else None


def _in_words(words: list[Word], at: int) -> float | None:
    before, word, after = (text_at(words, at + offset) for offset in (-1, 0, 1))
    if word in _NUMBER_WORDS and (word != "one" or before in ("than", "least", "exactly", "only")):
        return _NUMBER_WORDS[word]
    return 1 if word in ("a", "an", "one") and after in (*_SCALE_WORDS, "hour") else None
