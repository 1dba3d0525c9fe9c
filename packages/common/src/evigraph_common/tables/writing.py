"""Tables out, in which users' text is never taken for a formula, a number or a link."""

import io
from collections.abc import Mapping

import polars as pl

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.outputs import json_bytes, write_blocks, write_jsonl
from evigraph_common.tables.formulas import guard
from evigraph_common.tables.reading import table_suffix

_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_WIDEST_COLUMN = 70


def check_table_path(path: StrPath) -> None:
    """Refuse a name that is no table's. Call it before long work, so that the refusal comes first."""
    table_suffix(path)


def write_table(path: StrPath, frame: pl.DataFrame) -> None:
    """Write `frame` in the format that the suffix names. Flat formats hold lists and structs as JSON."""
    suffix = table_suffix(path)
    if suffix == ".jsonl":
        write_jsonl(path, frame.iter_rows(named=True))
    elif suffix == ".xlsx":
        write_workbook(path, {"Sheet1": frame})
    elif suffix == ".parquet":
        content = io.BytesIO()
        frame.write_parquet(content)
        write_blocks(path, [content.getvalue()])
    else:
        guarded = _flatten(frame).with_columns(guard(pl.col(pl.String)))
        guarded.columns = (
            pl.select(guard(pl.lit(pl.Series(frame.columns, dtype=pl.String)))).to_series().to_list()
        )
        write_blocks(path, [guarded.write_csv(separator="," if suffix == ".csv" else "\t").encode()])


def write_workbook(path: StrPath, sheets: Mapping[str, pl.DataFrame]) -> None:
    """Write one XLSX sheet a frame, each with a frozen header, a filter and wrapped text."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        heading = workbook.add_format(
            {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#E8EEF4"}
        )
        # The text format keeps what a user types into these columns as text, too.
        text = workbook.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        date = workbook.add_format({"valign": "top", "num_format": "yyyy-mm-dd"})
        other = workbook.add_format({"valign": "top"})
        for name, nested in sheets.items():
            frame = _flatten(nested)
            check_fits_excel(frame, path)
            sheet = workbook.add_worksheet(name)
            for x, column in enumerate(frame.iter_columns()):
                is_text = column.dtype == pl.String
                style = text if is_text else date if column.dtype.is_temporal() else other
                width = max(_longest(column), min(len(column.name), 24), 8)
                sheet.set_column(x, x, min(width + 3, _WIDEST_COLUMN), style)
                sheet.write_string(0, x, column.name, heading)
                write = sheet.write_string if is_text else sheet.write
                for y, value in enumerate(column, 1):
                    if value is not None:
                        write(y, x, value, style)
            sheet.freeze_panes(1, 1)
            if frame.width:
                sheet.autofilter(0, 0, frame.height, frame.width - 1)
    write_blocks(path, [content.getvalue()])


def _flatten(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        pl.Series(
            column.name, [v if v is None else json_bytes(v).decode() for v in column.to_list()], pl.String
        )
        for column in frame.iter_columns()
        if column.dtype.is_nested()
    )


def _longest(column: pl.Series) -> int:
    return max(column.cast(pl.String).str.len_chars().drop_nulls(), default=0)


def check_fits_excel(frame: pl.DataFrame, path: StrPath) -> None:
    """Refuse a frame with too many cells for a sheet, or with too long a one."""
    if frame.height >= _EXCEL_ROWS or frame.width > _EXCEL_COLUMNS:
        raise InputError(f"a sheet cannot hold {frame.height:,} × {frame.width:,} cells; write CSV", path)
    for column in frame.iter_columns():
        if _longest(column) > _EXCEL_CELL_CHARACTERS:
            cause = (
                f"a cell of {column.name!r} is past Excel's {_EXCEL_CELL_CHARACTERS:,} characters; write CSV"
            )
            raise InputError(cause, path)
