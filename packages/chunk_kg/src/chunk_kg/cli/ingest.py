"""The `ingest` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chunk_kg.cli.options import graph_for, llm_option, show, store_options
from evigraph_common.cli import PATH, Command, model_options

if TYPE_CHECKING:
    from chunk_kg.records.results import IngestReport


def show_report(report: "IngestReport", as_json: bool) -> None:
    """Print the counts, and end with status 1 if anything failed."""
    names = ["added", "replaced", "unchanged", *["removed"] * bool(report.removed), "failed"]
    show(report, "Documents: " + ", ".join(f"{getattr(report, name):,} {name}" for name in names), as_json)
    if report.failed:
        raise click.exceptions.Exit(1)


def document_options(command: Command) -> Command:
    """Add `--date`, `--metadata`, `--ontology` and `--encoder`."""
    options = (
        click.option(
            "--encoder", metavar="MODEL", help="The sentence encoder, for a group that has none yet."
        ),
        click.option(
            "--ontology", type=PATH, metavar="FILE", help="Your own types of fact.  [default: the group's]"
        ),
        click.option(
            "--metadata", type=PATH, metavar="TABLE", help="Dates and other fields, by a column `document`."
        ),
        click.option("--date", help="The date of the documents for which you give no other."),
    )
    for option in options:
        command = option(command)
    return command


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@document_options
@llm_option
@click.option("--prefix", default="", help="Put this before each document's name.")
@click.option("--replace", is_flag=True, help="Replace a document of the same name from another file.")
@click.option("--prune", is_flag=True, help="Remove the group's documents that PATHS do not hold.")
@click.option("--no-facts", is_flag=True, help="Build only what search and ask need. A later run adds facts.")
@click.option(
    "--workers", type=click.IntRange(1), default=1, metavar="N", help="Run the models in N processes."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the models on this Dask cluster.")
@model_options
@store_options
def ingest(
    paths: tuple[Path, ...],
    no_facts: bool,
    config_path: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Add documents to the graph, and replace those that changed.

    PATHS are documents, folders of them, or JSON Lines files.
    """
    from chunk_kg.extract import ExtractionConfig
    from chunk_kg.intake import ingestion
    from evigraph_common.schemas import load_config

    seed, device = options.pop("seed"), options.pop("device")
    config = load_config(ExtractionConfig, config_path, seed=seed, device=device)
    with graph_for(paths, store, group) as graph:
        report = ingestion.ingest(graph, paths, config=config, facts=not no_facts, **options)
    show_report(report, as_json)
