"""Train the gate of `ask`, and its models of table cells and of calculations.

DATA is the folder of public data sets. Run it again after the reader or the hop network has changed.
"""

import dataclasses
import tempfile
from pathlib import Path

import click

from evigraph_common.cli import PATH
from evigraph_common.progress import show_progress

# Chosen on the training questions by cross-validation, and on tools/ask_questions/long_pdfs_dev.jsonl.
EVIDENCE_THRESHOLD = 0.5
ANSWER_THRESHOLD = 0.35


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--stores", type=PATH, help="Keep the corpora's stores in this folder.")
@click.option("--out", type=PATH, help="By default, over the gate that ships.")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, stores: Path | None, out: Path | None, seed: int) -> None:
    from ask_bench.cell_training import cell_lookups, fit_calculations, fit_cells
    from ask_bench.gate_training import fit_gate, run_episodes, training_sessions
    from chunk_kg.answer.text.models import SHIPPED_GATE, GateCard, GateWeights

    with show_progress(), tempfile.TemporaryDirectory() as scratch:
        terms, bias = fit_calculations(data)
        card = GateCard(
            evidence_threshold=EVIDENCE_THRESHOLD,
            answer_threshold=ANSWER_THRESHOLD,
            calculation_terms=terms,
            calculation_bias=bias,
        )
        # Finding proposals needs the two linear models, and not yet the networks that judge them.
        weights = GateWeights(card, fit_cells(list(cell_lookups(data, seed))), answer=None, evidence=None)
        episodes = []
        for source, session in training_sessions(data, stores or Path(scratch), seed):
            episodes += run_episodes(source, session, weights)
        answer, evidence = fit_gate(episodes, seed)
    dataclasses.replace(weights, answer=answer, evidence=evidence).save(out or SHIPPED_GATE)


if __name__ == "__main__":
    main()
