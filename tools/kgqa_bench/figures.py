"""Times and peak memory of one process."""

import gc
import resource
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from evigraph_common.saved import cache_folder
from kgqa_gnn import Dataset


class Figures(dict[str, Any]):
    @contextmanager
    def timing(self, name: str, count: int = 1) -> Iterator[None]:
        gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self[f"{name}_s"] = (time.perf_counter() - wall) / count
        self[f"{name}_cpu_s"] = (time.process_time() - cpu) / count

    def finished(self) -> Self:
        unit = 1 if sys.platform == "darwin" else 1024
        self["peak_rss_gib"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30
        return self


def measure_loading(folder: Path) -> Figures:
    figures = Figures()
    shutil.rmtree(cache_folder("kgqa-datasets"))
    with figures.timing("load"):
        Dataset(folder)
    with figures.timing("reopen"):
        Dataset(folder)
    return figures.finished()
