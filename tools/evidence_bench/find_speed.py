"""Untrained `find` beside an earlier release: whole commands, with nothing encoded yet."""

import os
import subprocess
import sys
import time
from pathlib import Path

import click
import numpy as np

from evidence_bench.cuad import NO_CLAUSES, Cuad, quote_measures
from evigraph_common.files import read_jsonl


def bench_find(scratch: Path, cuad_folder: Path, released: Path, count: int):
    """The first `count` test contracts, of any length, with all 41 criteria."""
    cuad, folder = Cuad(cuad_folder), scratch / "contracts"
    names = cuad.first_tested(count)
    folder.mkdir()
    for number, name in enumerate(names):
        (folder / f"{number}.txt").write_text(cuad.contracts[name].text, encoding="utf-8")
    commands = {
        "find": Path(sys.executable).with_name("evidence-gnn"),
        "released_find": released / ".venv" / "bin" / "evidence-gnn",
    }
    if not commands["released_find"].is_file():
        raise click.ClickException(f"{commands['released_find']} is missing; run `uv sync` in that checkout")
    figures = {"find_characters": sum(len(cuad.contracts[name].text) for name in names)}
    for name, command in commands.items():
        environment = os.environ | {"EVIGRAPH_CACHE": str(scratch / name)}
        options = [folder, "--criteria", cuad_folder / "criteria.csv", "--out", scratch / f"{name}.jsonl"]
        start = time.perf_counter()
        subprocess.run([command, "find", *options], env=environment, stdout=sys.stderr, check=True)
        figures[f"{name}_seconds"] = time.perf_counter() - start
    figures["find_ratio"] = figures["released_find_seconds"] / figures["find_seconds"]
    # Today's ranker has learned these kinds, so `eval_contracts.py` scores it with them left out.
    measures = _measure(cuad, names, scratch / "released_find.jsonl")
    return figures | {f"released_find_{name}": value for name, value in measures.items()}


def _measure(cuad: Cuad, names: list[str], predictions: Path) -> dict[str, float]:
    counts, p_evidence = [], []
    for _, found in read_jsonl(predictions):
        if found["criterion_id"] not in NO_CLAUSES:
            name = names[int(Path(found["post_id"]).stem)]
            quotes = [(quote["start"], quote["end"]) for quote in found["evidence"]]
            counts.append(cuad.count(name, found["criterion_id"], quotes))
            p_evidence.append(found["p_evidence"])
    return quote_measures(np.array(counts), p_evidence)
