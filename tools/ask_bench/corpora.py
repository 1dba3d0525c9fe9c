"""What `search` and `ask` are trained and scored on: stores with no typed facts, and their questions."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ask_bench.passages import NoFacts, build_graph, read_rows
from chunk_kg import Chunk, Graph, open_graph
from chunk_kg.graph.embedding import chunk_text
from chunk_kg.intake.chunking import chunk_document
from evigraph_common.documents import parse_markdown
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.files import read_json

# For each set, the number of passages that the papers pool, and the sets that fill it up to that.
_PADDING = {
    "2wiki": (6_119, ("musique",)),
    "hotpotqa": (9_811, ()),
    "musique": (11_656, ("2wiki", "hotpotqa")),
}
_REPORTS_PER_FILING = 70
_TITLE_LINE = re.compile(r"[A-Z\d][^\n|]{2,70}[^\W\d]")


class Gold(NamedTuple):
    """A passage that a question needs. A table has no `text`."""

    document: str
    text: str
    sentences: tuple[str, ...] = ()
    """The sentences that support the answer, where the set labels them."""

    def is_in(self, chunk: Chunk) -> bool:
        if chunk.document != self.document:
            return False
        if not self.text:
            return " | " in chunk.content
        content, text = letters_of(chunk.content), letters_of(self.text)
        return text in content or (bool(content) and content in text)


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[str, ...]
    """Empty where the corpus has no answer."""
    gold: tuple[Gold, ...]
    kind: str
    row: dict
    """The set's own record of the question."""

    @property
    def is_held_out(self) -> bool:
        """Nothing is trained or chosen on these."""
        return zlib.crc32(self.text.encode()) % 4 == 0


@dataclass(frozen=True)
class Corpus:
    name: str
    documents: dict[str, str]
    """Markdown by document name."""
    questions: list[Question]

    def open(self, folder: Path) -> Graph:
        """The corpus's store in `folder`, which is built if it is not there."""
        store = folder / f"{self.name}.db"
        if not store.exists():
            unfinished = store.with_suffix(".unfinished")
            lines = ({"doc_id": name, "markdown": text} for name, text in self.documents.items())
            build_graph(lines, NoFacts(), _Embedded(self.documents.values()), str(unfinished)).close()
            unfinished.rename(store)
        return open_graph(store)


class _Embedded:
    """An encoder that has done its work in large batches. Ingestion embeds one short document at a time."""

    def __init__(self, documents: Iterable[str]) -> None:
        self._encoder = SentenceEncoder()
        self.name = self._encoder.name
        texts = []
        for document in map(parse_markdown, documents):
            for chunk in chunk_document(document):
                texts.append(
                    chunk_text(chunk.header_path, document.text[chunk.start : chunk.end], chunk.lead)
                )
        self._vectors = dict(zip(texts, self._encoder.encode(texts), strict=True))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        if all(text in self._vectors for text in texts):
            return np.array([self._vectors[text] for text in texts])
        return self._encoder.encode(texts)


def read_corpus(data: Path, name: str) -> Corpus:
    """One of `CORPORA`, from the folder of public data sets."""
    return Corpus(name, *_READERS[name](data / "ask"))


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _body(passage: dict) -> str:
    return passage.get("text") or " ".join(sentence.strip() for sentence in passage["sentences"])


def _markdown(title: str | None, body: str) -> str:
    return f"# {title}\n\n{body}" if title else body


def _own_passages(folder: Path, has_titles: bool) -> tuple[list[dict], dict[str, dict]]:
    passages = {row["pid"]: row for row in read_rows(folder / "passages.jsonl.gz")}
    rows = read_rows(folder / "questions.jsonl.gz")
    if folder.name == "hotpotqa":  # It is large enough for two corpora, each with its own questions.
        rows = rows[::2] if has_titles else rows[1::2]
    return rows, {pid: passages[pid] for row in rows for pid in row["context"]}


def _read_multi_hop(
    name: str, folder: Path, *, has_titles: bool = True
) -> tuple[dict[str, str], list[Question]]:
    """A set's passages as one corpus."""
    rows, pooled = _own_passages(folder / name, has_titles)
    size, others = _PADDING[name]
    # Another set's passage of the same title would be a right answer that counts as wrong.
    titles = {passage["title"] for passage in pooled.values()}
    for other in others:
        _, passages = _own_passages(folder / other, has_titles)
        for passage in passages.values():
            if len(pooled) < size and passage["title"] not in titles:
                pooled[passage["pid"]] = passage

    documents = {
        pid: _markdown(passage["title"] if has_titles else None, _body(passage))
        for pid, passage in pooled.items()
    }
    questions = []
    for row in rows:
        gold = tuple(_gold_passage(pooled[label["pid"]], label["sentences"]) for label in row["gold"])
        questions.append(Question(row["question"], tuple(row["answers"]), gold, row["type"], row))
    return documents, questions


def _gold_passage(passage: dict, places: Sequence[int] | None) -> Gold:
    sentences = passage.get("sentences", [])
    labelled = tuple(sentences[at].strip() for at in places or () if at < len(sentences))
    return Gold(passage["pid"], _body(passage), labelled)


