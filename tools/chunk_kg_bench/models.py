"""Ingestion with the real models."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from resource import struct_rusage

from chunk_kg import Graph, ingest, open_graph
from evigraph_common.files import read_text
from evigraph_common.outputs import write_jsonl

_CHUNK_KG = [sys.executable, "-c", "from chunk_kg.cli import main; main()"]
_STARTS = 7
_REPEATS = 2


def measure_edition(edition: Path, folder: Path) -> dict[str, float]:
    """Whole commands, each in a new process as a user runs it, with nothing cached but the models."""
    store = ["--store", str(folder / "edition.db")]

    def run(*arguments: str) -> tuple[float, float]:
        start = time.perf_counter()
        usage = _run(arguments, os.environ | {"EVIGRAPH_CACHE": str(folder / "cache")})
        return time.perf_counter() - start, usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)

    seconds, memory = run("ingest", str(edition), *store)
    with open_graph(store[1]) as graph:
        facts = [fact for fact in graph.facts() if fact.subject]
        count = graph.stats().facts
    query = ["query", "actions", str(facts[0].subject), *store]
    return {
        "seconds": seconds,
        "peak_rss_gib": memory,
        "facts": count,
        "second_run_seconds": run("ingest", str(edition), *store)[0],
        "query_command_seconds": statistics.median(run(*query)[0] for _ in range(_STARTS)),
    }


def measure_filing(filing: Path, baseline: Path, folder: Path) -> dict[str, float]:
    """Processor time of the whole command, against that of the release checked out at `baseline`."""

    def seconds(name: str, checkout: Path) -> float:
        sources = os.pathsep.join(map(str, checkout.glob("packages/*/src")))
        environment = os.environ | {"EVIGRAPH_CACHE": str(folder / name), "PYTHONPATH": sources}
        arguments = ["ingest", str(filing), "--store", str(folder / f"{name}.db")]
        usage = _run(arguments, environment)
        return usage.ru_utime + usage.ru_stime

    own, released = seconds("own", Path(__file__).parents[2]), seconds("released", baseline)
    return {"seconds": own, "released_seconds": released, "ratio": own / released}


def _run(arguments: Sequence[str], environment: Mapping[str, str]) -> struct_rusage:
    process = subprocess.Popen([*_CHUNK_KG, *arguments], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"chunk-kg {arguments[0]} failed")
    return usage


def measure_documents(edition: Path, folder: Path) -> dict[str, float]:
    """One section of the edition under one name and under ten, with the models loaded. Nothing is cached
    between documents, so each copy is the same work.
    """
    sections = re.split(r"(?m)^(?=# )", read_text(edition))
    text = sections[len(sections) // 2]

    def add(graph: Graph, numbers: Iterable[int]) -> float:
        write_jsonl(folder / "copies.jsonl", ({"doc_id": str(n), "markdown": text} for n in numbers))
        start = time.perf_counter()
        ingest(graph, folder / "copies.jsonl")
        return time.perf_counter() - start

    def add_to_empty(group: str) -> float:
        with open_graph(folder / "copies.db", group) as graph:
            return add(graph, [0])

    add_to_empty("warm-up")
    one = min(add_to_empty(f"one {repeat}") for repeat in range(_REPEATS))
    with open_graph(folder / "copies.db") as graph:
        ten = add(graph, range(10))
        one_more = min(add(graph, [10 + repeat]) for repeat in range(_REPEATS))
    return {"one_seconds": one, "ten_times_ratio": ten / one, "one_more_ratio": one_more / one}
