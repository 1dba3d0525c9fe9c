"""Commands that read the graph."""

from pathlib import Path

import click

from chunk_kg.cli.options import (
    existing_graph,
    fact_columns,
    period_options,
    show_facts,
    show_rows,
    store_options,
    table_option,
    write_rows,
)
from evigraph_common.cli import print_json, print_table, print_text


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


@click.group()
def query() -> None:
    """Ask the graph one of its five standard questions."""


@query.command()
@click.argument("entity")
@table_option
@store_options
def actions(entity: str, out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """What did ENTITY do?"""
    with existing_graph(store, group) as graph:
        show_facts(graph.actions(entity), as_json, out)


@query.command()
@click.argument("passive_type")
@table_option
@store_options
def objects(passive_type: str, out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """Who is at the end of a PASSIVE_TYPE edge, such as GOT_SUED?"""
    with existing_graph(store, group) as graph:
        show_facts(graph.objects(passive_type), as_json, out)


@query.command()
@click.argument("chunk")
@table_option
@store_options
def topics(chunk: str, out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """What topics does CHUNK cover? `facts --json` shows chunks' ids."""
    with existing_graph(store, group) as graph:
        show_rows(
            [{"name": name} for name in graph.topics(chunk)], {"name": str}, ["name"], "topics", as_json, out
        )


@query.command()
@click.argument("regex")
@table_option
@store_options
def causes(regex: str, out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """What caused the facts in which REGEX is found? Begin it with (?i) to ignore case."""
    with existing_graph(store, group) as graph:
        links = graph.causes(regex)
    known = fact_columns()
    place = {name: known[name] for name in ("amount", "document", "header_path", "valid_at", "chunk")}
    rows = [
        {
            "cause": link.cause.content,
            "kind": link.kind,
            "effect": link.effect.content,
            "confidence": link.confidence,
        }
        | {name: getattr(link.cause, name) for name in place}
        | {"cause_uuid": link.cause.uuid, "effect_uuid": link.effect.uuid}
        for link in links
    ]
    columns = {
        "cause": str,
        "kind": str,
        "effect": str,
        "confidence": float,
        **place,
        "cause_uuid": str,
        "effect_uuid": str,
    }
    show_rows(rows, columns, ["valid_at", "cause", "kind", "effect", "document"], "causes", as_json, out)


@query.command()
@click.argument("chunk")
@table_option
@store_options
def chunk(chunk: str, out: Path | None, store: str | None, group: str, as_json: bool) -> None:
    """Everything about CHUNK. The table holds its facts."""
    with existing_graph(store, group) as graph:
        view = graph.chunk(chunk)
    if as_json:
        if out is not None:
            write_rows(out, list(map(dict, view.facts)), fact_columns())
        print_json(view)
        return
    place = [
        view.chunk.document,
        view.chunk.header_path,
        view.chunk.page and f"page {view.chunk.page}",
        view.chunk.valid_at,
    ]
    print_text(" | ".join(str(part) for part in place if part))
    print_text(f"\n{view.chunk.content}\n\nTopics: {', '.join(view.topics) or 'none'}\n")
    show_facts(view.facts, as_json, out)
