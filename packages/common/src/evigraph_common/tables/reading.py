"""Tables as people save them, read as text so that `007`, `1e5` and `NA` stay what they are."""

import datetime as dt
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import polars as pl

from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, format_suffix, read_bytes, read_jsonl
from evigraph_common.tables.delimited import (
    Row,
    delimited_rows,
    find_separator,
    read_delimited_text,
    top_rows,
)
from evigraph_common.tables.formulas import unguard
from evigraph_common.tables.workbooks import open_workbook
from evigraph_common.text.names import column_key

LINE = "_line"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}


def is_table(path: StrPath) -> bool:
    """Whether a file's name ends in one of `TABLE_SUFFIXES`, gzipped or not."""
    return format_suffix(path) in TABLE_SUFFIXES


def table_suffix(path: StrPath) -> str:
    """A table's format. Any other name is an `InputError`."""
    if not is_table(path):
        raise InputError(f"is not a table; its name must end in {', '.join(TABLE_SUFFIXES)}", path)
    return format_suffix(path)


def find_table(folder: StrPath, stem: str) -> Path | None:
    """The folder's table called `stem`, in any format and letter case."""
    if not Path(folder).is_dir():
        raise InputError("is not a folder", folder)
    found = sorted(
        path for path in Path(folder).iterdir() if is_table(path) and path.name.lower().split(".")[0] == stem
    )
    if len(found) > 1:
        names = preview(path.name for path in found)
        raise InputError(f"holds more than one {stem} table ({names}); keep one", folder)
    return found[0] if found else None


def read_table(
    path: StrPath, required: Sequence[str] = (), optional: Sequence[str] = (), *, sheet: str | None = None
) -> pl.DataFrame:
    """Read a table. Its header is the first row with the required columns, whatever their case and spacing.

    Args:
        path: The file.
        required: The columns that it must have. They also pick a workbook's sheet and a CSV file's separator.
        optional: Other columns to find in the same way.
        sheet: The only sheet to look at.

    Returns:
        A frame whose cells are trimmed text, lists of texts, or null where empty. The columns asked for have
        those names, and others keep their own. The column `LINE` holds each row's line in the file.

    Raises:
        InputError: The file is no readable table, lacks a required column or is past a limit.
    """
    suffix = table_suffix(path)
    if suffix == ".jsonl":
        frame = _read_jsonl(path, required, optional)
    elif suffix == ".parquet":
        frame = _read_parquet(path, required, optional)
    elif suffix == ".xlsx":
        frame = _read_workbook(path, required, optional, sheet)
    else:
        frame = _read_delimited(path, required, optional)
    frame = frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    return frame.filter(pl.any_horizontal(pl.lit(False), pl.exclude(LINE).is_not_null()))


def sheet_names(path: StrPath) -> list[str]:
    """The names of a workbook's sheets, in order."""
    return open_workbook(path).sheet_names


def _missing(names: Iterable[str], required: Sequence[str]) -> list[str]:
    present = set(map(column_key, names))
    return [name for name in required if column_key(name) not in present]


