"""Generated reports, each with about as many chunks and facts as a Beige Book, and stand-ins for the models.

They let the stores be measured at a size that real models would need days for.
"""

import datetime as dt
import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chunk_kg.records.extraction import CausalLink, ExtractedFact, Extraction, Passage
from evigraph_common.outputs import write_jsonl

_CHUNKS = 175
EDGES_PER_REPORT = _CHUNKS * 9
"""A chunk has its document, a topic, and two facts of three edges each, one of which causes the other."""

_HUBS = 12
_NEW_FIRMS = 40
_TYPES = {"acquired": "ACQUIRED", "sued": "SUED", "hired": "HIRED", "backed": "INVESTED"}
_TOPICS = ("Inflation", "Wages", "Tariffs")
_SENTENCE = re.compile(r"(\w+ \d+) (\w+) (\w+ \d+)[^.]*\.")


def probe_name(report: int) -> str:
    """An entity that acts ten times in this report and never again, so that its answer has a fixed size."""
    return f"Probe {report}"


def write_reports(path: Path, numbers: Iterable[int]) -> Path:
    write_jsonl(path, map(_report, numbers))
    return path


def _report(number: int) -> dict[str, str]:
    """Half of the subjects are twelve hubs, as the Districts are; the other names are new or recur."""
    chance = random.Random(number)

    def firm() -> str:
        return f"Firm {number * _NEW_FIRMS + chance.randrange(_NEW_FIRMS)}"

    def sentence(subject: str, target: str) -> str:
        return f"{subject} {chance.choice(list(_TYPES))} {target}, as contacts in the region had expected."

    paragraphs = []
    for order in range(_CHUNKS):
        earlier = f"Firm {chance.randrange((number + 1) * _NEW_FIRMS)}"
        second = sentence(probe_name(number) if order < 10 else firm(), firm())
        paragraphs.append(
            f"{sentence(f'District {order % _HUBS}', earlier if order % 4 == 0 else firm())} {second}"
        )
    date = dt.date(2000, 1, 1) + dt.timedelta(number)
    return {"doc_id": f"report {number}", "document_date": str(date), "text": "\n\n".join(paragraphs)}


class PatternExtractor:
    fingerprint = "generated"

    def extract(self, passages: Sequence[Passage]) -> list[Extraction]:
        link = CausalLink(cause=0, effect=1, kind="CAUSED", confidence=0.9)
        return [
            Extraction(
                facts=tuple(map(_fact, _SENTENCE.finditer(passage.content))),
                links=(link,),
                topics=(_TOPICS[order % len(_TOPICS)],),
            )
            for order, passage in enumerate(passages)
        ]


def _fact(found: re.Match[str]) -> ExtractedFact:
    subject, verb, target = found.groups()
    place = {"quote": found[0], "start": found.start(), "end": found.end()}
    return ExtractedFact(type=_TYPES[verb], subject=subject, object=target, confidence=0.9, **place)


class RandomEncoder:
    def __init__(self, dimension: int) -> None:
        self.name = f"random {dimension}"
        self._dimension = dimension
        self._chance = np.random.default_rng(0)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows = self._chance.standard_normal((len(texts), self._dimension), dtype=np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
