"""Numbers, dates and times of day as a KB writes them.

`3/4/2024` and `1.500` read two ways. A relation is a column, whose other values show which way is meant.
"""

import logging

import polars as pl

from evigraph_common.files import StrPath
from evigraph_common.tables import LINE

logger = logging.getLogger(__name__)

DAY = 1 / 372  # A date is a year and a fraction, in which every month has 31 days.

_LONGEST_VALUE = 40
_MOST_WARNINGS = 5
_AMOUNT = (
    r"^(?<sign>[-+]?)(?<currency>[$€£]?) ?(?<inner_sign>[-+]?)(?<digits>\d(?:[\d.,' ]*\d)?|\.\d+)"
    r"(?<exponent>(?:[eE][-+]?\d+)?) ?(?<unit>[%$€£]|[a-zA-Z/²°]{0,10})$"
)
_NUMERIC_DATE = r"^(\d\d?)([./-])(\d\d?)[./-](\d{4})$"
_SHORT_YEAR = r"^\d\d?(?:/\d\d?/|-[A-Za-z]{3}-)\d\d$|^\d\d\.\d\d\.\d\d$"
_TIME_OF_A_DATE = r"(?:[T ]|, )\d\d?:\d\d.*$|Z$"
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d, %Y", "%d %b %Y", "%b %d, %Y", "%d-%b-%Y")
_ADVICE = {
    "date": "has its day or its month first, and the KB's other dates do not agree on which, or do not show "
    "it; write dates as 2024-01-31",
    "year": "does not name its century; write dates as 2024-01-31",
    "number": "has a decimal mark or a thousands mark, and the other numbers do not settle which; write "
    "numbers as 1234.5",
    None: "is no number or date, as most values of its relation are; write it as 1234.5 or 2024-01-31",
}


def looks_like_value(text: pl.Expr) -> pl.Expr:
    """A quick test that passes every number, date and time of day, and few names."""
    return (text.str.len_bytes() <= _LONGEST_VALUE) & text.str.contains(r"^(?:\W{0,3}|\w+ )\d")


def read_scales(cells: pl.DataFrame) -> pl.DataFrame:
    """Add to rows of `relation` and `text` what the text stands for.

    That is its place on a scale as `number`, `is_date`, `is_clock` and its `unit`. Where it reads two ways,
    the number is null and `doubt` is a key of `_ADVICE`.
    """
    text = cells["text"].str.replace_all("[\u00a0\u202f]", " ").str.replace("−", "-", literal=True)
    dates = _read_dates(text, cells["relation"])
    amounts = _read_amounts(text, cells["relation"])
    clocks = _read_clocks(text)
    return cells.with_columns(
        number=dates["number"].fill_null(clocks).fill_null(amounts["number"]),
        is_date=dates["number"].is_not_null(),
        is_clock=clocks.is_not_null(),
        unit=amounts["unit"].fill_null(""),
        doubt=dates["doubt"].fill_null(amounts["doubt"]),
    )


def _only(reading: str, other: str) -> pl.Expr:
    """Whether any text can be read in the one way and not in the other."""
    return (pl.col(reading).is_not_null() & pl.col(other).is_null()).any()


def _settled(first: str, second: str, shows_first: pl.Expr, shows_second: pl.Expr) -> pl.Expr:
    """A text's only reading, or the one that the other texts show. Null if they show neither, or both."""
    return (
        pl.when((pl.col(first) != pl.col(second)).fill_null(False).not_())
        .then(pl.coalesce(first, second))
        .when(shows_first != shows_second)
        .then(pl.when(shows_first).then(first).otherwise(second))
    )


def _read_dates(text: pl.Series, relation: pl.Series) -> pl.DataFrame:
    """Where a relation shows no order, the KB's other relations may. With points, the day comes first."""
    days = text.str.replace(_TIME_OF_A_DATE, "").str.replace(r"^(\d{4}-\d\d)$", "$1-01")
    has_short_year = days.str.contains(_SHORT_YEAR)
    days = days.set(~days.str.contains(r"\d{4}") | days.str.contains(r"^\d+$"), None)
    numeric = days.set(~days.str.contains(_NUMERIC_DATE).fill_null(False), None)
    spelled = days.set(numeric.is_not_null(), None)
    readings = pl.DataFrame({"relation": relation, "short_year": has_short_year}).with_columns(
        separator=numeric.str.extract(_NUMERIC_DATE, 2),
        day_first=numeric.str.replace(_NUMERIC_DATE, "$4-$3-$1").str.to_date("%Y-%m-%d", strict=False),
        month_first=numeric.str.replace(_NUMERIC_DATE, "$4-$1-$3").str.to_date("%Y-%m-%d", strict=False),
        spelled=pl.coalesce(spelled.str.to_date(form, strict=False) for form in _DATE_FORMATS),
    )
    day_only, month_only = _only("day_first", "month_first"), _only("month_first", "day_first")
    has_own_order = (day_only | month_only).over("relation", "separator")
    shows_day, shows_month = (
        pl.when(has_own_order).then(only.over("relation", "separator")).otherwise(only.over("separator"))
        for only in (day_only, month_only)
    )
    shows_day = shows_day | ((pl.col("separator") == ".") & ~shows_month)
    dates = readings.with_columns(
        date=pl.coalesce("spelled", _settled("day_first", "month_first", shows_day, shows_month))
    )
    date = pl.col("date").dt
    days_before = (date.month().cast(pl.Int32) - 1) * 31 + date.day() - 1
    return dates.select(
        number=date.year() + (days_before + _hours_of_dates(text) / 24) * DAY,
        doubt=pl.when("short_year")
        .then(pl.lit("year"))
        .when(pl.col("date").is_null() & pl.col("day_first").is_not_null())
        .then(pl.lit("date")),
    )


