"""Running this checkout and a release as programs, each with its own `.venv` if it has one."""

import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]

_QUESTIONS = {
    "two_hops": "Where did the founder of Skarn Ferries train?",
    "facts": "Who sued Halden Steel?",
}


class Ran(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    output: str


class Checkout:
    """A compiled copy of a checkout's sources, as an installation would have them."""

    def __init__(self, checkout: Path, folder: Path) -> None:
        for sources in checkout.glob("packages/*/src"):
            shutil.copytree(sources, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        compileall.compile_dir(folder, quiet=1)
        self._folder = folder
        own_python = checkout / ".venv" / "bin" / "python"
        self._python = str(own_python) if own_python.exists() else sys.executable
        project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
        module, _, function = project["scripts"]["chunk-kg"].partition(":")
        self._program = f"from {module} import {function}; {function}()"

    def python(self, *arguments: object, threads: int = 1) -> Ran:
        """Run Python in a new process, with nothing cached but the models."""
        with tempfile.TemporaryDirectory() as cache:
            own = {"PYTHONPATH": str(self._folder), "EVIGRAPH_CACHE": cache, "OMP_NUM_THREADS": str(threads)}
            cpu, wall = _cpu_of_children(), time.perf_counter()
            command = [self._python, *map(str, arguments)]
            output = subprocess.check_output(command, env=os.environ | own, text=True)
            return Ran(_cpu_of_children() - cpu, time.perf_counter() - wall, output)

    def chunk_kg(self, *arguments: object, threads: int = 1) -> Ran:
        return self.python("-c", self._program, *arguments, threads=threads)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_start(baseline: Path, repeats: int, folder: Path) -> dict[str, float]:
    """Medians of whole commands, with the two sides taking turns. Each asks a store of its own making."""
    sides = {"own": Checkout(ROOT, folder / "own"), "released": Checkout(baseline, folder / "released")}
    documents = [ROOT / "examples" / "handbook", ROOT / "examples" / "reports"]
    for side, checkout in sides.items():
        checkout.chunk_kg("ingest", *documents, "--store", folder / f"{side}.db")
    results = {}
    for name, question in _QUESTIONS.items():
        seconds: dict[str, list[float]] = {side: [] for side in sides}
        for _ in range(repeats):
            for side, checkout in sides.items():
                seconds[side].append(
                    checkout.chunk_kg("ask", question, "--store", folder / f"{side}.db").cpu_seconds
                )
        own, released = (statistics.median(seconds[side]) for side in sides)
        results |= {
            f"{name}_seconds": own,
            f"{name}_released_seconds": released,
            f"{name}_ratio": own / released,
        }
    return results
