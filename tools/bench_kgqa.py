"""ReaRev's speed and memory beside a plain version of GNN-RAG's method, on data of WebQSP's size and shape.

Run it as `uv run tools/bench_kgqa.py`. It needs 1 GiB of scratch space, or 8 GiB with --scale.
"""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click
import numpy as np

from evigraph_common.cli import json_option, print_json, print_table
from kgqa_bench.figures import measure_loading
from kgqa_bench.webqsp_like import ENTITIES, write_dataset

_AGREEMENT = 1e-3
_MEASURES = {"inference": "inference_a_question", "training": "training_a_question", "load": "load"}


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
        **{f"{name}_ratio": baseline[f"{key}_s"] / ours[f"{key}_s"] for name, key in _MEASURES.items()},
        **{
            f"{name}_cpu_ratio": baseline[f"{key}_cpu_s"] / ours[f"{key}_cpu_s"]
            for name, key in _MEASURES.items()
        },
        "peak_rss_gib": ours["peak_rss_gib"],
        "reopen_s": ours["reopen_s"],
        "largest_l1_distance": distance,
    } | results


def at_scale(scratch: Path) -> dict[str, Any]:
    """Only loading can cost more: a question's subgraph, and so its cost to the model, stays the same."""
    data, results = scratch / "data", {}
    click.echo("Measuring at 10 times the KB", err=True)
    write_dataset(data, entities=10 * ENTITIES)
    results["10x_kb"] = _in_own_process(measure_loading, data)
    click.echo("Measuring at 10 times the questions", err=True)
    write_dataset(data)
    results["1x"] = _in_own_process(measure_loading, data)
    for path in data.glob("*.json"):
        content = path.read_bytes()
        with path.open("ab") as stream:
            stream.writelines([content] * 9)
    return results | {"10x_questions": _in_own_process(measure_loading, data)}


@click.command(help=__doc__)
@click.option("--scale", is_flag=True, help="In its place, measure 10 times the questions and the KB.")
@json_option
def main(scale: bool, as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVIGRAPH_CACHE"] = f"{scratch}/cache"
        results = (at_scale if scale else compare)(Path(scratch))
    if as_json:
        print_json(results)
        return
    runs = {name: figures for name, figures in results.items() if isinstance(figures, dict)}
    names = next(iter(runs.values()))
    print_table(["", *runs], [[name, *(run.get(name) for run in runs.values())] for name in names])
    if ratios := [item for item in results.items() if item[0] not in runs]:
        print_table(["measure", "figure"], ratios)


if __name__ == "__main__":
    main()
