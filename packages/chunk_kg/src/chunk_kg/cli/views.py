"""Commands that show the graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chunk_kg.cli.options import (
    counted,
    event_period_options,
    pass_graph,
    period_options,
    show,
)
from evigraph_common.cli import PATH, print_json, print_table, print_text

if TYPE_CHECKING:
    from chunk_kg.graph.graph import Graph


@click.command()
@click.argument("entity", required=False)
@click.option("--out", type=PATH, required=True, metavar="FILE.html")
@click.option("--hops", default=2, show_default=True, help="How far from ENTITY to go.")
@period_options
@pass_graph
def explore(graph: "Graph", out: Path, as_json: bool, **options: Any) -> None:
    """Write a page that shows the graph, or ENTITY's part, with its quotes."""
    from chunk_kg.views.explorer import explore

    facts = explore(graph, out, **options)
    text = f"Wrote {counted(facts, 'fact')} to {out}; open it in a browser."
    show({"out": str(out), "facts": facts}, text, as_json)


@click.command()
@click.argument("fact_type", metavar="TYPE")
@click.option("--out", type=PATH, metavar="FILE.png|TABLE", help="A picture (PNG, SVG, PDF) or a table.")
@click.option("--by", type=click.Choice(["subject", "object"]), default="subject", show_default=True)
@click.option(
    "--every", type=click.Choice(["day", "month", "quarter", "year"]), default="month", show_default=True
)
@click.option("--entity", help="Only the facts about this entity.")
@period_options
@event_period_options
@pass_graph
def timeline(graph: "Graph", fact_type: str, out: Path | None, as_json: bool, **options: Any) -> None:
    """Count the facts of TYPE over time, for each District or entity."""
    from chunk_kg.views.timelines import timeline

    counts = timeline(graph, fact_type, **options)
    if out is not None:
        counts.save(out)
    if as_json:
        print_json(counts.points)
    elif out is not None:
        print_text(f"Wrote {counted(sum(point.facts for point in counts.points), 'fact')} to {out}")
    else:
        rows = [[point.period, point.entity, point.facts] for point in counts.points]
        print_table([counts.every, options["by"], "facts"], rows)