def _read_natural_questions(folder: Path) -> tuple[dict[str, str], list[Question]]:
    """A quarter of the articles are left out, and their questions have no answer."""
    names: dict[tuple[str, str], str] = {}
    questions = []
    for row in read_rows(folder / "natural_questions.jsonl.gz"):
        if zlib.crc32(row["title"].encode()) % 4 == 0:
            questions.append(Question(row["question"], (), (), "left out", row))
            continue
        name = names.setdefault((row["title"], row["text"]), f"n{len(names)}")
        gold = Gold(name, row["text"])
        questions.append(Question(row["question"], tuple(row["answers"]), (gold,), "single", row))
    return {name: _markdown(title, text) for (title, text), name in names.items()}, questions


def _read_squad(folder: Path) -> tuple[dict[str, str], list[Question]]:
    """Each article is one long document."""
    documents, questions = {}, []
    for article in read_json(folder / "squad2_dev_half.json.gz")["data"]:
        name = article["title"].replace("_", " ")
        documents[name] = _markdown(name, "\n\n".join(p["context"] for p in article["paragraphs"]))
        for paragraph in article["paragraphs"]:
            for row in paragraph["qas"]:
                answers = tuple(dict.fromkeys(answer["text"] for answer in row["answers"]))
                gold = (Gold(name, paragraph["context"]),) if answers else ()
                kind = "single" if answers else "impossible"
                questions.append(Question(row["question"].strip(), answers, gold, kind, row))
    return documents, questions


def _read_tatqa(folder: Path) -> tuple[dict[str, str], list[Question]]:
    """Each report is a document, with the table after its first paragraphs."""
    documents, questions = {}, []
    for report in read_json(folder / "tatqa_dev.json.gz"):
        name = report["table"]["uid"]
        paragraphs = {str(p["order"]): p["text"].strip() for p in report["paragraphs"]}
        blocks = list(paragraphs.values())
        lead_ins = [at for at, text in enumerate(blocks) if text.endswith(":") or " table " in text]
        blocks.insert(lead_ins[0] + 1 if lead_ins else len(blocks), _table(report["table"]["table"]))
        documents[name] = "\n\n".join(blocks)
        for row in report["questions"]:
            if row["answer_from"] == "text":
                gold = tuple(Gold(name, paragraphs[order]) for order in row["rel_paragraphs"])
            else:
                gold = (Gold(name, ""),)
            answers = row["answer"] if isinstance(row["answer"], list) else [row["answer"]]
            kind = f"{row['answer_from']} {row['answer_type']}"
            questions.append(Question(row["question"].strip(), tuple(map(str, answers)), gold, kind, row))
    return documents, questions


def _read_tatqa_filings(folder: Path) -> tuple[dict[str, str], list[Question]]:
    """The reports joined into long documents, with their title lines as headings, as in a filing."""
    reports, questions = _read_tatqa(folder)
    filings: dict[str, str] = {}
    filing_of = {name: f"filing {at // _REPORTS_PER_FILING}" for at, name in enumerate(reports)}
    for at, (name, report) in enumerate(reports.items()):
        blocks = [f"## {block}" if _TITLE_LINE.fullmatch(block) else block for block in report.split("\n\n")]
        text = "\n\n".join([f"# Part {at + 1}", *blocks, ""])
        filings[filing_of[name]] = filings.get(filing_of[name], "") + text

    moved = []
    for question in questions:
        gold = tuple(
            Gold(filing_of[name], text or _longest_row(reports[name])) for name, text, _ in question.gold
        )
        moved.append(replace(question, gold=gold))
    return filings, moved


def _longest_row(report: str) -> str:
    """The table's longest row, which tells it from the filing's other tables."""
    return max(
        (line for line in report.splitlines() if line.startswith("| ")), key=lambda row: len(letters_of(row))
    )


def _table(rows: Sequence[Sequence[str]]) -> str:
    def lines() -> Iterator[str]:
        for at, row in enumerate(rows):
            yield "| " + " | ".join(" ".join(cell.replace("|", "/").split()) for cell in row) + " |"
            if at == 0:
                yield "|" + " --- |" * len(row)

    return "\n".join(lines())


_READERS: dict[str, Callable[[Path], tuple[dict[str, str], list[Question]]]] = {
    "2wiki": partial(_read_multi_hop, "2wiki"),
    "musique": partial(_read_multi_hop, "musique"),
    "hotpotqa": partial(_read_multi_hop, "hotpotqa"),
    "natural_questions": _read_natural_questions,
    "squad": _read_squad,
    "tatqa": _read_tatqa,
    "tatqa_filings": _read_tatqa_filings,
    "2wiki_untitled": partial(_read_multi_hop, "2wiki", has_titles=False),
    "musique_untitled": partial(_read_multi_hop, "musique", has_titles=False),
    "hotpotqa_untitled": partial(_read_multi_hop, "hotpotqa", has_titles=False),
}
CORPORA = tuple(_READERS)
