"""Tables as people save them, read as text so that `007`, `1e5` and `NA` stay what they are."""

import datetime as dt
import json
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl
from python_calamine import CalamineWorkbook

from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, format_suffix, is_gzipped, read_bytes, read_jsonl
from evigraph_common.tables.delimited import (
    DelimitedFile,
    Row,
    check_cells,
    find_separator,
    in_batches,
    top_rows,
)
from evigraph_common.tables.formulas import unguard
from evigraph_common.tables.headers import LINE, HeaderTest, Wanted, count_filled
from evigraph_common.tables.workbooks import open_workbook
from evigraph_common.text.names import column_key

logger = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}
_SMALL_JSONL_BYTES = 16 * limits.MIB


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
    path: StrPath,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    sheet: str | None = None,
    is_header: HeaderTest | None = None,
    suffix: str | None = None,
) -> pl.DataFrame:
    """Read a table. Its header is the first row with the required columns, whatever their case and spacing.

    Args:
        path: The file.
        required: The columns that it must have. They also pick a workbook's sheet and a CSV file's separator.
        optional: Other columns to find in the same way.
        sheet: The only sheet to look at.
        is_header: Tells the header, and so the sheet, where a column may have one of several names.
        suffix: The format, for a file whose name does not give it.

    Returns:
        A frame whose cells are trimmed text, lists of texts, or null where empty. The columns asked for have
        those names, and others keep their own. The column `LINE` holds each row's line in the file.

    Raises:
        InputError: The file is no readable table, lacks a required column or is past a limit.
    """
    suffix = suffix or table_suffix(path)
    wanted = Wanted(required, optional, is_header)
    if suffix == ".jsonl":
        frame = _read_jsonl(path, wanted)
    elif suffix == ".parquet":
        frame = _read_parquet(path, wanted)
    elif suffix == ".xlsx":
        frame = _read_workbook(path, wanted, sheet)
    else:
        frame = _read_delimited(path, wanted, _SEPARATORS[suffix])
    frame = frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    return frame.filter(pl.any_horizontal(pl.lit(False), pl.exclude(LINE).is_not_null()))


def sheet_names(path: StrPath) -> list[str]:
    """The names of a workbook's sheets, in order."""
    return open_workbook(path).sheet_names


def _body(rows: Iterable[Row], header_line: int, width: int, path: StrPath) -> Iterator[Row]:
    """The rows below the header that are not empty, each with `width` cells."""
    for line, cells in rows:
        if line <= header_line or not any(cells):
            continue
        if len(cells) != width:
            if count_filled(cells[width:]):
                cause = f"has {len(cells)} cells and the header {width}; quote cells that hold the separator"
                raise InputError(cause, path, line)
            cells = cells[:width] + [""] * (width - len(cells))
        yield line, cells


def _frame_of_rows(rows: Iterable[Row], header: Row, wanted: Wanted, path: StrPath) -> pl.DataFrame:
    header_line, titles = header
    names = wanted.column_names(titles, path, header_line)
    frames = []
    for batch in in_batches(_body(rows, header_line, len(names), path)):
        part = pl.DataFrame([cells for _, cells in batch], dict.fromkeys(names, pl.String), orient="row")
        frames.append(part.with_columns(pl.Series(LINE, [line for line, _ in batch], pl.Int64)))
    frame = pl.concat(frames)
    unused = [
        name
        for name, title in zip(names, titles, strict=True)
        if not title.strip() and (frame[name].str.strip_chars() == "").all()
    ]
    return frame.drop(unused)


def _read_delimited(path: StrPath, wanted: Wanted, separators: str) -> pl.DataFrame:
    def fit(separator: str, top: list[list[str]]) -> tuple[int, ...]:
        header = max(top, key=wanted.fit, default=[])
        return *wanted.fit(header), all(len(cells) <= len(header) for cells in top)

    file = DelimitedFile(path)
    separator = find_separator(file.top(), separators, fit)
    header_line, titles = header = wanted.find_header(top_rows(file.rows(separator)), path)
    file.check_size(separator, len(titles), header_line)
    frame = _frame_of_rows(file.rows(separator), header, wanted, path)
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


