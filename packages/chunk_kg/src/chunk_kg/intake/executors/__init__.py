"""Where documents are analysed: in this process, in local ones, or on a Dask cluster."""

from chunk_kg.intake.analysis import Analyst
from chunk_kg.intake.executors.base import Executor, InProcess
from evigraph_common.errors import InputError

__all__ = ["Executor", "InProcess", "open_executor"]


def open_executor(analyst: Analyst, workers: int, scheduler: str | None) -> Executor:
    """The executor for `ingest`'s arguments, which the caller closes."""
    if workers < 1:
        raise InputError("the number of workers must be at least 1")
    if scheduler is not None:
        if workers > 1:
            raise InputError("give a number of local workers or a Dask scheduler, not both")
        from chunk_kg.intake.executors.cluster import DaskCluster

        return DaskCluster(analyst, scheduler)
    if workers > 1:
        from chunk_kg.intake.executors.processes import LocalProcesses

        return LocalProcesses(analyst, workers)
    return InProcess(analyst)
