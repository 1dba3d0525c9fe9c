"""Untrained `find` beside an earlier release: whole commands, with nothing encoded yet."""

import os
import subprocess
import sys
import time
from pathlib import Path

from evidence_bench.cuad import part_of
from evidence_gnn.data.importers.cuad import read_contracts

_COMMAND = [sys.executable, "-c", "from evidence_gnn.cli import main; main()", "find"]


def bench_find(scratch: Path, cuad: Path, released: Path, count: int):
    """The first `count` test contracts, of any length, with all 41 criteria."""
    contracts = [found for found in read_contracts(sorted(cuad.iterdir())) if part_of([found.name], 4) == 0]
    folder = scratch / "contracts"
    folder.mkdir()
    for number, contract in enumerate(contracts[:count]):
        (folder / f"{number}.txt").write_text(contract.text, encoding="utf-8")
    sources = os.pathsep.join(map(str, released.glob("packages/*/src")))
    figures = {"find_characters": sum(len(contract.text) for contract in contracts[:count])}
    for name, settings in {"find": {}, "released_find": {"PYTHONPATH": sources}}.items():
        environment = os.environ | settings | {"EVIGRAPH_CACHE": str(scratch / name)}
        options = [folder, "--criteria", cuad / "criteria.csv", "--out", scratch / f"{name}.xlsx"]
        start = time.perf_counter()
        subprocess.run([*_COMMAND, *options], env=environment, stdout=sys.stderr, check=True)
        figures[f"{name}_seconds"] = time.perf_counter() - start
    return figures | {"find_ratio": figures["released_find_seconds"] / figures["find_seconds"]}
