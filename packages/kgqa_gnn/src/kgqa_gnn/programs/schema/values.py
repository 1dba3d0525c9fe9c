"""Numbers, dates and times of day among a KB's names."""

import re
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from kgqa_gnn.data.arrays import Flags, Floats, Ints
from kgqa_gnn.data.notation import DAY, looks_like_value, read_scales

Sort = Literal["thing", "number", "date", "clock", "flag"]
ORDERED: tuple[Sort, ...] = ("number", "date", "clock")
TRUE_WORDS = ("true", "yes", "y")
_YEAR = r"^\d{3,4}(\.0+)?\s?(s|AD|CE)?$"
_FLAG_WORDS = (*TRUE_WORDS, "false", "no", "n")
_NAMES_A_TIME = re.compile(r"(year|date)\b|\b(born|birth|since)\b")
_NAMES_AN_EVENT = re.compile(r"[^e]ed\b|built")  # "founded", but not "speed".
_NAMES_AN_AMOUNT = re.compile(
    r"\b(amount|area|capacity|cost|count|distance|elevation|fee|height|length|number|population|price|rating"
    r"|rent|salary|score|size|speed|weight)\b"
)
_SHARE_OF_ONE_SORT = 0.8


class Values(NamedTuple):
    """For each node: its place on a scale or NaN, what it looks like, and a code for its unit."""

    numbers: Floats
    is_date: Flags
    is_clock: Flags
    is_flag: Flags
    may_be_year: Flags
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
        return "date" if self.is_date[known].any() or self._are_years(known, relation) else "number"

    def _are_years(self, nodes: Ints, relation: str) -> bool:
        """Numbers such as 1850 are years unless the relation names an amount. 850 is one only by its name."""
        if _NAMES_A_TIME.search(relation):
            earliest = 500
        elif _NAMES_AN_AMOUNT.search(relation):
            return False
        else:
            earliest = 500 if _NAMES_AN_EVENT.search(relation) else 1700
        numbers = self.numbers[nodes]
        return bool((self.may_be_year[nodes] & (numbers >= earliest) & (numbers <= 2100)).all())


def day_number(year: int, month: int = 1, day: int = 1) -> float:
    return year + ((month - 1) * 31 + day - 1) * DAY


def read_values(names: pl.Series, triples: Ints) -> Values:
    """A value is read among the other tails of its relation. One that two relations read apart has none."""
    is_value = pl.select(looks_like_value(pl.lit(names))).to_series().to_numpy()
    to_values = triples[is_value[triples[:, 2]]]
    tails = pl.DataFrame({"node": to_values[:, 2], "relation": to_values[:, 1]}).unique()
    cells = pl.DataFrame({"node": np.flatnonzero(is_value)}).join(tails, on="node", how="left")
    read = read_scales(cells.with_columns(text=names.gather(cells["node"])))
    read = read.filter(pl.col("number").is_not_null() & (pl.col("number").n_unique().over("node") == 1))
    nodes = read["node"].to_numpy()

    size = len(names)
    values = Values(
        numbers=np.full(size, np.nan),
        is_date=np.zeros(size, np.bool_),
        is_clock=np.zeros(size, np.bool_),
        is_flag=names.str.to_lowercase().is_in(_FLAG_WORDS).to_numpy(),
        may_be_year=np.zeros(size, np.bool_),
        units=np.zeros(size, int),
    )
    values.numbers[nodes] = read["number"].to_numpy()
    values.is_date[nodes] = read["is_date"].to_numpy()
    values.is_clock[nodes] = read["is_clock"].to_numpy()
    values.may_be_year[nodes] = read["text"].str.contains(_YEAR).to_numpy()
    values.units[nodes] = read["unit"].rank("dense").to_numpy()
    return values


def write_number(number: float) -> str:
    """Exact where four decimals hold it, and else to two decimals or three digits, whichever is finer."""
    if abs(number - round(number, 4)) > 1e-9 * max(abs(number), 1e-3):
        number = round(number, 2) if abs(number) >= 1 else float(f"{number:.3g}")
    text = np.format_float_positional(number, precision=9 if abs(number) < 1 else 4, trim="-")
    return "0" if text == "-0" else text
