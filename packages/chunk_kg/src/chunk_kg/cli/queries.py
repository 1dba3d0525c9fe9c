"""The five standard queries."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from chunk_kg.cli.options import fact_columns, pass_graph, show_facts, show_rows, table_option, write_rows
from evigraph_common.cli import print_json, print_text

if TYPE_CHECKING:
    from chunk_kg.graph.graph import Graph


@click.group()
def query() -> None:
    """Look up actions, objects, causes, topics or a chunk."""


@query.command()
@click.argument("entity")
@table_option
@pass_graph
def actions(graph: "Graph", entity: str, out: Path | None, as_json: bool) -> None:
    """What did ENTITY do?"""
    show_facts(graph.actions(entity), as_json, out)


@query.command()
@click.argument("passive_type")
@table_option
@pass_graph
def objects(graph: "Graph", passive_type: str, out: Path | None, as_json: bool) -> None:
    """To whom was this done? Give a PASSIVE_TYPE, such as GOT_SUED."""
    show_facts(graph.objects(passive_type), as_json, out)


@query.command()
@click.argument("chunk")
@table_option
@pass_graph
def topics(graph: "Graph", chunk: str, out: Path | None, as_json: bool) -> None:
    """What topics does CHUNK cover? `facts --json` shows chunks' ids."""
    rows = [{"name": name} for name in graph.topics(chunk)]
    show_rows(rows, {"name": str}, ["name"], "topics", as_json, out)


@query.command()
@click.argument("regex")
@table_option
@pass_graph
def causes(graph: "Graph", regex: str, out: Path | None, as_json: bool) -> None:
    """What caused the facts that match REGEX? Begin it with (?i) to ignore case."""
    links = graph.causes(regex)
    known = fact_columns()
    place = {name: known[name] for name in ("amount", "document", "header_path", "valid_at", "chunk")}
    columns = {"cause": str, "kind": str, "effect": str, "confidence": float}
    columns |= place | {"cause_uuid": str, "effect_uuid": str, "inferred": bool}
    rows = []
    for link in links:
        cause, effect = link.cause, link.effect
        cells = [cause.content, link.kind, effect.content, link.confidence]
        cells += [*(getattr(cause, name) for name in place), cause.uuid, effect.uuid, link.inferred]
        rows.append(dict(zip(columns, cells, strict=True)))
    shown = ["valid_at", "cause", "kind", "effect", "document"]
    shown += ["inferred"] * any(link.inferred for link in links)
    show_rows(rows, columns, shown, "causes", as_json, out)


@query.command()
@click.argument("chunk")
@table_option
@pass_graph
def chunk(graph: "Graph", chunk: str, out: Path | None, as_json: bool) -> None:
    """Show CHUNK's text, topics and facts. --out writes the facts."""
    view = graph.chunk(chunk)
    if as_json:
        if out is not None:
            write_rows(out, list(map(dict, view.facts)), fact_columns())
        print_json(view)
        return
    record = view.chunk
    place = [record.document, record.header_path, record.page and f"page {record.page}", record.valid_at]
    print_text(" | ".join(str(part) for part in place if part))
    print_text(f"\n{record.content}\n\nTopics: {', '.join(view.topics) or 'none'}\n")
    show_facts(view.facts, as_json, out)
