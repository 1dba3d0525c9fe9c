"""Retrain the models that `evidence-gnn find` ships: `contracts`, and the `folder` ranker for new criteria.

uv run tools/train_find_models.py FOLDER [contracts] [folder]

FOLDER holds `cuad/` and `contractnli/`, both CC BY 4.0.
"""

from pathlib import Path

import click

import evidence_gnn
from evidence_bench.cuad import Cuad
from evidence_bench.new_criteria import training_sets
from evidence_bench.public_sets import load_public
from evidence_bench.shipped_contracts import CONFIG
from evidence_gnn.checklist.folder.training import Lessons, train_folder_ranker
from evidence_gnn.weights.storage import WEIGHTS_FOLDER
from evigraph_common.cli import PATH
from evigraph_common.progress import show_progress


def train_contracts(folder: Path, out: Path) -> None:
    evidence_gnn.train(load_public("cuad", [folder / "cuad"]), CONFIG, out=out)


def train_folder(folder: Path, out: Path) -> None:
    datasets = training_sets(Cuad(folder / "cuad"), load_public("contractnli", [folder / "contractnli"]))
    train_folder_ranker(Lessons.draw(datasets)).save(out)


_MODELS = {"contracts": train_contracts, "folder": train_folder}


@click.command(help=__doc__)
@click.argument("folder", type=PATH)
@click.argument("models", nargs=-1, type=click.Choice(list(_MODELS)))
@click.option("--out", type=PATH, default=WEIGHTS_FOLDER, help="[default: the package's own]")
def main(folder: Path, models, out: Path) -> None:
    with show_progress():
        for name in models or _MODELS:
            _MODELS[name](folder, out / name)


if __name__ == "__main__":
    main()
