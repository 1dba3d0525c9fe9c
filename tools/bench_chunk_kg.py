"""Speed and memory of chunk_kg: `uv run tools/bench_chunk_kg.py [PART...] [--data DATA]`

\b
edition    one Beige Book through `chunk-kg ingest`: time, memory and facts (needs --data)
documents  one document against ten, with the real models (needs --data)
filing     a 10-K through `chunk-kg ingest`, against a release (needs --data and --baseline)
sqlite     writes, queries and `verify` at a tenth of --edges and at all of them
neo4j      the same on a throw-away server
names      the graph of names in SQLite, at a tenth of --chunks and at all of them (needs --data)
"""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from chunk_kg_bench.models import measure_documents, measure_edition, measure_filing
from chunk_kg_bench.names import measure_names
from chunk_kg_bench.stores import measure_store
from evigraph_common.cli import json_option, print_json, print_table
from evigraph_common.progress import show_progress
from with_neo4j import missing_programs

_EDITION = "chunk_kg/beige_book/beigebook_20251015.md"
_FILING = "chunk_kg/sec_10k/APPLE_2021_10K.pdf"
_WITH_MODELS = {"edition": measure_edition, "documents": measure_documents}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*_WITH_MODELS, "filing", "names", "sqlite", "neo4j"]))
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="The public data sets' folder.")
@click.option("--baseline", type=click.Path(exists=True, path_type=Path), help="A release's checkout.")
@click.option("--edges", default=1_000_000, show_default=True)
@click.option("--chunks", default=100_000, show_default=True)
@click.option("--dimension", default=16, show_default=True, help="Of the generated graphs' vectors.")
@click.option("--cpu-time", is_flag=True, help="For a busy Linux machine: time the stores by CPU use.")
@json_option
def main(
    parts: tuple[str, ...],
    data: Path | None,
    baseline: Path | None,
    edges: int,
    chunks: int,
    dimension: int,
    cpu_time: bool,
    as_json: bool,
) -> None:
    if not parts:
        parts = (
            *((*_WITH_MODELS, "names") if data else ()),
            "sqlite",
            *(() if missing_programs() else ("neo4j",)),
        )
    results = {}
    for part in parts:
        with tempfile.TemporaryDirectory() as folder, show_progress():
            if part in ("sqlite", "neo4j"):
                results[part] = measure_store(part, edges, dimension, Path(folder), cpu_time=cpu_time)
            elif data is None:
                raise click.UsageError(f"{part} needs --data")
            elif part == "filing":
                if baseline is None:
                    raise click.UsageError("filing needs --baseline")
                results[part] = measure_filing(data / _FILING, baseline, Path(folder))
            elif part == "names":
                results[part] = measure_names(data / "ask/hotpotqa", chunks, Path(folder), cpu_time=cpu_time)
            else:
                results[part] = _WITH_MODELS[part](data / _EDITION, Path(folder))
    if as_json:
        print_json(results)
    else:
        print_table(["measure", "figure"], _flattened(results))


def _flattened(results: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, float]]:
    for name, value in results.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{path}{name}.")
        else:
            yield path + name, value


if __name__ == "__main__":
    main()