def _hours_of_dates(text: pl.Series) -> pl.Series:
    """The time of day that follows each date, to the minute and whatever its zone, or 0."""
    time = text.str.extract(r"[T ]((?:[01]?\d|2[0-3]):[0-5]\d(?::\d\d)?(?: ?(?i:[ap]m))?)")
    return _read_clocks(time.str.replace(r"(:\d\d):\d\d", "$1")).fill_null(0)


def _with_marks(decimal: str, thousands: str) -> pl.Expr:
    """The number that `digits` and `exponent` make under one choice of marks."""
    form = rf"^(?:[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+|\d*)(?:[{decimal}]\d+)?$"
    digits = pl.when(pl.col("digits").str.contains(form)).then("digits")
    plain = digits.str.replace_all(f"[{thousands}' ]", "").str.replace(",", ".", literal=True)
    return (plain + pl.col("exponent")).cast(pl.Float64, strict=False)


def _read_amounts(text: pl.Series, relation: pl.Series) -> pl.DataFrame:
    """A relation that shows no decimal mark has the point, unless the KB shows the comma and only that."""
    # Accountants put a negative number in brackets, and others a year.
    signed = text.str.replace(r"^\((\d{4})\)$", "").str.replace(r"^\(([^-+]+)\)$", "-$1")
    parts = signed.str.extract_groups(_AMOUNT).struct.unnest().with_columns(relation=relation)
    readings = parts.with_columns(point=_with_marks(".", ","), comma=_with_marks(",", "."))
    point_only, comma_only = _only("point", "comma"), _only("comma", "point")
    shows_comma = comma_only.over("relation")
    shows_point = point_only.over("relation") | (~shows_comma & (point_only | ~comma_only))
    amounts = readings.with_columns(size=_settled("point", "comma", shows_point, shows_comma))
    is_negative = (pl.col("sign") == "-") | (pl.col("inner_sign") == "-")
    size = pl.when(pl.col("size").is_finite()).then("size")
    return amounts.select(
        number=pl.when(is_negative).then(-size).otherwise(size),
        unit=pl.col("currency") + pl.col("unit").str.strip_suffix("s"),
        doubt=pl.when(pl.col("size").is_null() & pl.col("point").is_not_null()).then(pl.lit("number")),
    )


def _read_clocks(text: pl.Series) -> pl.Series:
    parts = text.str.extract_groups(r"^(?<hours>\d\d?):(?<minutes>\d\d)(?::00)? ?(?<half>(?i:[ap]m)?)$")
    hours, minutes = (pl.col(name).cast(pl.Float64, strict=False) for name in ("hours", "minutes"))
    half = pl.col("half").str.to_lowercase()
    of_the_day = pl.when(half == "").then(hours).otherwise(hours % 12 + 12 * (half == "pm"))
    return parts.struct.unnest().select(of_the_day + minutes / 60).to_series()


def warn_of_unread_values(triples: pl.DataFrame, path: StrPath) -> None:
    """Name the first value of each relation that comparisons and sums will leave out."""
    tails = triples.select("relation", text="tail", line=LINE if LINE in triples.columns else None)
    tails = tails.with_columns(is_whole=pl.col("text").cast(pl.Int64, strict=False).is_not_null())
    candidates = tails.filter(looks_like_value(pl.col("text")))
    read = read_scales(candidates.filter(~pl.col("is_whole")).select("relation", "text").unique())
    of_values = tails.filter(pl.col("relation").is_in(candidates["relation"].unique().implode()))
    rows = of_values.join(read, on=["relation", "text"], how="left", maintain_order="left")
    is_read = pl.col("is_whole") | pl.col("number").is_not_null()
    has_one_unit = pl.col("unit").fill_null("").filter(is_read).n_unique() == 1
    is_stray = ~is_read & ((is_read.mean() > 0.5) & has_one_unit).over("relation")
    unread = rows.filter(is_stray | pl.col("doubt").is_not_null())
    firsts = unread.group_by("relation", maintain_order=True).agg(
        pl.col("text", "line", "doubt").first(), pl.len()
    )
    for relation, text, line, doubt, count in firsts.head(_MOST_WARNINGS).iter_rows():
        place = f"{path}, line {line}" if line else path
        left_out = f"Comparisons and sums of {relation!r} cannot use {count:,} of its values"
        logger.warning("%s: %r %s. %s", place, text[:80], _ADVICE[doubt], left_out)
    if firsts.height > _MOST_WARNINGS:
        logger.warning("%s: %d more relations have such values", path, firsts.height - _MOST_WARNINGS)
