"""The interface of executors, and the one that needs no other process."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from chunk_kg.intake.analysis import Analysis, Analyst
from chunk_kg.records.documents import DocumentRecord

Pending = Callable[[], Analysis]
"""Waits for an analysis and returns it, or raises what it raised."""

DOCUMENTS_PER_WORKER = 16
"""Results are stored in order, so this many keep the other workers busy while one has a long document."""


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many documents to submit before waiting for the first."""
        ...

    def submit(self, document: DocumentRecord, memo: bytes | None) -> Pending: ...

    def close(self) -> None:
        """Abandon what is pending."""
        ...


class InProcess:
    capacity = 1

    def __init__(self, analyst: Analyst) -> None:
        self._analyst = analyst

    def submit(self, document: DocumentRecord, memo: bytes | None) -> Pending:
        return partial(self._analyst.analyse, document, memo)

    def close(self) -> None:
        pass
