"""The reads that one search makes of the graph of names, at a tenth of the chunks and at all of them."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from ask_bench.passages import NoFacts
from chunk_kg import Graph, ingest, open_graph, verify
from chunk_kg.graph.name_graph import NameGraph
from chunk_kg_bench.generated import RandomEncoder
from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_jsonl

PASSAGES_PER_DOCUMENT = 20
_QUESTIONS = 50
_CANDIDATES = 40
_EXPANDED = 9


def measure_names(hotpotqa: Path, chunks: int, folder: Path, *, cpu_time: bool) -> dict[str, Any]:
    """HotpotQA's passages are repeated to fill the store, which makes each name more common."""
    clock = time.process_time if cpu_time else time.perf_counter
    questions = [
        row["question"] for _, row in islice(read_jsonl(hotpotqa / "questions.jsonl.gz"), _QUESTIONS)
    ]
    documents = repeated_passages(hotpotqa)
    tenth = chunks // (10 * PASSAGES_PER_DOCUMENT)
    sizes = []
    with open_graph(folder / "names.db") as graph:
        for count in (tenth, 9 * tenth):
            write_jsonl(folder / "documents.jsonl", islice(documents, count))
            start = clock()
            ingest(graph, folder / "documents.jsonl", extractor=NoFacts(), encoder=RandomEncoder(16))
            written = clock()
            if violations := verify(graph):
                raise RuntimeError(violations[0])
            verified, stored = clock(), graph.names.chunk_count()
            sizes.append(
                {
                    "chunks": stored,
                    "write_ms_per_passage": 1000 * (written - start) / (count * PASSAGES_PER_DOCUMENT),
                    "verify_ms_per_chunk": 1000 * (verified - written) / stored,
                    "search_reads_ms": _median_ms(graph, questions, clock),
                }
            )
    small, large = sizes
    return {"small": small, "large": large, "ratios": {name: large[name] / small[name] for name in small}}


def repeated_passages(hotpotqa: Path) -> Iterator[dict[str, str]]:
    rows = read_jsonl(hotpotqa / "passages.jsonl.gz")
    passages = cycle(f"# {row['title']}\n\n{''.join(row['sentences'])}" for _, row in rows)
    number = 0
    while True:
        number += 1
        yield {"doc_id": str(number), "markdown": "\n\n".join(islice(passages, PASSAGES_PER_DOCUMENT))}


def _median_ms(graph: Graph, questions: Sequence[str], clock: Callable[[], float]) -> float:
    seconds = []
    for question in questions:
        candidates = [uuid for uuid, _ in graph.match_keywords(question, _CANDIDATES)]
        start = clock()
        _read_as_a_search(NameGraph(graph.store), question, candidates)  # With nothing cached.
        seconds.append(clock() - start)
    return 1000 * statistics.median(seconds)


def _read_as_a_search(names: NameGraph, question: str, candidates: Sequence[str]) -> None:
    names.chunks_about([span.key for span in names.subject_keys(question)])
    found = names.names_of(candidates)
    keys = {mention.key for own in found.values() for mention in own.mentions}
    names.mention_counts(keys)
    names.subject_counts(keys)
    for chunk in candidates[:_EXPANDED]:
        followed = {mention.key for mention in found[chunk].mentions}
        names.chunks_about(followed)
        names.chunks_mentioning(followed)
