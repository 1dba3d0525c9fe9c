"""A throw-away Dask cluster for tests and benchmarks, on 127.0.0.1 and with no dashboard.

Without a host, Dask finds this machine's address by opening a socket towards a public one. So every part is
given its host, and runs under a guard that refuses and records any other.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

HOST = "127.0.0.1"

_ON_LOOPBACK = {"host": HOST, "port": 0, "dashboard": False, "dashboard_address": f"{HOST}:0"}


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]
    hosts_log: Path
    """A line for each host that a process under `only_loopback` has tried to use."""


@contextmanager
def only_loopback(hosts_log: Path) -> Iterator[None]:
    """Record the hosts that this process binds, looks up or connects to, and refuse all but `HOST`."""
    is_on = True

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if not is_on:
            return
        if event in ("socket.bind", "socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
            host = arguments[1][0]
        elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
            host = arguments[0]
        else:
            return
        host = host.decode() if isinstance(host, bytes) else host
        with hosts_log.open("a") as log:
            print(host, file=log)
        if host != HOST:
            raise RuntimeError(f"{event} of {host!r} is refused")

    sys.addaudithook(audit)
    try:
        yield
    finally:
        is_on = False  # A hook cannot be removed.


@contextmanager
def loopback_cluster(workers: int) -> Iterator[Cluster]:
    """A scheduler and workers of one thread, each a process. Nothing restarts one that dies."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
    processes = []

    def start(*arguments: str) -> subprocess.Popen:
        command = [sys.executable, __file__, folder, *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes.append(subprocess.Popen(command, env=environment, text=True, **pipes))
        return processes[-1]

    with tempfile.TemporaryDirectory() as folder:
        try:
            scheduler = start()
            address = _address_of(scheduler)
            started = [start(address) for _ in range(workers)]
            for worker in started:
                _address_of(worker)
            yield Cluster(address, scheduler, started, Path(folder, "hosts"))
        finally:
            for process in processes:
                process.kill()
                process.communicate()


def _address_of(process: subprocess.Popen) -> str:
    if not (address := process.stdout.readline().strip()):
        raise RuntimeError("a part of the cluster did not start")
    return address


async def _serve(folder: str, scheduler: str | None = None) -> None:
    """Run a worker of `scheduler`, or else a scheduler, until the parent's pipe closes."""
    import dask
    from distributed import Scheduler, Worker

    dask.config.set({"temporary-directory": folder})
    if scheduler is None:
        server = Scheduler(**_ON_LOOPBACK)
    else:
        server = Worker(scheduler, nthreads=1, memory_limit=0, **_ON_LOOPBACK)
    await server
    print(server.address, flush=True)
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


if __name__ == "__main__":
    os.environ["DASK_LOGGING__DISTRIBUTED"] = "error"
    with only_loopback(Path(sys.argv[1], "hosts")):
        asyncio.run(_serve(*sys.argv[1:]))
