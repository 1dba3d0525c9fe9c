"""Commands that move a whole graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chunk_kg.cli.ingest import document_options, show_report
from chunk_kg.cli.options import counted, device_option, graph_for, pass_graph, show, store_options
from evigraph_common.cli import PATH

if TYPE_CHECKING:
    from chunk_kg.graph.graph import Graph
    from chunk_kg.transfer.exporting import ExportFormat


@click.command()
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The file to write.")
@click.option(
    "--format",
    type=click.Choice(["jsonl", "graphml", "triples"], case_sensitive=False),
    help="Only jsonl can be imported.  [default: by the suffix, else jsonl]",
)
@pass_graph
def export(graph: "Graph", out: Path, format: "ExportFormat | None", as_json: bool) -> None:
    """Write the whole group to a file."""
    from chunk_kg.transfer.exporting import export_graph

    counts = export_graph(graph, out, format)
    show(counts, f"Wrote the graph of {counted(counts.documents, 'document')} to {out}", as_json)


@click.command("import")
@click.argument("file", type=PATH)
@click.option("--replace", is_flag=True, help="Replace a document of the same name from another file.")
@store_options
def import_(file: Path, replace: bool, store: str | None, group: str, as_json: bool) -> None:
    """Add a JSON Lines export to the group. It needs no model."""
    from chunk_kg.transfer.importing import import_graph

    with graph_for([file], store, group) as graph:
        report = import_graph(graph, file, replace=replace)
    show_report(report, as_json)


@click.command("migrate-v1")
@document_options
@device_option
@store_options
def migrate_v1(store: str | None, group: str, as_json: bool, **options: Any) -> None:
    """Convert a Neo4j graph from the older V1 schema. It works in place, so dump the database first."""
    from chunk_kg.transfer import migration

    report = migration.migrate_v1(store, group, **options)
    counts = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in report if count)
    show(report, f"Migrated {counts}" if counts else f"Group {group!r} has no V1 graph to convert.", as_json)
