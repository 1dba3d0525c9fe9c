"""Retrain the general evidence model that `find` and `ask` ship. DATA is the folder of public data sets.

It learns from TAT-QA dev (NExT++) and ContractNLI (Koreeda and Manning, Hitachi America), both CC BY 4.0.
"""

from pathlib import Path

import click

from ask_bench.episodes import all_episodes, halves
from ask_bench.passages import read_tatqa
from evidence_gnn.general.model import SHIPPED_MODEL
from evidence_gnn.general.training import train_general_model
from evigraph_common.cli import PATH
from evigraph_common.progress import show_progress


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--out", type=PATH, default=SHIPPED_MODEL, help="[default: the package's own]")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, out: Path, seed: int) -> None:
    with show_progress():
        tatqa = read_tatqa(data)
        train_general_model(all_episodes(tatqa, halves(tatqa, seed), data, seed), seed=seed).save(out)


if __name__ == "__main__":
    main()
