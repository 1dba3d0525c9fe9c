"""A user's KB as it is: delimited triples, a table with a header, N-Triples or Turtle."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.tables import LINE, is_table, read_table
from evigraph_common.tables.delimited import DelimitedFile, find_separator, in_batches, top_rows
from evigraph_common.tables.formulas import unguard
from evigraph_common.text.names import column_key
from kgqa_gnn.data.kb import TRIPLE_COLUMNS, KnowledgeBase
from kgqa_gnn.data.notation import warn_of_unread_values
from kgqa_gnn.data.rdf import RDF_SUFFIXES, read_rdf

logger = logging.getLogger(__name__)

_TYPED_TABLES = (".xlsx", ".jsonl", ".parquet")
_SEPARATORS = "\t|,;"
_TOP_LINES = 50
_USUAL_NAMES = (
    ("head", "subject", "source", "from", "entity1", "h", "s"),
    ("relation", "predicate", "relationship", "property", "edge", "rel", "type", "r", "p"),
    ("tail", "object", "target", "to", "entity2", "value", "t", "o"),
)
_EDGE_TYPES = ("directed", "undirected", "mixed")
_CELLS = "cells"


def read_kb(path: StrPath, columns: Sequence[str] | None = None) -> KnowledgeBase:
    """Read triples separated by `|`, tab, comma or semicolon, a table, N-Triples or Turtle.

    Args:
        path: The file, plain or gzipped. Its suffix names the format.
        columns: The head, relation and tail columns of a table. Not needed for names such as `subject`,
            `predicate` and `object`.

    Returns:
        The KB, with the triples in the file's order.

    Raises:
        InputError: The file cannot be read, lacks the columns, has a broken row or holds no triples.
    """
    if columns is not None and len(set(map(column_key, columns))) != len(TRIPLE_COLUMNS):
        raise InputError(f"name three columns, head, relation and tail, and not {preview(columns)}")
    suffix = format_suffix(path)
    if suffix in RDF_SUFFIXES:
        if columns:
            raise InputError("is RDF and has no columns to pick", path)
        triples, names, wordings = read_rdf(path)
    else:
        rows = _read_typed(path, columns) if suffix in _TYPED_TABLES else _read_delimited(path, columns)
        triples, names, wordings = _complete(rows, path), None, None
    if triples.is_empty():
        raise InputError("holds no triples", path)
    if not columns and triples["relation"].str.to_lowercase().is_in(_EDGE_TYPES).all():
        cause = "has only Directed or Undirected where the relations should be"
        raise InputError(f"{cause}; pick the column that names them with --columns", path)
    warn_of_unread_values(triples, path)
    return KnowledgeBase.from_triples(triples.select(TRIPLE_COLUMNS), names=names, wordings=wordings)


def _places(header: Sequence[str], columns: Sequence[str] | None) -> list[int] | None:
    """Where a header has the head, the relation and the tail. None for a row that is no such header."""
    keys = list(map(column_key, header))
    wanted = [[column_key(name)] for name in columns] if columns else _USUAL_NAMES
    if not columns and {"source", "target", "label"} <= set(keys):  # Gephi's `Type` is only "Directed".
        wanted = [["source"], [*_USUAL_NAMES[1][:3], "label"], ["target"]]
    places = [next((keys.index(name) for name in names if name in keys), -1) for names in wanted]
    return None if -1 in places else places


def _read_typed(path: StrPath, columns: Sequence[str] | None) -> pl.DataFrame:
    table = read_table(path, columns or (), is_header=lambda cells: bool(_places(cells, columns)))
    header = table.drop(LINE).columns
    if not (places := _places(header, columns)):
        raise InputError(f"has the columns {preview(header, 10)}; pick three with --columns", path)
    picked = {role: table[header[place]] for role, place in zip(TRIPLE_COLUMNS, places, strict=True)}
    if nested := [column.name for column in picked.values() if column.dtype != pl.String]:
        raise InputError(f"has lists in the column {preview(nested)}; give each triple its own row", path)
    return pl.DataFrame(picked | {LINE: table[LINE]})


def _read_delimited(path: StrPath, columns: Sequence[str] | None) -> pl.DataFrame:
    file = DelimitedFile(path)
    separator = find_separator(file.top(), _SEPARATORS, _fit_of_triples, rows=_TOP_LINES, quotes=False)
    if is_table(path):
        top_cells = (cells for _, cells in top_rows(file.rows(separator, strict=False)))
        file.check_size(separator, max(map(len, top_cells), default=1))
    rows = _split(file, separator)
    rows = rows.filter(pl.col(_CELLS).list.join("").str.strip_chars() != "")
    top = [[cell.strip() for cell in cells] for cells in rows[_CELLS].head(_TOP_LINES)]
    # Without `columns`, only a title may stand above the header: a later row like it is a triple.
    searched = top if columns else top[: next((at for at, c in enumerate(top) if _width(c) >= 3), 0) + 1]
    header = next((at for at, cells in enumerate(searched) if _places(cells, columns)), None)
    if header is None and columns:
        found = preview(max(top, key=_width, default=[]), 10)
        raise InputError(f"has no header with the columns {preview(columns)}; it begins with {found}", path)
    if header is None:
        places, width, advice = [0, 1, 2], 3, "; for a table with a header, pick three with --columns"
    else:
        places, width, advice = _places(top[header], columns) or [], len(top[header]), ""
        rows = rows.slice(header + 1)
    wide = rows.filter(pl.col(_CELLS).list.slice(width).list.join("").str.strip_chars() != "")
    if wide.height:
        line, cells = wide.row(0)
        raise InputError(f"has {_width(cells)} cells in place of {width}{advice}", path, line)
    picked = (pl.col(_CELLS).list.get(at, null_on_oob=True).str.strip_chars() for at in places)
    triples = rows.select(LINE, **dict(zip(TRIPLE_COLUMNS, picked, strict=True)))
    if is_table(path):
        triples = triples.with_columns(unguard(pl.col(TRIPLE_COLUMNS)))
    if header is None and is_table(path):
        _warn_of_unknown_header(triples, path)
    return triples


def _width(cells: Sequence[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)


def _fit_of_triples(separator: str, rows: list[list[str]]) -> tuple[int, int]:
    """How many rows have three cells or more. Then `|` and tab win, and semicolons if they split evenly."""
    # Where semicolons separate, commas are free to stand in names and numbers.
    is_even = len(set(map(len, rows))) == 1
    return sum(len(cells) >= 3 for cells in rows), separator in "\t|" or (separator == ";" and is_even)


def _split(file: DelimitedFile, separator: str) -> pl.DataFrame:
    """Each row's line and cells. In a plain list of triples, quotes are part of the names."""
    text, suffix = "".join(file.blocks()), format_suffix(file.path)
    all_quoted = re.match(rf'\s*"[^\n]*"\{separator}"[^\n]*"\{separator}"', text)
    if '"' in text and (separator in ",;" or suffix == ".csv" or all_quoted):
        schema = pl.Schema({LINE: pl.Int64(), _CELLS: pl.List(pl.String)})
        batches = in_batches(file.rows(separator))
        return pl.concat(pl.DataFrame(batch, schema, orient="row") for batch in batches)
    cells = pl.Series(_CELLS, [text]).str.split("\n").explode().str.split(separator)
    if '"' in text and suffix == ".tsv":
        cell = pl.element()
        unquoted = cell.str.extract(r'^"((?:[^"]|"")*)"$').str.replace_all('""', '"', literal=True)
        cells = cells.list.eval(unquoted.fill_null(cell))
    return cells.to_frame().with_row_index(LINE, offset=1)


def _warn_of_unknown_header(triples: pl.DataFrame, path: StrPath) -> None:
    """A first row that shares nothing with any other is more likely a header than a fact."""
    if triples.height > 1:
        first, rest = triples.select(TRIPLE_COLUMNS).row(0), triples.slice(1)
        if not rest.select(pl.any_horizontal(pl.col(TRIPLE_COLUMNS).is_in(first)).any()).item():
            message = "%s: the first row (%s) is read as a triple; if it is a header, name it with --columns"
            logger.warning(message, path, preview(first))


def _complete(rows: pl.DataFrame, path: StrPath) -> pl.DataFrame:
    for column in TRIPLE_COLUMNS:
        if (empty := rows.filter(pl.col(column).fill_null("") == "")).height:
            advice = "a triple is a head, a relation and a tail, separated by |, tab or comma"
            raise InputError(f"has no {column}; {advice}", path, empty[LINE][0])
    # entities.txt cannot hold a line break, and a no-break space would make two entities of one.
    return rows.select(LINE, pl.col(TRIPLE_COLUMNS).str.replace_all(r"\s*[\r\n\u{a0}]\s*", " "))
