"""Commands that show the graph, to people and to other programs."""

from pathlib import Path
from typing import Literal

import click

from chunk_kg.cli.options import counted, existing_graph, period_options, store_options
from evigraph_common.cli import PATH, model_options, print_json, print_table, print_text


@click.command()
@click.argument("entity", required=False)
@click.option("--out", type=PATH, required=True, metavar="FILE.html")
@click.option("--hops", default=2, show_default=True, help="How far from ENTITY to go.")
@period_options
@store_options
def explore(
    entity: str | None,
    out: Path,
    hops: int,
    since: str | None,
    until: str | None,
    store: str | None,
    group: str,
    as_json: bool,
) -> None:
    """Write a page that shows the graph, or ENTITY's part, with its quotes."""
    from chunk_kg.views.explorer import explore

    with existing_graph(store, group) as graph:
        facts = explore(graph, out, entity, hops=hops, since=since, until=until)
    if as_json:
        print_json({"out": str(out), "facts": facts})
    else:
        print_text(f"Wrote {counted(facts, 'fact')} to {out}; open it in a browser.")


@click.command()
@click.argument("fact_type", metavar="TYPE")
@click.option("--out", type=PATH, metavar="FILE.png|TABLE", help="A picture (PNG, SVG, PDF) or a table.")
@click.option("--by", type=click.Choice(["subject", "object"]), default="subject", show_default=True)
@click.option(
    "--every", type=click.Choice(["day", "month", "quarter", "year"]), default="month", show_default=True
)
@click.option("--entity", help="Only the facts about this entity.")
@period_options
@store_options
def timeline(
    fact_type: str,
    out: Path | None,
    by: Literal["subject", "object"],
    every: Literal["day", "month", "quarter", "year"],
    entity: str | None,
    since: str | None,
    until: str | None,
    store: str | None,
    group: str,
    as_json: bool,
) -> None:
    """Count the facts of TYPE over time, for each District or entity."""
    from chunk_kg.views.timelines import timeline

    with existing_graph(store, group) as graph:
        counts = timeline(graph, fact_type, by=by, every=every, entity=entity, since=since, until=until)
    if out is not None:
        counts.save(out)
    if as_json:
        print_json(counts.points)
    elif out is not None:
        print_text(f"Wrote {counted(sum(point.facts for point in counts.points), 'fact')} to {out}")
    else:
        print_table([every, by, "facts"], ([p.period, p.entity, p.facts] for p in counts.points))


@click.command()
@model_options
@store_options
def mcp(
    seed: int | None,
    device: str | None,
    config_path: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
) -> None:
    """Serve ask, search, facts and the five queries to an MCP client, read-only, over stdio."""
    from chunk_kg.answer.config import AskConfig
    from chunk_kg.views.mcp_server import serve_mcp
    from evigraph_common.schemas import load_config

    serve_mcp(store, group, load_config(AskConfig, config_path, seed=seed, device=device))
