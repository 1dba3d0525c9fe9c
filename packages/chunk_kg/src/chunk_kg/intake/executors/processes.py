"""Analysis in a pool of processes on this machine."""

import logging
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

from chunk_kg.intake.analysis import Analysis, Analyst
from chunk_kg.intake.executors import remote
from chunk_kg.intake.executors.base import DOCUMENTS_PER_WORKER, Pending
from chunk_kg.records.documents import DocumentRecord
from evigraph_common.cli import collect_garbage_rarely
from evigraph_common.errors import ServiceError

logger = logging.getLogger(__name__)

_MOST_ATTEMPTS = 3


@dataclass(eq=False)
class _Job:
    document: DocumentRecord
    memo: bytes | None


class LocalProcesses:
    """No process starts before the first document. If one dies, new ones take over what was unfinished."""

    def __init__(self, analyst: Analyst, workers: int) -> None:
        self.capacity = workers * DOCUMENTS_PER_WORKER
        self._packed = remote.pack(analyst)
        self._workers = workers
        self._futures: dict[_Job, Future[remote.Reply]] = {}
        self._open()

    def submit(self, document: DocumentRecord, memo: bytes | None) -> Pending:
        job = _Job(document, memo)
        self._start(job)
        return partial(self._wait_for, job)

    def close(self) -> None:
        self._lifeline.close()
        self._pool.shutdown()
        self._workers_end.close()

    def _open(self) -> None:
        # A forked process can hang in torch's threads, and cannot use a GPU.
        context = multiprocessing.get_context("spawn")
        self._workers_end, self._lifeline = context.Pipe(duplex=False)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        setting = (self._workers_end, max(cores // self._workers, 1))
        self._pool = ProcessPoolExecutor(self._workers, context, _prepare_worker, setting)

    def _start(self, job: _Job) -> None:
        try:
            self._futures[job] = self._pool.submit(remote.analyse, self._packed, job.document, job.memo)
        except BrokenProcessPool as error:
            self._futures[job] = Future()
            self._futures[job].set_exception(error)

    def _wait_for(self, job: _Job) -> Analysis:
        attempts = 1
        while _was_lost(self._futures[job]):
            if attempts == _MOST_ATTEMPTS:
                raise ServiceError(
                    f"a worker died {attempts} times while {job.document.name!r} was in hand. Fewer workers "
                    "need less memory. What is stored stays, and the next run goes on from there"
                )
            logger.warning("A worker died; the unfinished documents go to new ones")
            self._restart()
            attempts += 1
        return self._futures.pop(job).result().received()

    def _restart(self) -> None:
        self.close()
        self._open()
        for job, future in list(self._futures.items()):
            if not future.done() or _was_lost(future):
                self._start(job)


def _was_lost(future: Future[remote.Reply]) -> bool:
    return isinstance(future.exception(), BrokenProcessPool)


def _prepare_worker(lifeline: Connection, threads: int) -> None:
    def end_with_parent() -> None:
        lifeline.poll(None)  # Nothing is sent: this returns when the parent closes its end, or dies.
        os._exit(0)

    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    collect_garbage_rarely()
    threading.Thread(target=end_with_parent, daemon=True).start()
