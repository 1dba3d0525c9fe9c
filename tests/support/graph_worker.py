"""Writing to a graph from another process, which can be told to kill itself in the middle of its work."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def start_worker(task, store, group, *, path="", die_at=0):
    """Start `ingest`, `migrate` or `open`. It sends itself SIGKILL at its `die_at`-th step in the store."""
    command = [sys.executable, "-m", __name__, task, store, group, str(path), str(die_at)]
    return subprocess.Popen(command, cwd=Path(__file__).parent.parent, stdout=subprocess.PIPE, text=True)


def finish(worker):
    """The worker's exit status, and the number of its steps if it lived to count them."""
    output, _ = worker.communicate(timeout=300)
    return worker.returncode, int(output or 0)


def _work(task, store, group, path, die_at):
    import chunk_kg
    from chunk_kg.graph import name_migration
    from chunk_kg.store.sqlite import SqliteStore
    from support.graph_stores import WordEncoder, ingest_files

    if "://" in store:
        from chunk_kg.store.neo4j import Neo4jStore as kind

        name = "run"
    else:
        kind, name = SqliteStore, "put_nodes"
    method, steps = getattr(kind, name), 0

    def step(*arguments, **options):
        nonlocal steps
        steps += 1
        if steps == int(die_at):
            os.kill(os.getpid(), signal.SIGKILL)
        return method(*arguments, **options)

    setattr(kind, name, step)
    if task == "migrate":
        chunk_kg.migrate_v1(store, group, encoder=WordEncoder())
    elif task == "open":
        name_migration._CHUNKS_PER_STEP = 1
        chunk_kg.open_graph(store, group).close()
    else:
        with chunk_kg.open_graph(store, group) as graph:
            assert not ingest_files(graph, path).failed
    print(steps)


if __name__ == "__main__":
    _work(*sys.argv[1:])
