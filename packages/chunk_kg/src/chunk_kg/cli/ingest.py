"""The `ingest` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from chunk_kg.cli.options import store_options
from evigraph_common.cli import PATH, model_options, print_json, print_text

if TYPE_CHECKING:
    from chunk_kg.ingestion import IngestReport


def show_report(report: "IngestReport", as_json: bool) -> None:
    """Print the counts, and end with status 1 if anything failed."""
    if as_json:
        print_json(report)
    else:
        counts = (
            f"{getattr(report, name):,} {name}" for name in ("added", "replaced", "unchanged", "failed")
        )
        print_text(f"Documents: {', '.join(counts)}")
    if report.failed:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--date", help="The date of the documents for which you give no other.")
@click.option("--metadata", type=PATH, metavar="TABLE", help="Columns: document, date and any others.")
@click.option("--llm", metavar="MODEL_NAME", help="Also use this model at $OPENAI_BASE_URL.")
@click.option("--ontology", type=PATH, metavar="FILE", help="Your own types.  [default: the group's]")
@click.option("--prefix", default="", help="Put this before each document's name.")
@click.option("--replace", is_flag=True, help="Replace a document of the same name from another file.")
@click.option("--encoder", metavar="MODEL", help="The sentence model of a new group.")
@model_options
@store_options
def ingest(
    paths: tuple[Path, ...],
    date: str | None,
    metadata: Path | None,
    llm: str | None,
    ontology: Path | None,
    prefix: str,
    replace: bool,
    encoder: str | None,
    seed: int | None,
    device: str | None,
    config_path: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
) -> None:
    """Add documents, folders or JSON Lines to the graph, and replace those that changed."""
    from chunk_kg import ingestion
    from chunk_kg.extract import ExtractionConfig
    from chunk_kg.graph.reading import open_graph
    from evigraph_common.errors import InputError
    from evigraph_common.schemas import load_config

    config = load_config(ExtractionConfig, config_path, seed=seed, device=device)
    for path in paths:  # Before the store is made.
        if not path.exists():
            raise InputError("No such file or directory", path)
    with open_graph(store, group) as graph:
        report = ingestion.ingest(
            graph,
            paths,
            date=date,
            metadata=metadata,
            ontology=ontology,
            llm=llm,
            prefix=prefix,
            replace=replace,
            config=config,
            encoder=encoder,
        )
    show_report(report, as_json)
