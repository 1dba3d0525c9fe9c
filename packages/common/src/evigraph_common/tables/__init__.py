"""Tables in and out: CSV, TSV, XLSX, JSON Lines or Parquet, chosen by the file's suffix."""

from evigraph_common.tables.reading import LINE, TABLE_SUFFIXES, find_table, is_table, read_table, sheet_names
from evigraph_common.tables.writing import check_table_path, write_table, write_workbook

__all__ = [
    "LINE",
    "TABLE_SUFFIXES",
    "check_table_path",
    "find_table",
    "is_table",
    "read_table",
    "sheet_names",
    "write_table",
    "write_workbook",
]
