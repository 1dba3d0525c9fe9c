"""The start and ingestion of chunk-kg: `uv run tools/bench_ingestion.py [PART...] --data DATA --baseline DIR`

\b
start      a cold `ask` on the examples, beside the release
passages   2Wiki's passages with and without facts, beside embedding them and beside the release
edit       one sentence changed in a 10-K, beside its first ingestion
unchanged  `ask --docs` on files that have not changed, beside `ask --store`
workers    two local workers and a Dask cluster of two, beside one process with two threads

The last is in wall time and needs two idle cores. The others are in CPU time on one thread.
"""

import os
import tempfile
from pathlib import Path

import click

from chunk_kg_bench.ingestion import measure_edit, measure_passages, measure_unchanged, measure_workers
from chunk_kg_bench.programs import measure_start
from evigraph_common.cli import collect_garbage_rarely, json_option, print_json, print_table

_PARTS = ("start", "passages", "edit", "unchanged", "workers")
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option("--data", type=_FOLDER, required=True, help="The public data sets' folder.")
@click.option("--baseline", type=_FOLDER, required=True, help="A release's checkout.")
@click.option("--passages", default=300, show_default=True, help="The size of the sample; 0 takes all.")
@click.option("--files", default=5000, show_default=True, help="How many unchanged files.")
@click.option("--repeats", default=3, show_default=True, help="Of the start, and of `ask --docs`.")
@json_option
def main(
    parts: tuple[str, ...], data: Path, baseline: Path, passages: int, files: int, repeats: int, as_json: bool
) -> None:
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    collect_garbage_rarely()
    measures = {
        "start": lambda folder: measure_start(baseline, repeats, folder),
        "passages": lambda folder: measure_passages(data, passages, baseline, folder),
        "edit": lambda folder: measure_edit(data / "chunk_kg/sec_10k/APPLE_2021_10K.pdf", folder),
        "unchanged": lambda folder: measure_unchanged(files, repeats, folder),
        "workers": lambda folder: measure_workers(data, passages, folder),
    }
    results = {}
    for part in parts or _PARTS:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["EVIGRAPH_CACHE"] = str(Path(folder, "cache"))
            results[part] = measures[part](Path(folder))
    if as_json:
        print_json(results)
    else:
        rows = ((f"{part}.{name}", figure) for part in results for name, figure in results[part].items())
        print_table(["measure", "figure"], rows)


if __name__ == "__main__":
    main()
