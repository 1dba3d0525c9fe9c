"""Numbers, dates and times of day among a KB's names."""

import re
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from kgqa_gnn.data.arrays import Flags, Floats, Ints

Sort = Literal["thing", "number", "date", "clock", "flag"]
ORDERED: tuple[Sort, ...] = ("number", "date", "clock")
TRUE_WORDS = ("true", "yes", "y")

DAY = 1 / 372  # A date is a year and a fraction, in which every month has 31 days.

_NUMBER = r"^([$€£]?)\s?([-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?)\s?(%|[a-zA-Z/²]{0,10})$"
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d, %Y", "%d %b %Y", "%b %d, %Y", "%d.%m.%Y")
_SLASHED_FORMATS = ("%d/%m/%Y", "%m/%d/%Y")
_FLAG_WORDS = (*TRUE_WORDS, "false", "no", "n")
_TIME_WORD = re.compile(r"year|date|born|birth|since|ed\b|built")
_LONGEST_VALUE = 32
_SHARE_OF_ONE_SORT = 0.8


class Values(NamedTuple):
    """For each node: its place on a scale or NaN, what it looks like, and a code for its unit."""

    numbers: Floats
    is_date: Flags
    is_clock: Flags
    is_flag: Flags
    units: Ints

    def sort_of(self, tails: Ints, relation: str) -> Sort:
        """What the tails of a relation are. Numbers in mixed units cannot be compared, so they are things."""
        looks: dict[Sort, Flags] = {"flag": self.is_flag, "clock": self.is_clock}
        for sort, flags in looks.items():
            if flags[tails].mean() >= _SHARE_OF_ONE_SORT:
                return sort
        known = tails[~np.isnan(self.numbers[tails])]
        if len(known) < _SHARE_OF_ONE_SORT * len(tails) or np.ptp(self.units[known]):
            return "thing"
        numbers = self.numbers[known]
        earliest = 500 if _TIME_WORD.search(relation) else 1700
        are_years = ((numbers >= earliest) & (numbers <= 2100) & (numbers % 1 == 0)).all()
        return "date" if are_years or self.is_date[known].any() else "number"


def day_number(year: int, month: int = 1, day: int = 1) -> float:
    return year + ((month - 1) * 31 + day - 1) * DAY


def read_values(names: pl.Series) -> Values:
    is_short = names.str.len_bytes() <= _LONGEST_VALUE
    nodes = np.flatnonzero((is_short & names.str.contains(r"^(?:\W{0,2}|\w+ )\d")).to_numpy())
    texts = names.gather(nodes)
    sign, digits, unit = texts.str.extract_groups(_NUMBER).struct.unnest().iter_columns()
    amounts = digits.str.replace_all(",", "").cast(pl.Float64, strict=False)
    hours, minutes = texts.str.extract_groups(r"^(\d\d?):(\d\d)(?::00)?$").struct.unnest().iter_columns()
    clocks = hours.cast(pl.Float64, strict=False) + minutes.cast(pl.Float64, strict=False) / 60
    dates = _read_dates(texts)

    size = len(names)
    is_flag = names.str.to_lowercase().is_in(_FLAG_WORDS).to_numpy()
    values = Values(
        np.full(size, np.nan),
        np.zeros(size, np.bool_),
        np.zeros(size, np.bool_),
        is_flag,
        np.zeros(size, int),
    )
    values.numbers[nodes] = dates.fill_null(clocks).fill_null(amounts).to_numpy()
    values.is_date[nodes] = dates.is_not_null().to_numpy()
    values.is_clock[nodes] = clocks.is_not_null().to_numpy()
    values.units[nodes] = (sign + unit.str.strip_suffix("s")).fill_null("").rank("dense").to_numpy()
    return values


def _read_dates(texts: pl.Series) -> pl.Series:
    """01/02/2024 is a date only where the KB's other dates show which number is the month."""
    days = texts.str.replace(r"^(\d{4}-\d\d-\d\d)[T Z].*", "$1").str.replace(r"^(\d{4}-\d\d)$", "$1-01")
    days = days.set(~days.str.contains(r"\d{4}"), None)
    slashed = int(days.str.contains(r"^\d\d?/\d\d?/\d{4}$").sum())
    sound = [form for form in _SLASHED_FORMATS if days.str.to_date(form, strict=False).count() == slashed]
    forms = [*_DATE_FORMATS, *(sound if len(sound) == 1 else ())]
    dates = pl.select(pl.coalesce(days.str.to_date(form, strict=False) for form in forms)).to_series()
    return dates.dt.year() + ((dates.dt.month().cast(pl.Int32) - 1) * 31 + dates.dt.day() - 1) * DAY


def write_number(number: float) -> str:
    """Exact where four decimals hold it, and else to two decimals or three digits, whichever is finer."""
    if abs(number - round(number, 4)) > 1e-9 * max(abs(number), 1e-3):
        number = round(number, 2) if abs(number) >= 1 else float(f"{number:.3g}")
    return np.format_float_positional(number, precision=9 if abs(number) < 1 else 4, trim="-")
