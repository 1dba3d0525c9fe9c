"""Sets of questions over passages (TAT-QA and `beige_qa`), and stores that hold those passages."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from chunk_kg import Graph, ingest, open_graph
from chunk_kg.records.extraction import Extraction, Extractor
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_jsonl


@dataclass(frozen=True)
class PassageQuestion:
    text: str
    document: str
    passages: tuple[str, ...]
    answers: tuple[str, ...] = ()

    def is_gold(self, document: str, text: str) -> bool:
        """Whether a chunk or a quote lies in a gold passage, or holds one."""
        text = text.strip()
        return document == self.document and any(text in gold or gold in text for gold in self.passages)


@dataclass(frozen=True)
class PassageSet:
    documents: dict[str, dict[str, str]]
    """Each document as a line for `ingest`."""
    questions: list[PassageQuestion]


def read_rows(path: Path) -> list[dict]:
    return [row for _, row in read_jsonl(path)]


def read_tatqa(data: Path) -> PassageSet:
    folder = data / "chunk_kg" / "tatqa_text"
    passages, reports = {}, defaultdict(list)
    for row in sorted(read_rows(folder / "dev_passages.jsonl.gz"), key=lambda row: row["order"]):
        passages[row["id"]] = row["text"].strip()
        reports[row["doc_id"]].append(row["text"].strip())
    questions = [
        PassageQuestion(
            row["question"].strip(),
            row["doc_id"],
            tuple(passages[gold] for gold in row["gold_passages"]),
            tuple(map(str, row["answer"])) if isinstance(row["answer"], list) else (str(row["answer"]),),
        )
        for row in read_rows(folder / "dev_questions.jsonl.gz")
    ]
    return PassageSet(
        {name: {"doc_id": name, "text": "\n\n".join(reports[name])} for name in sorted(reports)}, questions
    )


def read_beige_qa(data: Path) -> PassageSet:
    folder = data / "chunk_kg" / "beige_qa"
    passages = {row["id"]: row for row in read_rows(folder / "passages.jsonl")}
    blocks = []
    for row in passages.values():
        blocks += [f"{'#' * level} {title}" for level, title in enumerate(row["header_path"].split(" > "), 1)]
        blocks.append(row["text"])
    questions = [
        PassageQuestion(
            row["question"], "beige", tuple(passages[gold]["text"] for gold in row["silver_passages"])
        )
        for row in read_rows(folder / "dev.jsonl")
        if row["silver_passages"]
    ]
    return PassageSet({"beige": {"doc_id": "beige", "markdown": "\n\n".join(blocks)}}, questions)


class NoFacts:
    """An extractor that finds nothing, where only the text is under test."""

    fingerprint = "no facts"

    def extract(self, passages: Collection) -> list[Extraction]:
        return [Extraction() for _ in passages]


def build_graph(
    documents: Iterable[dict], extractor: Extractor | None, encoder=None, store: str = ":memory:"
) -> Graph:
    """With no `extractor`, the product's own. Vectors are cached, as stores here share their documents."""
    graph = open_graph(store)
    with tempfile.TemporaryDirectory() as folder:
        write_jsonl(path := Path(folder, "documents.jsonl"), documents)
        encoder = encoder or SentenceEncoder()
        report = graph.store.write(lambda: ingest(graph, path, extractor=extractor, encoder=encoder))
    if report.failed:
        raise RuntimeError(f"documents were not ingested: {report.failures}")
    return graph
