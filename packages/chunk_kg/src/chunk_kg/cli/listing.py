"""Commands that list or count what the graph holds."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chunk_kg.cli.options import (
    event_period_options,
    pass_graph,
    period_options,
    show_facts,
    show_rows,
    table_option,
)
from evigraph_common.cli import print_json, print_table

if TYPE_CHECKING:
    from chunk_kg.graph.graph import Graph

logger = logging.getLogger(__name__)


@click.command()
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Such as ACQUIRED; may be repeated.")
@click.option("--entity", help="A subject or an object, by its name or an alias.")
@period_options
@event_period_options
@table_option
@pass_graph
def facts(graph: "Graph", types: tuple[str, ...], out: Path | None, as_json: bool, **filters: Any) -> None:
    """List facts with their quotes, oldest first."""
    from chunk_kg.graph.missing_facts import missing_facts_note

    if note := missing_facts_note(graph.store):
        logger.warning("%s", note)
    show_facts(graph.facts(type=types or None, **filters), as_json, out)


@click.command()
@click.option("--suggest", is_flag=True, help="List pairs that may be one entity, for `merge`.")
@table_option
@pass_graph
def entities(graph: "Graph", suggest: bool, out: Path | None, as_json: bool) -> None:
    """List entities with their aliases."""
    if suggest:
        from chunk_kg.upkeep.identity import suggest_merges

        columns = {"first": str, "second": str, "score": float}
        show_rows(list(map(dict, suggest_merges(graph))), columns, list(columns), "suggestions", as_json, out)
        return
    rows = [
        dict(entity) | {"aliases": list(entity.aliases) if as_json or out else "; ".join(entity.aliases)}
        for entity in graph.entities()
    ]
    columns = {"name": str, "aliases": list[str], "facts": int, "summary": str}
    show_rows(rows, columns, ["name", "facts", "aliases"], "entities", as_json, out)


@click.command()
@table_option
@pass_graph
def documents(graph: "Graph", out: Path | None, as_json: bool) -> None:
    """List documents with their dates and metadata."""
    import datetime as dt
    import json

    rows = list(map(dict, graph.documents()))
    if out or not as_json:
        rows = [
            row | {"metadata": json.dumps(row["metadata"], ensure_ascii=False) if row["metadata"] else None}
            for row in rows
        ]
    columns = {"name": str, "file_type": str, "document_date": dt.date, "metadata": str}
    show_rows(rows, columns, list(columns), "documents", as_json, out)


@click.command()
@pass_graph
def stats(graph: "Graph", as_json: bool) -> None:
    """Count the group's nodes and edges."""
    counts = graph.stats()
    if as_json:
        print_json(counts)
    else:
        print_table(list(dict(counts)), [[f"{count:,}" for _, count in counts]])
