"""Speed and memory of evidence_gnn.

uv run tools/bench_evidence.py [build] [scaling] [train --contractnli FOLDER] [--json]
uv run tools/bench_evidence.py find --cuad FOLDER --released CHECKOUT [--contracts N]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

import evidence_gnn
from evidence_bench.cuad import SAMPLE
from evidence_bench.find_speed import bench_find
from evidence_bench.synthetic import write_synthetic
from evigraph_common.cli import PATH, json_option, print_json, print_table

_KIB_PER_GIB = 2**20


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bench_build(scratch):
    """14,770 queries of 20 candidates with 1,024 dimensions. Both builders start from the loaded data set."""
    from evidence_bench.plain_builder import plain_graphs
    from evidence_gnn.similarity.graphs import similarity_graphs

    folder = write_synthetic(scratch / "large", posts=1477, dimension=1024)
    dataset, build = evidence_gnn.load_dataset(folder), evidence_gnn.build
    ours = _seconds(lambda: similarity_graphs(dataset, evidence_gnn.Config()))
    plain = _seconds(lambda: deque(plain_graphs(dataset), maxlen=0))
    whole = _seconds(lambda: build(folder, scratch / "cache"))
    return {
        "build_seconds": ours,
        "plain_build_seconds": plain,
        "build_ratio": plain / ours,
        "build_with_files_seconds": whole,
        "cache_mb": sum(file.stat().st_size for file in (scratch / "cache").rglob("*")) / 1e6,
    }


def _train_and_measure(folder):
    train = evidence_gnn.train  # The imports are no part of the time.
    seconds = _seconds(lambda: train(folder))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _KIB_PER_GIB


def bench_scaling(scratch):
    """`train` on 100 and on 1,000 synthetic posts, each in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        folders = [write_synthetic(scratch / f"posts-{posts}", posts) for posts in (100, 1000)]
        (seconds, gib), (seconds_10x, gib_10x) = pool.map(_train_and_measure, folders)
    return {
        "seconds_100_posts": seconds,
        "gib_100_posts": gib,
        "time_ratio_10x": seconds_10x / seconds,
        "memory_ratio_10x": gib_10x / gib,
    }


def bench_train(scratch, contractnli):
    """The whole `train` command, with the models downloaded and nothing encoded yet."""
    evidence_gnn.import_dataset("contractnli", [contractnli], scratch / "contractnli")
    command = [Path(sys.executable).with_name("evidence-gnn"), "train", scratch / "contractnli"]
    environment = os.environ | {"EVIGRAPH_CACHE": str(scratch / "encodings")}
    start = time.perf_counter()
    process = subprocess.Popen([*command, "--out", scratch / "model"], env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("training failed")
    return {"train_seconds": time.perf_counter() - start, "train_peak_gib": usage.ru_maxrss / _KIB_PER_GIB}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["build", "scaling", "train", "find"]))
@click.option("--contractnli", type=PATH, help="ContractNLI's files, for the part `train`.")
@click.option("--cuad", type=PATH, help="CUAD's files, for the part `find`.")
@click.option("--released", type=PATH, help="An installed checkout of the release, for the part `find`.")
@click.option("--contracts", default=SAMPLE, show_default=True, help="How many contracts `find` reads.")
@json_option
def main(parts, contractnli, cuad, released, contracts, as_json):
    parts = parts or ("build", "scaling", *(["train"] if contractnli else []))
    if "train" in parts and not contractnli:
        raise click.UsageError("`train` needs --contractnli.")
    if "find" in parts and not (cuad and released):
        raise click.UsageError("`find` needs --cuad and --released.")
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        # A child's peak memory starts at its parent's, so the part that runs in this process comes last.
        if "train" in parts:
            figures |= bench_train(Path(scratch), contractnli)
        if "find" in parts:
            figures |= bench_find(Path(scratch), cuad, released, contracts)
        if "scaling" in parts:
            figures |= bench_scaling(Path(scratch))
        if "build" in parts:
            figures |= bench_build(Path(scratch))
    print_json(figures) if as_json else print_table(["Measure", "Figure"], figures.items())


if __name__ == "__main__":
    main()
