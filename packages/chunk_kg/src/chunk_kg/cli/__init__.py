"""The `chunk-kg` command. Each subcommand imports the library only when it runs."""

import click

from chunk_kg.cli import (
    answer,
    extract,
    ingest,
    listing,
    mcp,
    queries,
    reading,
    serve,
    transfer,
    upkeep,
    views,
)
from evigraph_common.cli import CommandGroup, run_as_program

_COMMANDS = [
    answer.ask,
    answer.search,
    serve.serve,
    ingest.ingest,
    reading.show,
    extract.extract,
    queries.query,
    listing.facts,
    listing.entities,
    listing.documents,
    listing.stats,
    upkeep.merge,
    upkeep.split,
    upkeep.remove,
    upkeep.verify,
    upkeep.reembed,
    transfer.export,
    transfer.import_,
    transfer.migrate_v1,
    views.explore,
    views.timeline,
    mcp.mcp,
]


@click.group(cls=CommandGroup, commands=_COMMANDS)
def main() -> None:
    """Ask your documents, and build a knowledge graph whose every edge has a quote.

    To begin: chunk-kg ask --docs FOLDER "QUESTION"
    """


def run() -> None:
    """The `chunk-kg` program."""
    run_as_program(main)