def _sheet_rows(workbook: CalamineWorkbook, name: str) -> Iterator[Row]:
    cells = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
    return ((line, [_text(cell) for cell in row]) for line, row in enumerate(cells, 1))


def _read_workbook(path: StrPath, wanted: Wanted, sheet: str | None) -> pl.DataFrame:
    workbook = open_workbook(path)
    names = [name for name in workbook.sheet_names if sheet is None or column_key(name) == column_key(sheet)]
    if not names:
        raise InputError(f"has no sheet {sheet!r}; its sheets are {preview(workbook.sheet_names)}", path)
    tops = {name: top_rows(_sheet_rows(workbook, name)) for name in names}
    headers = {name: wanted.find_header(top, path) for name, top in tops.items() if top}
    if not headers:
        raise InputError("is empty", path)
    name = _pick_sheet({name: titles for name, (_, titles) in headers.items()}, wanted, path)
    return _frame_of_rows(_sheet_rows(workbook, name), headers[name], wanted, path)


def _pick_sheet(headers: dict[str, list[str]], wanted: Wanted, path: StrPath) -> str:
    """The sheet that has the table, or else the one that comes nearest, for the message to describe."""
    best = max(headers, key=lambda name: wanted.fit(headers[name]))
    others = [name for name, titles in headers.items() if name != best and wanted.is_header(titles)]
    most_names = wanted.names_in(headers[best])
    if any(wanted.required or wanted.names_in(headers[name]) == most_names for name in others):
        sheets = preview(name for name in headers if name in (best, *others))
        raise InputError(f"has the table on more than one sheet ({sheets}); keep one", path)
    if others:
        logger.warning("%s: the sheet %r is read, and not %s", path, best, preview(others))
    return best


def _text_column(name: str, values: Sequence[object]) -> pl.Series:
    if not any(isinstance(value, list) for value in values):
        return pl.Series(name, [_text(value) for value in values], pl.String)
    lists = [
        None if value is None else [_text(item) for item in (value if isinstance(value, list) else [value])]
        for value in values
    ]
    return pl.Series(name, lists, pl.List(pl.String))


def _records(path: StrPath, wanted: Wanted) -> Iterator[tuple[int, dict[str, object]]]:
    """Each line's fields, the wanted ones by the names asked for, until there are too many cells."""
    spellings = wanted.spellings()
    renamed: dict[str, str] = {}
    for count, (line, record) in enumerate(read_jsonl(path), 1):
        for name in record.keys() - renamed.keys():
            renamed[name] = spellings.get(column_key(name), name)
        check_cells(count * len(renamed), path)
        yield line, {renamed[name]: value for name, value in record.items()}


def _read_jsonl(path: StrPath, wanted: Wanted) -> pl.DataFrame:
    if Path(path).is_file() and (is_gzipped(path) or Path(path).stat().st_size > _SMALL_JSONL_BYTES):
        for _ in _records(path, wanted):  # A dry run, so that a refusal takes no memory.
            pass
    lines, records = [], []
    for line, record in _records(path, wanted):
        lines.append(line)
        records.append(record)
    keys = list(dict.fromkeys(key for record in records for key in record) if records else wanted.required)
    names = wanted.column_names(keys, path)
    columns = [
        _text_column(name, [record.get(key) for record in records])
        for name, key in zip(names, keys, strict=True)
    ]
    return pl.DataFrame([*columns, pl.Series(LINE, lines, pl.Int64)])


def _read_parquet(path: StrPath, wanted: Wanted) -> pl.DataFrame:
    content = read_bytes(path)
    try:
        scan = pl.scan_parquet(content)
        check_cells(scan.select(pl.len()).collect().item() * len(scan.collect_schema()), path)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"is not a readable Parquet file ({error})", path) from error
    names = wanted.column_names(frame.columns, path)
    columns = [
        column.cast(pl.String).alias(name)
        if column.dtype == pl.String or column.dtype.is_integer()
        else _text_column(name, column.to_list())
        for name, column in zip(names, frame.iter_columns(), strict=True)
    ]
    return pl.DataFrame([*columns, pl.int_range(1, frame.height + 1, eager=True).alias(LINE)])
