"""The `chunk-kg` command. Each subcommand imports the library only when it runs."""

import click

from chunk_kg.cli import extract, ingest, reading, transfer, upkeep, views
from evigraph_common.cli import CommandGroup

_COMMANDS = [
    ingest.ingest,
    extract.extract,
    reading.query,
    reading.facts,
    reading.entities,
    reading.documents,
    reading.stats,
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
]


@click.group(cls=CommandGroup, commands=_COMMANDS)
def main() -> None:
    """Documents to a knowledge graph whose every edge has a quote."""
