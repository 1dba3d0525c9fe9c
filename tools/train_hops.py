"""Train the hop network that `search` and `ask` use.

DATA is the folder of public data sets. A first network learns from searches that word and vector scores
guide. It then guides the other searches, and the final one learns from all. WORK keeps the stores and the
examples, so that another run only trains; delete its `examples` after a change to the features.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import click
import numpy as np

from ask_bench.hop_examples import SOURCES, FirstScores, Searched, load_searched, save_searched, search_source
from evidence_gnn.hops.model import SHIPPED_MODEL, HopModel
from evidence_gnn.hops.training import HopExample, train_hop_model
from evigraph_common.cli import PATH, print_table
from evigraph_common.progress import show_progress

_FIRST_PART = slice(0, 80)
_SECOND_PART = slice(80, None)
_FIRST_STEPS = 400


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("work", type=PATH)
@click.option("--out", type=PATH, default=SHIPPED_MODEL, help="By default, the model that ships.")
@click.option("--steps", default=1200, show_default=True)
@click.option("--members", default=3, show_default=True)
@click.option("--without-edges", is_flag=True, help="Train the baseline that sees no links.")
@click.option("--validate", is_flag=True, help="Leave some training questions out, and score them.")
@click.option("--seed", default=0, show_default=True)
def main(
    data: Path,
    work: Path,
    out: Path,
    steps: int,
    members: int,
    without_edges: bool,
    validate: bool,
    seed: int,
) -> None:
    with show_progress():
        first = gather(data, work, "first", _FIRST_PART, FirstScores)
        guide = cache(lambda: train_hop_model(examples_of(first), steps=_FIRST_STEPS, seed=seed))
        second = gather(data, work, "second", _SECOND_PART, guide)
        searched = {name: first[name] + second[name] for name in SOURCES}
        examples = examples_of(searched, leave_out_validation=validate)
        model = train_hop_model(
            examples, steps=steps, members=members, has_edges=not without_edges, seed=seed
        )
    model.save(out)
    if validate:
        print_validation(model, searched)


def gather(
    data: Path, work: Path, stage: str, part: slice, guide: Callable[[], HopModel]
) -> dict[str, list[Searched]]:
    folder = work / "examples" / stage
    folder.mkdir(parents=True, exist_ok=True)
    for name in SOURCES:
        if not (path := folder / f"{name}.json").exists():
            save_searched(path, list(search_source(name, data, work, guide(), part)))
    return {name: load_searched(folder / f"{name}.json") for name in SOURCES}


def examples_of(
    searched: dict[str, list[Searched]], *, leave_out_validation: bool = False
) -> list[HopExample]:
    examples = []
    for name, questions in searched.items():
        for question in questions:
            if not (leave_out_validation and question.is_validation):
                examples += question.examples(SOURCES[name].share / len(questions))
    return examples


def print_validation(model: HopModel, searched: dict[str, list[Searched]]) -> None:
    def recall(question: Searched, stage: int, count: int) -> float:
        best = np.argsort(-model.logits(question.graphs[stage]))[:count]
        return question.holds[:, best].any(axis=1).mean()

    rows = []
    for name, questions in searched.items():
        held = [question for question in questions if question.is_validation and len(question.holds)]
        figures = [[recall(q, 0, 2), recall(q, 0, 5), recall(q, 1, 5), recall(q, 0, 1000)] for q in held]
        rows.append([name, len(held), *np.mean(figures, axis=0)])
    print_table(["set", "questions", "recall@2", "@5", "@5, unread", "candidates"], rows, "Validation")


if __name__ == "__main__":
    main()
