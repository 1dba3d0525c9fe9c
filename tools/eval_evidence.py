"""Accuracy of evidence_gnn where `evidence-gnn crossval` does not measure it.

uv run tools/eval_evidence.py FOLDER [wikiqa] [few-labels] [--json]

FOLDER holds `contractnli/` and `wikiqa/`.
"""

from pathlib import Path

import click
import numpy as np

import evidence_gnn
from evidence_bench.public_sets import load_public
from evidence_gnn.checklist.metrics import HEADLINE, Outcomes
from evigraph_common.cli import PATH, json_option, print_json, print_table

_LABELLED_DOCUMENTS = (10, 20, 40)
_DRAWS = 3


def _measure(training, test, **settings):
    model = evidence_gnn.train(training, evidence_gnn.Config(**settings))
    measures = Outcomes.of_verdicts(test, model.judge(test)).measure()
    left_untrained = 1 - model.first_stage.routes.covers(test).mean()
    return [*(measures[name] for name in HEADLINE), left_untrained]


def wikiqa(folder):
    training, dev = (
        load_public("wikiqa", folder.glob(f"wikiqa/WikiQA-{split}.*")) for split in ("train", "dev")
    )
    return {
        "WikiQA dev": _measure(training, dev),
        "WikiQA dev, not fine-tuned": _measure(training, dev, first_stage={"fine_tune": False}),
    }


def few_labels(folder):
    """Train on a few documents drawn at random, and score on all the others."""
    dataset, rows = load_public("contractnli", [folder / "contractnli"]), {}
    for documents in _LABELLED_DOCUMENTS:
        draws = []
        for seed in range(_DRAWS):
            chosen = np.random.default_rng(seed).permutation(dataset.groups.max() + 1)[:documents]
            labelled = np.isin(dataset.groups, chosen)
            draws.append(_measure(dataset.select(labelled), dataset.select(~labelled), seed=seed))
        rows[f"ContractNLI, {documents} documents"] = np.mean(draws, axis=0).tolist()
    return rows


_PARTS = {"wikiqa": wikiqa, "few-labels": few_labels}


@click.command(help=__doc__)
@click.argument("folder", type=PATH)
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
@json_option
def main(folder: Path, parts, as_json):
    rows = {name: row for part in parts or _PARTS for name, row in _PARTS[part](folder).items()}
    columns = [*HEADLINE, "left_untrained"]
    if as_json:
        print_json({name: dict(zip(columns, row, strict=True)) for name, row in rows.items()})
    else:
        print_table(["Data", *columns], [(name, *row) for name, row in rows.items()])


if __name__ == "__main__":
    main()
