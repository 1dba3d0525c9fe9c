"""The process that reads `--docs`: it takes a job on standard input, and writes events as JSON lines.

Tokenizers and PDFium cannot be shared between threads, and a thread cannot be stopped in the middle of a long
document, so ingestion has a process to itself.
"""

import json
import logging
import os
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from chunk_kg.graph.graph import open_graph
from chunk_kg.intake.following import Followed, follow_files
from chunk_kg.ontology import load_ontology
from evigraph_common.encoders.batching import BATCHES
from evigraph_common.errors import EvigraphError
from evigraph_common.progress import report_progress


class IngestJob(NamedTuple):
    paths: list[str]
    store: str
    group: str
    ontology: str | None
    device: str | None
    is_private: bool


def main() -> None:
    job = IngestJob(*json.loads(sys.stdin.readline()))
    threading.Thread(target=_end_with_server, daemon=True).start()
    logging.getLogger().addHandler(_WarningSender(logging.WARNING))
    try:
        report, outdated = _run(job)
        _send(report=report.model_dump(), outdated=sorted(outdated))
    except (EvigraphError, OSError) as error:
        _send(error=str(error))


def _run(job: IngestJob) -> Followed:
    paths = list(map(Path, job.paths))
    ontology = None if job.ontology is None else load_ontology(job.ontology)
    with open_graph(job.store, job.group) as graph, report_progress(_ProgressSender()):
        return follow_files(graph, paths, is_private=job.is_private, ontology=ontology, device=job.device)


def _send(**event: object) -> None:
    print(json.dumps(event), flush=True)


class _ProgressSender:
    """Counts the documents and, within the one at hand, the runs of a model over it."""

    def __init__(self) -> None:
        self._step = 0

    def __call__(self, description: str, done: int, total: int | None) -> None:
        if description == "Documents":
            self._step = 0
            _send(done=done, total=total, step=0, step_share=0.0)
        elif description == BATCHES and total:
            self._step += done == 0
            _send(step=self._step, step_share=done / total)


class _WarningSender(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _send(warning=record.getMessage())


def _end_with_server() -> None:
    """The pipe closes however the server ends. A document is written whole or not at all."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
