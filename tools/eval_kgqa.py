"""Accuracy of kgqa-gnn on MetaQA, PathQuestion and WorldCup2014, with default settings.

Run it as `uv run tools/eval_kgqa.py DATA [SET...]`, where DATA is the folder that holds `kgqa/`.
"""

import tempfile
import time
from pathlib import Path

import click

from evigraph_common.cli import PATH, json_option, print_json, print_table
from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_text
from evigraph_common.progress import show_progress
from kgqa_bench.public_sets import NAMES, PublicSet, load_set
from kgqa_gnn import Settings, evaluate_model, predict_file, prepare_dataset, train_model
from kgqa_gnn.evaluate.metrics import score_question, summarise


def measure(data: PublicSet, folder: Path, settings: Settings, bare: bool) -> dict[str, float]:
    """`evaluate` cuts the candidates at eps. `predict` gives whole sets, here with the brackets removed."""
    train, test, unmarked = (folder / name for name in ("train.txt", "test.txt", "unmarked.txt"))
    write_text(train, "\n".join(data.train))
    write_text(test, "\n".join(data.test))
    write_text(unmarked, "\n".join(data.test).replace("[", "").replace("]", ""))
    start = time.perf_counter()
    prepare_dataset(
        data.kb, folder / "data", hops=data.hops, train=None if bare else train, test=test, settings=settings
    )
    train_model(folder / "data", folder / "model", settings)
    seconds = time.perf_counter() - start
    metrics = evaluate_model(folder / "model", folder / "data", info=folder / "test.info")

    predict_file(folder / "model", data.kb, unmarked, folder / "predictions.jsonl")
    found = (
        [answer["entity"] for answer in line["answers"]]
        for _, line in read_jsonl(folder / "predictions.jsonl")
    )
    gold = (line.split("\t")[1].split("|") for line in data.test)
    by_name = summarise(list(map(score_question, gold, found)), no_gold=0)
    return {
        "questions": metrics.questions,
        "hit": metrics.hit,
        "f1": metrics.f1,
        "hit_unmarked": by_name.hit,
        "f1_unmarked": by_name.f1,
        "seconds": seconds,
    }


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("names", type=click.Choice(NAMES), nargs=-1, metavar="[SET]...")
@click.option("--model", type=click.Choice(["paths", "rearev"]), default="paths")
@click.option("--retriever", type=click.Choice(["paths", "pagerank"]), default="paths")
@click.option("--bare", is_flag=True, help="Train on no labelled question.")
@click.option("--keep", type=PATH, help="A folder to leave the datasets and models in.")
@json_option
def main(
    data: Path,
    names: tuple[str, ...],
    model: str,
    retriever: str,
    bare: bool,
    keep: Path | None,
    as_json: bool,
) -> None:
    results = {}
    with tempfile.TemporaryDirectory() as scratch, show_progress():
        for name in names or NAMES:
            results[name] = measure(
                load_set(data, name),
                Path(keep or scratch) / name,
                Settings(model=model, retriever=retriever),
                bare,
            )
            click.echo(f"{name}: {results[name]}", err=True)
    if as_json:
        print_json(results)
    else:
        print_table(["set", *results[name]], [[name, *row.values()] for name, row in results.items()])


if __name__ == "__main__":
    main()
