"""The time for one question over 7 and over 74 Beige Book editions.

The stores are built without models, which would take an hour: facts come from the ontology's triggers
alone, and stored vectors are random. Questions run on the real models, with every cache empty.
"""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from ask_bench.passages import build_graph, read_beige_qa
from chunk_kg import Answerer, Extraction, Graph, Passage, load_ontology
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.text import folded_words
from chunk_kg.records.extraction import HEADING_SEPARATOR, ExtractedFact
from evigraph_common.encoders import SENTENCE_MODEL
from evigraph_common.files import read_jsonl
from evigraph_common.text.sentences import split_sentences

_SIZES = (7, 74)
_FACTS_PER_PARAGRAPH = 2
_DIMENSION = 384
_GRAPH_QUESTIONS = [
    "Which districts reported that lending standards tightened in 2025?",
    "Who reported that consumers traded down?",
    "Which districts noted a softer labor market since 2024?",
    "Who sued the company that Dallas acquired?",
]


class TriggerExtractor:
    fingerprint = "triggers"

    def __init__(self) -> None:
        self._triggers = Triggers(type_ for type_ in load_ontology().fact_types if type_.family != "event")

    def extract(self, passages: Sequence[Passage]) -> list[Extraction]:
        return [Extraction(facts=self._facts(passage)) for passage in passages]

    def _facts(self, passage: Passage) -> list[ExtractedFact]:
        reporter, facts = passage.header_path.split(HEADING_SEPARATOR)[0] or "Federal Reserve System", []
        for start, end in split_sentences(passage.content):
            quote = passage.content[start:end]
            if len(facts) < _FACTS_PER_PARAGRAPH and (found := self._triggers.find(folded_words(quote))):
                type_, place = found[-1].type, {"quote": quote, "start": start, "end": end}
                facts.append(
                    ExtractedFact(
                        type=type_.name,
                        subject=reporter,
                        object=type_.object_topics[0],
                        confidence=1,
                        **place,
                    )
                )
        return facts


class RandomEncoder:
    name = SENTENCE_MODEL

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        rows = self._random.standard_normal((len(texts), _DIMENSION), np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def measure_latency(data: Path, stores: Path | None) -> list[dict]:
    """`stores` is a folder that keeps the two stores for the next run."""
    questions = [question.text for question in read_beige_qa(data).questions] + _GRAPH_QUESTIONS
    with tempfile.TemporaryDirectory() as folder:
        graphs = build_stores(data, stores or Path(folder))
        answerers = [Answerer(graph) for graph in graphs]
        for answerer in answerers:
            for warm_up in ("How did tourism change?", "Who reported an uncertain outlook?"):
                answerer.ask(warm_up)
        seconds = [[_seconds(answerer, question) for answerer in answerers] for question in questions]
        medians, slowest = np.median(seconds, axis=0), np.max(seconds, axis=0)
        rows = [
            graph.stats().model_dump(include={"documents", "chunks", "facts"})
            | {"median s": median, "slowest s": most, "ratio": median / medians[0]}
            for graph, median, most in zip(graphs, medians, slowest, strict=True)
        ]
        for graph in graphs:
            graph.close()
    return rows


def build_stores(data: Path, folder: Path) -> list[Graph]:
    editions = [
        row for _, row in read_jsonl(data / "chunk_kg" / "beige_book" / "editions_2017_2026.jsonl.gz")
    ]
    editions.sort(key=lambda edition: edition["document_date"])
    folder.mkdir(parents=True, exist_ok=True)
    return [
        build_graph(editions[-size:], TriggerExtractor(), RandomEncoder(), str(folder / f"{size}.db"))
        for size in _SIZES
    ]


def _seconds(answerer: Answerer, question: str) -> float:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, EVIGRAPH_CACHE=cache):
        start = time.perf_counter()
        answerer.ask(question)
        return time.perf_counter() - start
