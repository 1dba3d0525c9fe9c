"""Accuracy of kgqa-gnn on MetaQA, PathQuestion and WorldCup2014, with default settings.

Run it as `uv run tools/eval_kgqa.py DATA [SET...]`, where DATA is the folder that holds `kgqa/`.
"""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click

from evigraph_common.cli import PATH, json_option, print_json, print_table
from evigraph_common.outputs import write_text
from kgqa_bench.public_sets import NAMES, PublicSet, load_set
from kgqa_gnn import (
    KnowledgeBase,
    Question,
    Reasoner,
    Settings,
    evaluate_model,
    prepare_dataset,
    read_kb,
    read_questions,
    train_model,
)
from kgqa_gnn.data.settings import ModelKind, RetrieverName
from kgqa_gnn.evaluate.metrics import Metrics, score_question, summarise

_UNMARKED_QUESTIONS = 1_000


def measure(
    data: PublicSet, folder: Path, settings: Settings, bare: bool, in_memory: bool
) -> dict[str, float]:
    """`evaluate` cuts the candidates at eps, and `predict`, which `in_memory` uses, gives whole sets."""
    train, test = None if bare else folder / "train.txt", folder / "test.txt"
    write_text(folder / "train.txt", "\n".join(data.train))
    write_text(test, "\n".join(data.test))
    kb, questions = read_kb(data.kb), list(read_questions(test).values())
    start = time.perf_counter()
    if in_memory:
        if train:
            reasoner = Reasoner.train(kb, read_questions(train).values(), hops=data.hops, settings=settings)
        else:  # A model from a bare KB answers as the shipped ranker does.
            reasoner = Reasoner.shipped(settings)
        seconds, metrics = time.perf_counter() - start, score_predictions(reasoner, kb, questions)
    else:
        prepare_dataset(data.kb, folder / "data", hops=data.hops, train=train, test=test, settings=settings)
        train_model(folder / "data", folder / "model", settings)
        seconds, metrics = time.perf_counter() - start, evaluate_model(folder / "model", folder / "data")
        reasoner = Reasoner.load(folder / "model")
    unmarked = [
        Question(text=q.text.replace("[", "").replace("]", ""), answers=q.answers)
        for q in questions[:_UNMARKED_QUESTIONS]
    ]
    return {
        "questions": metrics.questions,
        "hit": metrics.hit,
        "f1": metrics.f1,
        "hit_without_brackets": score_predictions(reasoner, kb, unmarked).hit,
        "training_s": seconds,
    }


def score_predictions(reasoner: Reasoner, kb: KnowledgeBase, questions: Sequence[Question]) -> Metrics:
    found = zip(questions, reasoner.predict(kb, questions, paths_per_answer=0), strict=True)
    return summarise([score_question(q.answers, [a.entity for a in p.answers]) for q, p in found], no_gold=0)


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("names", type=click.Choice(NAMES), nargs=-1, metavar="[SET]...")
@click.option("--model", type=click.Choice(get_args(ModelKind)), default="paths", show_default=True)
@click.option("--rearev", is_flag=True, help="Short for --model rearev.")
@click.option("--retriever", type=click.Choice(get_args(RetrieverName)), default="paths", show_default=True)
@click.option("--train-questions", type=click.IntRange(min=1), help="Train on only this many.")
@click.option("--test-questions", type=click.IntRange(min=1), help="Test on only this many.")
@click.option("--bare", is_flag=True, help="Train on no labelled question.")
@click.option("--in-memory", is_flag=True, help="Train the same path model without preparing subgraphs.")
@json_option
def main(
    data: Path,
    names: tuple[str, ...],
    model: ModelKind,
    rearev: bool,
    retriever: RetrieverName,
    train_questions: int | None,
    test_questions: int | None,
    bare: bool,
    in_memory: bool,
    as_json: bool,
) -> None:
    model = "rearev" if rearev else model
    if model != "paths" and in_memory:
        raise click.UsageError("a graph network needs subgraphs, so it cannot be trained --in-memory")
    settings, results = Settings(model=model, retriever=retriever), {}
    for name in names or NAMES:
        whole = load_set(data, name)
        chosen = replace(whole, train=whole.train[:train_questions], test=whole.test[:test_questions])
        with tempfile.TemporaryDirectory() as scratch:
            results[name] = measure(chosen, Path(scratch), settings, bare, in_memory)
        click.echo(f"{name}: {results[name]}", err=True)
    if as_json:
        print_json(results)
    else:
        print_table(["set", *results[name]], [[name, *row.values()] for name, row in results.items()])


if __name__ == "__main__":
    main()
