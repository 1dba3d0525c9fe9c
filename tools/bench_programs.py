"""CPU time of typed programs: to the first answer on a small KB, and for each question on a million triples.

Run it as `uv run tools/bench_programs.py KB QUESTION`, with a KB of about 2,000 triples.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import polars as pl

from evigraph_common.cli import PATH, json_option, print_json, print_table
from kgqa_gnn import KnowledgeBase, Reasoner

_QUESTIONS = (
    "Who does Person 77 work for?",
    "Who works for Firm 12?",
    "In which country is Firm 3 based?",
    "How many people live in Town 5?",
    "Who is the oldest person?",
    "Which firm has the highest revenue?",
    "What is the average salary of the people who work for Firm 9?",
    "Which people who live in Town 8 earn more than 100000?",
    "How many people do not live in Town 2?",
    "Which town has the most firms?",
    "Does Person 5 work for Firm 6?",
    "Who works for the same firm as Person 123?",
    "How many people live in the towns of Land 4?",
    "What is the total revenue of the firms based in Land 1?",
    "Who is the mayor of Town 5?",
)


def first_answer(kb: Path, question: str, baseline: Path | None) -> dict[str, float]:
    """`ask` against `prepare`, `train` and `predict`, in new processes and from an empty cache."""

    def seconds(*commands: tuple[object, ...], checkout: Path | None = None) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "questions.txt").write_text(question, "utf-8")
            environment = os.environ | {"EVIGRAPH_CACHE": str(Path(folder, "cache"))}
            if checkout:
                environment["PYTHONPATH"] = os.pathsep.join(
                    map(str, checkout.resolve().glob("packages/*/src"))
                )
            for command in commands:
                line = [sys.executable, "-m", "kgqa_gnn", *map(str, command)]
                subprocess.run(line, cwd=folder, env=environment, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    asking = seconds(("ask", "--kb", kb.resolve(), question))
    training = seconds(
        ("prepare", "--kb", kb.resolve(), "--hops", 2, "--out", "data"),
        ("train", "data", "--out", "model"),
        ("predict", "model", "--kb", kb.resolve(), "--questions", "questions.txt", "--out", "answers.jsonl"),
        checkout=baseline,
    )
    return {"ask_s": asking, "prepare_train_predict_s": training, "first_answer_ratio": asking / training}


def large_kb(triples: int) -> KnowledgeBase:
    """People, firms, towns and lands, in which a few firms and towns are hubs."""
    random = np.random.default_rng(0)
    counts = {"Person": triples * 47 // 250, "Firm": triples // 55, "Town": triples // 500, "Land": 50}
    names = {
        kind: pl.select(pl.format(f"{kind} {{}}", pl.int_range(count))).to_series()
        for kind, count in counts.items()
    }

    def some(kind: str, count: int) -> pl.Series:
        return names[kind].gather((random.random(count) ** 3 * counts[kind]).astype(int))

    people, firms, towns = counts["Person"], counts["Firm"], counts["Town"]
    columns = [
        *((kind, "type", [kind] * count) for kind, count in counts.items()),
        ("Person", "works_for", some("Firm", people)),
        ("Person", "lives_in", some("Town", people)),
        ("Person", "age", random.integers(18, 90, people)),
        ("Person", "salary", random.integers(20_000, 150_000, people)),
        ("Firm", "based_in", some("Town", firms)),
        ("Firm", "revenue", random.integers(10**5, 10**9, firms)),
        ("Town", "country", some("Land", towns)),
    ]
    frames = [
        pl.DataFrame({"head": names[kind], "relation": relation, "tail": pl.Series(tails).cast(pl.String)})
        for kind, relation, tails in columns
    ]
    return KnowledgeBase.from_triples(pl.concat(frames))


def large_answers(triples: int) -> dict[str, float]:
    kb, reasoner, seconds, cut = large_kb(triples), Reasoner.shipped(), [], 0
    for question in (_QUESTIONS[0], *_QUESTIONS):  # The first also builds the view of the KB.
        start = time.process_time()
        found = reasoner.ask(kb, question)
        seconds.append(time.process_time() - start)
        cut += "budget" in (found.note or "")
        click.echo(f"{seconds[-1]:.2f} s  {question}  {found.program}  {found.note or ''}", err=True)
    first, *rest = seconds
    return {
        "triples": len(kb),
        "first_s": first,
        "median_s": statistics.median(rest),
        "slowest_s": max(rest),
        "cut_by_budget": cut,
    }


@click.command(help=__doc__)
@click.argument("kb", type=PATH)
@click.argument("question")
@click.option("--triples", default=1_000_000, show_default=True, help="Of the large KB.")
@click.option("--baseline", type=PATH, help="A checkout whose prepare, train and predict are timed.")
@json_option
def main(kb: Path, question: str, triples: int, baseline: Path | None, as_json: bool) -> None:
    results = large_answers(triples) | first_answer(kb, question, baseline)
    if as_json:
        print_json(results)
    else:
        print_table(["measure", "value"], list(results.items()))


if __name__ == "__main__":
    main()
