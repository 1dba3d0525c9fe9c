"""A group written to a file."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from chunk_kg.graph.facts import entity_names, spellings_of
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import check_encoder
from chunk_kg.records.results import Stats
from chunk_kg.store.schema import FACT
from chunk_kg.transfer.archive import archive_lines
from chunk_kg.transfer.graphml import graphml_lines
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.outputs import atomic_file, write_blocks, write_jsonl

logger = logging.getLogger(__name__)

ExportFormat = Literal["jsonl", "graphml", "triples"]

_FORMAT_OF_SUFFIX: dict[str, ExportFormat] = {
    ".graphml": "graphml",
    ".xml": "graphml",
    **dict.fromkeys((".txt", ".tsv", ".csv", ".xlsx", ".parquet"), "triples"),
}


def export_graph(graph: Graph, path: StrPath, format: ExportFormat | None = None) -> Stats:
    """Write one state of the group to a file.

    Args:
        graph: An open graph.
        path: The file to write.
        format: `jsonl` holds everything, for `import_graph`. `graphml` holds the nodes and edges without
            vectors. `triples` holds each distinct subject, type and object, which `kgqa-gnn` reads as a KB.
            The suffix picks the default.

    Returns:
        The counts of the state that was written.

    Raises:
        InputError: If the format is unknown, or the file cannot be written or is the store itself.
    """
    chosen = format or _FORMAT_OF_SUFFIX.get(format_suffix(path), "jsonl")
    if chosen not in _WRITERS:
        raise InputError(f"unknown format {chosen!r}; use {', '.join(_WRITERS)}")
    if Path(path).resolve() == Path(graph.store.location).resolve():
        raise InputError("is the store itself; choose another name", path)

    # A read may be repeated, so the file takes its name only after the last one.
    with atomic_file(path) as temporary:

        def write() -> Stats:
            _WRITERS[chosen](graph, temporary)
            return graph.stats()

        return graph.store.read(write)


def _write_archive(graph: Graph, path: Path) -> None:
    check_encoder(graph.store, None)
    write_jsonl(path, archive_lines(graph))


def _write_graphml(graph: Graph, path: Path) -> None:
    write_blocks(path, map(str.encode, graphml_lines(graph.store)))


def _write_triples(graph: Graph, path: Path) -> None:
    import polars as pl

    from evigraph_common.tables import is_table, write_table

    facts = graph.store.nodes(FACT, fields=["subject_name", "fact_type", "object_name"])
    whole = [fact for fact in facts if fact["object_name"]]
    if len(whole) < len(facts):
        logger.info("Facts with no object make no triple: %s of %s", len(facts) - len(whole), len(facts))
    names = entity_names(graph.store, spellings_of(whole))
    triples = sorted({(names[f["subject_name"]], f["fact_type"], names[f["object_name"]]) for f in whole})
    if is_table(path):
        columns = dict.fromkeys(("head", "relation", "tail"), pl.String)
        write_table(path, pl.DataFrame(triples, schema=columns, orient="row"))
    else:  # A name's only white space is single spaces.
        write_blocks(path, (("\t".join(triple) + "\n").encode() for triple in triples))


_WRITERS: dict[ExportFormat, Callable[[Graph, Path], None]] = {
    "jsonl": _write_archive,
    "graphml": _write_graphml,
    "triples": _write_triples,
}
