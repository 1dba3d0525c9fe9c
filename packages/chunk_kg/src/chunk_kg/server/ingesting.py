"""Following the process that reads `--docs`."""

import json
import logging
import subprocess
import sys
import threading
from collections.abc import Iterable
from typing import Any

from chunk_kg.graph.narrowed import outdated_note
from chunk_kg.records.results import IngestReport
from chunk_kg.server.ingest_job import IngestJob
from chunk_kg.server.schemas import Ingestion
from evigraph_common.cli import printable
from evigraph_common.errors import InputError

logger = logging.getLogger(__name__)

# -P keeps the modules of the working directory, which may be the documents' folder, off the path.
_COMMAND = [sys.executable, "-P", "-c", "from chunk_kg.server.ingest_job import main; main()"]


class BackgroundIngestion:
    """One run of `ingest` beside the server.

    Attributes:
        progress: Where the run stands; None if none was started.
        outdated: The stored documents that their files no longer hold, known once the run is done.
    """

    def __init__(self) -> None:
        self.progress: Ingestion | None = None
        self.outdated: frozenset[str] = frozenset()
        self._process: subprocess.Popen[str] | None = None
        self._has_begun = threading.Event()

    @property
    def is_incomplete(self) -> bool:
        """Whether some documents have not had their turn."""
        return self.progress is not None and self.progress.state != "done"

    def start(self, job: IngestJob) -> None:
        """Return once the documents are counted. What stops the run before then raises an `InputError`."""
        self.progress = Ingestion()
        # In a session of its own, the process does not get the terminal's Ctrl-C; `close` ends it.
        self._process = subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        print(json.dumps(job), file=self._process.stdin, flush=True)
        self._follower = threading.Thread(target=self._follow, args=[self._process.stdout], daemon=True)
        self._follower.start()
        self._has_begun.wait()
        if self.progress.error and self.progress.total is None:
            raise InputError(self.progress.error)

    def close(self) -> None:
        """Stop the run. What it has stored stays, and the next run goes on from there."""
        if self._process is not None:
            self._update(state="stopped")
            with self._process:
                self._process.terminate()
                self._follower.join()

    def _follow(self, lines: Iterable[str]) -> None:
        try:
            for line in lines:
                if line.startswith('{"'):  # A library may print there too.
                    self._take(json.loads(line))
        finally:
            if self.progress and self.progress.state == "reading":
                self._take({"error": "the process that reads the documents ended early"})

    def _take(self, event: dict[str, Any]) -> None:
        assert self.progress is not None
        if "warning" in event:
            logger.warning("%s", event["warning"])
            self._update(warnings=(*self.progress.warnings, printable(event["warning"])))
            return
        if "error" in event:
            if self._has_begun.is_set():
                logger.warning("Reading stopped: %s", event["error"])
            self._update(state="stopped", error=printable(event["error"]))
        elif "report" in event:
            report = IngestReport(**event["report"])
            logger.info("Documents: %d read, %d failed", _read_count(report), report.failed)
            self.outdated = frozenset(event["outdated"])
            if self.outdated:
                self._take({"warning": outdated_note(self.outdated)})
            self._update(state="done", report=report)
        else:
            self._update(**event)
        self._has_begun.set()

    def _update(self, **changes: object) -> None:
        self.progress = self.progress and self.progress.model_copy(update=changes)


def _read_count(report: IngestReport) -> int:
    return report.added + report.replaced + report.unchanged
