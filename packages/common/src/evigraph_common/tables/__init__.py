"""Tables in and out: CSV, TSV, XLSX, JSON Lines or Parquet, chosen by the file's suffix."""

from evigraph_common.tables.headers import LINE
from evigraph_common.tables.reading import TABLE_SUFFIXES, find_table, is_table, read_table, sheet_names
from evigraph_common.tables.workbooks import workbook_properties
from evigraph_common.tables.writing import check_fits_excel, check_table_path, write_table, write_workbook

__all__ = [
    "LINE",
    "TABLE_SUFFIXES",
    "check_fits_excel",
    "check_table_path",
    "find_table",
    "is_table",
    "read_table",
    "sheet_names",
    "workbook_properties",
    "write_table",
    "write_workbook",
]
