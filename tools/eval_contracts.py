"""Accuracy of evidence_gnn on commercial contracts, with many labels, few or none.

uv run tools/eval_contracts.py FOLDER [contracts] [find] [label-order] [stance] [--json]

FOLDER holds `cuad/` and `contractnli/`.
"""

from pathlib import Path

import click

from evidence_bench.cuad import Cuad
from evidence_bench.label_order import label_order_rows
from evidence_bench.new_criteria import find_rows, split, training_sets
from evidence_bench.public_sets import load_public
from evidence_bench.shipped_contracts import contract_rows
from evidence_bench.stances import stance_rows
from evigraph_common.cli import PATH, json_option, print_json, print_table
from evigraph_common.progress import show_progress


def _stances(cuad, contractnli):
    for name, dataset in zip(("CUAD", "ContractNLI"), training_sets(cuad, contractnli), strict=True):
        yield from stance_rows(name, split(dataset)[1])


@click.command(help=__doc__)
@click.argument("folder", type=PATH)
@click.argument("parts", nargs=-1, type=click.Choice(["contracts", "find", "label-order", "stance"]))
@click.option("--draws", default=3, show_default=True, help="Random orders to compare with.")
@json_option
def main(folder: Path, parts, draws, as_json):
    with show_progress():
        cuad, contractnli = Cuad(folder / "cuad"), load_public("contractnli", [folder / "contractnli"])
        studies = {
            "contracts": contract_rows(cuad),
            "find": find_rows(cuad, contractnli),
            "label-order": label_order_rows(cuad, draws),
            "stance": _stances(cuad, contractnli),
        }
        results = {part: list(studies[part]) for part in parts or studies}
    if as_json:
        print_json(results)
        return
    for part, rows in results.items():
        columns = list(dict.fromkeys(name for row in rows for name in row))
        print_table(columns, [map(row.get, columns) for row in rows], part)


if __name__ == "__main__":
    main()
