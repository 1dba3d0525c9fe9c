"""Tables, ruled or not, from the places of their words.

`cells` cuts a line at its gaps, `finding` and `extent` pick the runs of lines that are tables, and `grid`
gives each cell its place, from `columns`, `header` and `rows`.
"""

from evigraph_common.documents.pdf.tables.finding import PrintedTable, find_tables

__all__ = ["PrintedTable", "find_tables"]
