"""The five standard queries."""

from pathlib import Path

import click

from chunk_kg.cli.options import (
    existing_graph,
    fact_columns,
    show_facts,
    show_rows,
    store_options,
    table_option,
    write_rows,
)
from evigraph_common.cli import print_json, print_text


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
