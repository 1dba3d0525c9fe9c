"""What ingestion costs: without facts, with them, after an edit, when nothing changed, and in workers."""

import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from chunk_kg import ask, export_graph, ingest, open_graph
from chunk_kg.graph.embedding import chunk_text
from chunk_kg_bench.generated import RandomEncoder
from chunk_kg_bench.programs import ROOT, Checkout
from evigraph_common import read_document
from evigraph_common.encoders import SENTENCE_MODEL, SentenceEncoder, load_pretrained
from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_jsonl
from loopback_cluster import loopback_cluster

_WARM_UP = [ROOT / "examples" / "reports", ROOT / "examples" / "handbook"]
_TIMED_INGESTION = """
import gc, sys, time
from chunk_kg import ingest, open_graph
gc.set_threshold(100_000)
store, passages, *warm_up = sys.argv[1:]
ingest(open_graph(":memory:"), warm_up)
start = time.process_time()
assert not ingest(open_graph(store), passages).failed
print(time.process_time() - start)
"""
_EDITS = (
    (
        "The Company’s fiscal year is the 52- or 53-week period",
        "The Company’s business year is the 52-week period",
    ),
    (
        "The Company has historically experienced higher net sales",
        "Apple acquired Halden Steel and had higher net sales",
    ),
    (
        "The Company’s headquarters are located in Cupertino",
        "The Company’s headquarters are located in Austin",
    ),
)
_DIMENSION = 384


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _write_passages(data: Path, count: int, folder: Path) -> Path:
    """A seeded sample, with a document for each passage."""
    rows = [row for _, row in read_jsonl(data / "ask" / "2wiki" / "passages.jsonl.gz")]
    rows = random.Random(0).sample(rows, count) if count else rows
    lines = ({"doc_id": r["pid"], "markdown": f"# {r['title']}\n\n{' '.join(r['sentences'])}"} for r in rows)
    write_jsonl(folder / "passages.jsonl", lines)
    return folder / "passages.jsonl"


def _exported(store: Path) -> bytes:
    """All that a graph holds, with its vectors."""
    with open_graph(store) as graph:
        export_graph(graph, store.with_suffix(".export.jsonl"))
    return store.with_suffix(".export.jsonl").read_bytes()


def measure_passages(data: Path, count: int, baseline: Path, folder: Path) -> dict[str, float]:
    """With the models loaded on every side. Embedding alone is the faster of two ways, each in one call."""
    from sentence_transformers import SentenceTransformer

    passages = _write_passages(data, count, folder)
    with open_graph(":memory:") as graph:
        ingest(graph, _WARM_UP, facts=False)
    with open_graph(folder / "no facts.db") as graph:
        no_facts = _cpu_seconds(lambda: ingest(graph, passages, facts=False))
        texts = [chunk_text(chunk.header_path, chunk.content, chunk.lead) for chunk in graph.chunks()]
    library = load_pretrained(SentenceTransformer, SENTENCE_MODEL)
    library.encode(texts[:1])
    by_library = _cpu_seconds(lambda: library.encode(texts))
    by_own = _cpu_seconds(lambda: SentenceEncoder(cached=False).encode(texts))

    def full(name: str, checkout: Path) -> float:
        arguments = ("-c", _TIMED_INGESTION, folder / f"{name}.db", passages, *_WARM_UP)
        return float(Checkout(checkout, folder / name).python(*arguments).output)

    own, released = full("own", ROOT), full("released", baseline)
    return {
        "sentence_transformers_seconds": by_library,
        "own_encoder_seconds": by_own,
        "no_facts_seconds": no_facts,
        "no_facts_ratio": no_facts / min(by_library, by_own),
        "full_seconds": own,
        "released_seconds": released,
        "times_faster": released / own,
    }


