"""Commands that list or count what the graph holds."""

from pathlib import Path

import click

from chunk_kg.cli.options import (
    existing_graph,
    period_options,
    show_facts,
    show_rows,
    store_options,
    table_option,
)
from evigraph_common.cli import print_json, print_table


@click.command()
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Such as ACQUIRED; may be repeated.")
@click.option("--entity", help="A subject or an object, by its name or an alias.")
@period_options
@table_option
@store_options
def facts(
    types: tuple[str, ...],
    entity: str | None,
    since: str | None,
    until: str | None,
    out: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
) -> None:
    """List facts with their quotes, oldest first."""
    with existing_graph(store, group) as graph:
        show_facts(graph.facts(type=types or None, entity=entity, since=since, until=until), as_json, out)


@click.command()
@click.option("--suggest", is_flag=True, help="List pairs that may be one entity, for `merge`.")
@table_option
@store_options
def entities(suggest: bool, out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """List entities with their aliases."""
    with existing_graph(store, group) as graph:
        if suggest:
            from chunk_kg.upkeep.identity import suggest_merges

            columns = {"first": str, "second": str, "score": float}
            show_rows(
                list(map(dict, suggest_merges(graph))), columns, list(columns), "suggestions", as_json, out
            )
            return
        rows = [
            dict(e) | {"aliases": list(e.aliases) if as_json or out else "; ".join(e.aliases)}
            for e in graph.entities()
        ]
    columns = {"name": str, "aliases": list[str], "facts": int, "summary": str}
    show_rows(rows, columns, ["name", "facts", "aliases"], "entities", as_json, out)


@click.command()
@table_option
@store_options
def documents(out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """List documents with their dates and metadata."""
    import datetime as dt
    import json

    with existing_graph(store, group) as graph:
        rows = list(map(dict, graph.documents()))
    if out or not as_json:
        rows = [
            row | {"metadata": json.dumps(row["metadata"], ensure_ascii=False) if row["metadata"] else None}
            for row in rows
        ]
    columns = {"name": str, "file_type": str, "document_date": dt.date, "metadata": str}
    show_rows(rows, columns, list(columns), "documents", as_json, out)


@click.command()
@store_options
def stats(store: str | None, group: str, as_json: bool) -> None:
    """Count the group's nodes and edges."""
    with existing_graph(store, group) as graph:
        counts = graph.stats()
    if as_json:
        print_json(counts)
    else:
        print_table(list(dict(counts)), [[f"{count:,}" for _, count in counts]])
