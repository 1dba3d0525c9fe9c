"""An analysis in another process: what is sent, what runs there, and what comes back."""

import logging
import pickle
import threading
from functools import lru_cache
from typing import NamedTuple

from chunk_kg.intake.analysis import Analysis, Analyst
from chunk_kg.records.documents import DocumentRecord
from evigraph_common.errors import InputError

logger = logging.getLogger(__name__)


class Reply(NamedTuple):
    analysis: Analysis
    warnings: list[str]

    def received(self) -> Analysis:
        """The analysis, once the worker's warnings are repeated where the user sees them."""
        for warning in self.warnings:
            logger.warning("%s", warning)
        return self.analysis


class _WarningsOfThread(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


def pack(analyst: Analyst) -> bytes:
    """The analyst's settings. Each worker loads the models for itself."""
    try:
        return pickle.dumps(analyst)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(f"workers need an extractor and an encoder that can be pickled ({error})") from error


@lru_cache(maxsize=4)
def _unpack(packed: bytes) -> Analyst:
    analyst: Analyst = pickle.loads(packed)
    return analyst


def analyse(packed: bytes, document: DocumentRecord, memo: bytes | None) -> Reply:
    """The task that a worker runs. It changes nothing, so it can be run again if the worker dies."""
    warnings, own_log = _WarningsOfThread(), logging.getLogger("chunk_kg")
    own_log.addHandler(warnings)
    try:
        return Reply(_unpack(packed).analyse(document, memo), warnings.messages)
    finally:
        own_log.removeHandler(warnings)