def as_markdown(path: Path) -> str:
    """A document in a form that can be edited, with its headings and tables."""
    document = read_document(path)
    parts = []
    for block in document.blocks:
        text = document.text[block.start : block.end]
        if block.heading_level:
            parts.append(f"{'#' * min(block.heading_level, 6)} {block.heading}")
        elif block.table:
            header, *rows = text.split("\n")
            width = max(row.count(" | ") for row in (header, *rows)) + 1
            header += " | " * (width - 1 - header.count(" | "))
            parts.append("\n".join(f"| {row} |" for row in (header, " | ".join(["---"] * width), *rows)))
        elif block.kind != "running_line":
            parts.append(" ".join(text.split()))
    return "\n\n".join(parts)


def measure_edit(filing: Path, folder: Path) -> dict[str, float]:
    """The filing as Markdown, with the models loaded. Three edits follow each other, and the worst counts."""
    with open_graph(":memory:") as graph:
        ingest(graph, _WARM_UP)
    path, text = folder / "filing.md", as_markdown(filing)
    path.write_text(text)
    with open_graph(folder / "edited.db") as graph:
        first = _cpu_seconds(lambda: ingest(graph, path))
        edits = []
        for old, new in _EDITS:
            if old not in text:
                raise RuntimeError(f"the filing lacks {old!r}")
            path.write_text(text := text.replace(old, new, 1))
            edits.append(_cpu_seconds(lambda: ingest(graph, path)))
        chunks = graph.stats().chunks
    with open_graph(folder / "fresh.db") as graph:
        ingest(graph, path)
    return {
        "chunks": chunks,
        "first_seconds": first,
        "median_edit_seconds": statistics.median(edits),
        "worst_edit_seconds": max(edits),
        "ratio": max(edits) / first,
        "same_as_fresh": _exported(folder / "edited.db") == _exported(folder / "fresh.db"),
    }


def measure_unchanged(count: int, repeats: int, folder: Path) -> dict[str, float]:
    """Short notes with random vectors. The models are loaded, and the question is cached on both sides."""
    notes, store = folder / "notes", folder / "notes.db"
    for number in range(count):
        path = notes / f"shelf {number % 50}" / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Crate {number}\n\nIt weighs {number % 97} kilograms.\n\nIt is dry.\n")
    encoder = RandomEncoder(_DIMENSION)
    encoder.name = SENTENCE_MODEL
    with open_graph(store) as graph:
        graph.store.write(lambda: ingest(graph, notes, encoder=encoder))

    def seconds(docs: Path | None) -> float:
        return _cpu_seconds(lambda: ask("How heavy is Crate 7?", docs=docs, store=store))

    seconds(None)
    reading_all = seconds(notes)
    with_docs, without = map(
        statistics.median, zip(*((seconds(notes), seconds(None)) for _ in range(repeats)), strict=True)
    )
    return {
        "store_seconds": without,
        "extra_seconds": with_docs - without,
        "extra_if_all_are_read": reading_all - without,
    }


def measure_workers(data: Path, count: int, folder: Path) -> dict[str, float]:
    """Whole commands, with the loading of models. The cluster is running, and has loaded none."""
    passages, checkout = _write_passages(data, count, folder), Checkout(ROOT, folder / "own")

    def seconds(name: str, *options: str, threads: int = 1) -> float:
        arguments = ("ingest", passages, "--store", folder / f"{name}.db", *options)
        return checkout.chunk_kg(*arguments, threads=threads).wall_seconds

    results = {
        "threads_seconds": seconds("threads", threads=2),
        "workers_seconds": seconds("workers", "--workers", "2"),
    }
    with loopback_cluster(2) as cluster:
        results["dask_seconds"] = seconds("dask", "--scheduler", cluster.address)
    for name in ("workers", "dask"):
        results[f"{name}_ratio"] = results[f"{name}_seconds"] / results["threads_seconds"]
        results[f"{name}_same_graph"] = _exported(folder / f"{name}.db") == _exported(folder / "threads.db")
    return results
