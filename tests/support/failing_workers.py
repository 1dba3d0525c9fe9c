"""Extractors for workers to run. They are here because a worker must be able to import them."""

import logging
import os
import signal
from contextlib import suppress
from pathlib import Path

from evigraph_common.errors import InputError
from support.graph_stores import RuleExtractor


class Troubled(RuleExtractor):
    """Refuses "Bad", warns of "Odd", and kills its process at "Fatal": `deaths` times in all."""

    def __init__(self, folder, deaths=0):
        super().__init__()
        self._folder, self._deaths, self._parent = Path(folder), deaths, os.getpid()

    def extract(self, passages):
        text = passages[0].content
        if text.startswith("Bad"):
            raise InputError("is refused by the extractor")
        if text.startswith("Odd"):
            logging.getLogger("chunk_kg.extract").warning("an odd passage")
        if text.startswith("Fatal") and os.getpid() != self._parent:
            for death in range(self._deaths):
                with suppress(FileExistsError):
                    (self._folder / f"death {death}").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
        return super().extract(passages)


class OtherInWorkers(RuleExtractor):
    def __reduce__(self):
        return RuleExtractor, ("other weights",)
