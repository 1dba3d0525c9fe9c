"""The time for one warm question over 100,000 chunks, beside that over a tenth of them.

HotpotQA's passages are repeated to fill the stores, with no typed facts and random vectors: the real
ones would take most of an hour. Questions run on the real models, with every cache on disk empty.
"""

import os
import tempfile
import time
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from ask_bench.corpora import read_corpus
from ask_bench.passages import NoFacts, build_graph
from chunk_kg import Answerer, Graph, open_graph
from chunk_kg_bench.generated import RandomEncoder
from chunk_kg_bench.names import PASSAGES_PER_DOCUMENT, repeated_passages
from evigraph_common.encoders import SENTENCE_MODEL

_CHUNKS = (10_000, 100_000)
_QUESTIONS = 40
_DIMENSION = 384
_WARM_UPS = ("Where was the founder of Nokia born?", "Is Oslo a city?", "Who sued Nokia?")


def measure_latency(data: Path, stores: Path) -> list[dict]:
    questions = [
        question.text for question in read_corpus(data, "hotpotqa").questions if question.is_held_out
    ]
    rows = []
    for chunks in _CHUNKS:
        with _open_store(data, stores, chunks) as graph:
            answerer = Answerer(graph)
            for question in _WARM_UPS:
                _seconds(answerer, question)
            seconds = [_seconds(answerer, question) for question in questions[:_QUESTIONS]]
            rows.append(
                {
                    "chunks": graph.names.chunk_count(),
                    "median s": np.median(seconds),
                    "slowest s": max(seconds),
                }
            )
    return [row | {"ratio": row["median s"] / rows[0]["median s"]} for row in rows]


def _open_store(data: Path, stores: Path, chunks: int) -> Graph:
    path = stores / f"{chunks}_chunks.db"
    if path.exists():
        return open_graph(path)
    encoder = RandomEncoder(_DIMENSION)
    encoder.name = SENTENCE_MODEL
    documents = islice(repeated_passages(data / "ask" / "hotpotqa"), chunks // PASSAGES_PER_DOCUMENT)
    return build_graph(documents, NoFacts(), encoder, str(path))


def _seconds(answerer: Answerer, question: str) -> float:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, EVIGRAPH_CACHE=cache):
        start = time.perf_counter()
        answerer.ask(question)
        return time.perf_counter() - start