def _column_names(
    names: Sequence[str], required: Sequence[str], optional: Sequence[str], path: StrPath, line: int | None
) -> list[str]:
    if missing := _missing(names, required):
        found = preview([name for name in names if name.strip()], 10) or "none"
        raise InputError(f"has no column {preview(missing)}; its columns are {found}", path, line)
    wanted = {column_key(name): name for name in (*required, *optional)}
    columns = [
        wanted.get(column_key(name), name.strip() or f"column {i + 1}") for i, name in enumerate(names)
    ]
    seen = {LINE}
    for name in columns:
        if name in seen:
            raise InputError(f"has the column {name!r} twice", path, line)
        seen.add(name)
    return columns


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_fit(cells: Sequence[str], required: Sequence[str], optional: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: it has the wanted names or, if none are wanted, most cells."""
    known = -len(_missing(cells, required)) * (len(optional) + 1) - len(_missing(cells, optional))
    return known, 0 if required and not _missing(cells, required) else _filled(cells)


def _frame_of_rows(
    rows: Iterator[Row], required: Sequence[str], optional: Sequence[str], path: StrPath
) -> pl.DataFrame:
    top = top_rows(rows)
    if not top:
        raise InputError("is empty", path)
    at = max(range(len(top)), key=lambda i: _header_fit(top[i][1], required, optional))
    if not required:  # With no name to go by, only a one-cell title may stand above the header.
        at = min(at, next((i for i, (_, cells) in enumerate(top) if _filled(cells) > 1), at))
    header_line, header = top[at]
    names = _column_names(header, required, optional, path, header_line)
    lines: list[int] = []
    body: list[list[str]] = []
    for line, cells in chain(top[at + 1 :], rows):
        if _filled(cells[len(names) :]):
            cause = f"has {len(cells)} cells and the header {len(names)}; quote cells that hold the separator"
            raise InputError(cause, path, line)
        if any(cells):
            lines.append(line)
            body.append(cells[: len(names)] + [""] * (len(names) - len(cells)))
            _check_cells(len(body) * len(names), path)
    frame = pl.DataFrame(body, schema=dict.fromkeys(names, pl.String), orient="row")
    unused = [
        name
        for name, title in zip(names, header, strict=True)
        if not title.strip() and (frame[name].str.strip_chars() == "").all()
    ]
    return frame.drop(unused).with_columns(pl.Series(LINE, lines, pl.Int64))


def _check_cells(cells: int, path: StrPath) -> None:
    if cells > limits.TABLE_CELLS:
        raise InputError(f"has more than the limit of {limits.TABLE_CELLS:,} cells", path)


def _read_delimited(path: StrPath, required: Sequence[str], optional: Sequence[str]) -> pl.DataFrame:
    def fit(separator: str, top: list[list[str]]) -> tuple[int, ...]:
        header = max(top, key=lambda cells: _header_fit(cells, required, optional), default=[])
        return *_header_fit(header, required, optional), all(len(cells) <= len(header) for cells in top)

    text = read_delimited_text(path)
    separator = find_separator(text, _SEPARATORS[format_suffix(path)], fit)
    frame = _frame_of_rows(delimited_rows(text, separator, path), required, optional, path)
    return frame.with_columns(unguard(pl.col(pl.String)))


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case float() if math.isnan(value):  # As pandas writes an empty cell.
            return ""
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case dt.datetime() if value.time() == dt.time():
            return value.date().isoformat()
        case dt.date() | dt.time():
            return value.isoformat()
        case dict() | list():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _read_workbook(
    path: StrPath, required: Sequence[str], optional: Sequence[str], sheet: str | None
) -> pl.DataFrame:
    workbook = open_workbook(path)

    def rows(name: str) -> Iterator[Row]:
        cells = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        return ((line, [_text(cell) for cell in row]) for line, row in enumerate(cells, 1))

    names = [name for name in workbook.sheet_names if sheet is None or column_key(name) == column_key(sheet)]
    if not names:
        raise InputError(f"has no sheet {sheet!r}; its sheets are {preview(workbook.sheet_names)}", path)
    fitting = [name for name in names if any(not _missing(row, required) for _, row in top_rows(rows(name)))]
    if len(fitting) > 1:
        raise InputError(f"has the table on more than one sheet ({preview(fitting)}); keep one", path)
    return _frame_of_rows(rows((fitting or names)[0]), required, optional, path)


def _text_column(name: str, values: Sequence[object]) -> pl.Series:
    if not any(isinstance(value, list) for value in values):
        return pl.Series(name, [_text(value) for value in values], pl.String)
    lists = [
        None if value is None else [_text(item) for item in (value if isinstance(value, list) else [value])]
        for value in values
    ]
    return pl.Series(name, lists, pl.List(pl.String))


def _read_jsonl(path: StrPath, required: Sequence[str], optional: Sequence[str]) -> pl.DataFrame:
    wanted = {column_key(name): name for name in (*required, *optional)}
    renamed: dict[str, str] = {}
    lines, records = [], []
    for line, record in read_jsonl(path):
        renamed.update({name: wanted.get(column_key(name), name) for name in record if name not in renamed})
        lines.append(line)
        records.append({renamed[name]: value for name, value in record.items()})
        _check_cells(len(records) * len(renamed), path)
    keys = list(dict.fromkeys(renamed.values())) if records else list(required)
    names = _column_names(keys, required, optional, path, None)
    columns = [
        _text_column(name, [record.get(key) for record in records])
        for name, key in zip(names, keys, strict=True)
    ]
    return pl.DataFrame([*columns, pl.Series(LINE, lines, pl.Int64)])


def _read_parquet(path: StrPath, required: Sequence[str], optional: Sequence[str]) -> pl.DataFrame:
    content = read_bytes(path)
    try:
        scan = pl.scan_parquet(content)
        _check_cells(scan.select(pl.len()).collect().item() * len(scan.collect_schema()), path)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"is not a readable Parquet file ({error})", path) from error
    names = _column_names(frame.columns, required, optional, path, None)
    columns = [
        column.cast(pl.String).alias(name)
        if column.dtype == pl.String or column.dtype.is_integer()
        else _text_column(name, column.to_list())
        for name, column in zip(names, frame.iter_columns(), strict=True)
    ]
    return pl.DataFrame([*columns, pl.int_range(1, frame.height + 1, eager=True).alias(LINE)])
