"""Retrain the reasoner that `chunk-kg ask` ships, from the built-in ontology alone. About 7 CPU-minutes."""

from pathlib import Path

import click

from chunk_kg import load_ontology
from chunk_kg.answer.facts.reasoner.training import SHIPPED_REASONER, train_reasoner
from evigraph_common.cli import PATH
from evigraph_common.progress import show_progress


@click.command(help=__doc__)
@click.option("--out", type=PATH, default=SHIPPED_REASONER, help="[default: the package's own]")
@click.option("--seed", default=0, show_default=True)
def main(out: Path, seed: int) -> None:
    with show_progress():
        train_reasoner(load_ontology(), seed=seed).save(out)


if __name__ == "__main__":
    main()
