"""Analysis on a Dask cluster, whose workers need Evigraph and its models, but no file and no store."""

import logging
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from chunk_kg.intake.analysis import Analysis, Analyst
from chunk_kg.intake.executors import remote
from chunk_kg.intake.executors.base import DOCUMENTS_PER_WORKER, Pending
from chunk_kg.records.documents import DocumentRecord
from evigraph_common.errors import InputError, ServiceError

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_FEWEST_THREADS_TO_FEED = 2


class DaskCluster:
    """The scheduler gives a dead worker's documents to the others."""

    def __init__(self, analyst: Analyst, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("a Dask scheduler needs the extra `dask`; install evigraph[dask]") from error
        self._packed = remote.pack(analyst)
        self._scheduler = f"the Dask scheduler at {address}"
        if not address.rpartition("://")[2].rpartition(":")[0]:
            raise InputError(f"{address!r} is no scheduler's address, such as tcp://127.0.0.1:8786")
        try:
            self._client = Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
            )
        except ValueError as error:
            raise InputError(f"{address!r} is no scheduler's address ({error})") from error
        except OSError as error:
            raise ServiceError(f"{self._scheduler} cannot be reached; is it running?") from error
        threads = sum(self._client.nthreads().values())
        if not threads:
            logger.warning("Waiting for workers: %s has none yet", self._scheduler)
        self.capacity = max(threads, _FEWEST_THREADS_TO_FEED) * DOCUMENTS_PER_WORKER

    def submit(self, document: DocumentRecord, memo: bytes | None) -> Pending:
        if self._client.status != "running":
            raise self._lost_error()
        # Bound beforehand, so that Dask does not search the arguments for tasks of its own.
        task = partial(remote.analyse, self._packed, document, memo)
        return partial(self._wait_for, self._client.submit(task, pure=False))

    def close(self) -> None:
        self._client.close()

    def _wait_for(self, future: Any) -> Analysis:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            reply: remote.Reply = future.result()
        except KilledWorker as error:
            raise InputError("was in hand each time that a worker died; they may lack memory") from error
        except (CancelledError, CommClosedError) as error:
            raise self._lost_error() from error
        except ImportError as error:
            raise ServiceError(f"a worker of {self._scheduler} lacks a package ({error})") from error
        finally:
            future.release()
        return reply.received()

    def _lost_error(self) -> ServiceError:
        return ServiceError(f"{self._scheduler} was lost. What is stored stays, and the next run goes on")
