"""ReaRev's speed and memory beside a plain version of GNN-RAG's method, on data of WebQSP's size and shape.

Run it as `uv run tools/bench_kgqa.py`. It needs 1 GiB of scratch space, or 8 GiB with --scale.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click
import numpy as np

from evigraph_common.cli import json_option, print_json, print_table
from kgqa_bench.webqsp_like import ENTITIES, QUESTIONS, write_dataset

_AGREEMENT = 1e-3
_SCALES = {
    "10x_questions": {"questions": {split: 10 * count for split, count in QUESTIONS.items()}},
    "10x_kb": {"entities": 10 * ENTITIES},
}


def _measure(side: str, folder: Path, model: Path) -> dict[str, Any]:
    from kgqa_bench import sides  # Only the child loads torch, so it inherits no memory.

    return {"ours": sides.measure_ours, "baseline": sides.measure_baseline}[side](folder, model)


def _in_own_process(work: Callable[..., dict[str, Any]], *arguments: object) -> dict[str, Any]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def compare(scratch: Path) -> dict[str, Any]:
    click.echo("Generating the data", err=True)
    write_dataset(scratch / "data")
    results = {}
    for side in ("ours", "baseline"):
        click.echo(f"Measuring {side}", err=True)
        results[side] = _in_own_process(_measure, side, scratch / "data", scratch / "model")
    ours, baseline = results.values()
    outputs = zip(ours.pop("outputs"), baseline.pop("outputs"), strict=True)
    distance = max(float(np.abs(p - padded[: len(p)]).sum()) for p, padded in outputs)
    if not distance < _AGREEMENT:
        raise click.ClickException(f"the two sides disagree: their distributions lie {distance:.2g} apart")
    return {
        "inference_ratio": ours["inference_per_s"] / baseline["inference_per_s"],
        "training_ratio": ours["training_per_s"] / baseline["training_per_s"],
        "load_ratio": baseline["load_s"] / ours["load_s"],
        "peak_rss_gib": ours["peak_rss_gib"],
        "reopen_s": ours["reopen_s"],
        "largest_l1_distance": distance,
    } | results


def at_scale(scratch: Path, name: str) -> dict[str, Any]:
    click.echo(f"Measuring ours at {name}", err=True)
    shutil.rmtree(scratch / "data", ignore_errors=True)
    write_dataset(scratch / "data", **_SCALES[name])
    figures = _in_own_process(_measure, "ours", scratch / "data", scratch / "model")
    del figures["outputs"]
    return figures


@click.command(help=__doc__)
@click.option("--scale", is_flag=True, help="Also run ours at 10 times the questions and at 10 times the KB.")
@json_option
def main(scale: bool, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVIGRAPH_CACHE"] = f"{scratch}/cache"
        results = compare(Path(scratch))
        if scale:
            results |= {name: at_scale(Path(scratch), name) for name in _SCALES}
    if as_json:
        print_json(results)
        return
    runs = {name: figures for name, figures in results.items() if isinstance(figures, dict)}
    print_table(["", *runs], [[name, *(run.get(name) for run in runs.values())] for name in runs["ours"]])
    print_table(["measure", "figure"], [item for item in results.items() if item[0] not in runs])


if __name__ == "__main__":
    main()
