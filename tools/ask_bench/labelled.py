"""Model-labelled questions on real documents, from `tools/ask_questions`.

The documents are not in this repository, so a question's evidence is kept as a fingerprint of a few words.
"""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.metadata import metadata
from pathlib import Path

from ask_bench.corpora import read_corpus
from evigraph_common.files import read_jsonl

QUESTIONS = Path(__file__).parents[1] / "ask_questions"

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class LabelledQuestion:
    document: str
    """A path in the data folder, or a set and an id, as in `cuad:NAME`."""
    text: str
    kind: str
    """prose, table, yesno, choice, quotes, calculation or unanswerable."""
    answers: tuple[str, ...]
    evidence: tuple[str, ...]
    """One fingerprint for each place that answers it."""
    near: tuple[str, ...]
    """Places that tempt a wrong answer."""


def read_labelled(path: Path) -> list[LabelledQuestion]:
    return [
        LabelledQuestion(
            row["document"],
            row["question"],
            row["kind"],
            tuple(row["answers"]),
            tuple(row["evidence"]),
            tuple(row.get("near", ())),
        )
        for _, row in read_jsonl(path)
    ]


def fingerprint(text: str) -> str:
    return _fingerprint(_WORD.findall(text.casefold()))


def holds_any(text: str, fingerprints: tuple[str, ...]) -> bool:
    lengths = {int(each.partition(":")[0]) for each in fingerprints}
    return any(not _windows(text, length).isdisjoint(fingerprints) for length in lengths)


def document_markdown(data: Path, document: str) -> str:
    source, _, name = document.partition(":")
    if source == "readme":
        return metadata(name).json["description"]
    return _documents(data, source)[name] if name else (data / document).read_text(encoding="utf-8")


def _fingerprint(words: list[str]) -> str:
    return f"{len(words)}:{zlib.crc32(' '.join(words).encode()):08x}"


@cache
def _windows(text: str, length: int) -> frozenset[str]:
    words = _WORD.findall(text.casefold())
    return frozenset(_fingerprint(words[at : at + length]) for at in range(len(words) - length + 1))


@cache
def _documents(data: Path, source: str) -> dict[str, str]:
    if source == "cuad":
        files = sorted((data / "evidence" / "cuad").glob("contracts_*.jsonl.gz"))
        # Markdown would take an indented clause for code.
        rows = (row for file in files for _, row in read_jsonl(file))
        return {row["name"]: re.sub(r"(?m)^[ \t]+", "", row["text"]) for row in rows}
    documents = read_corpus(data, source).documents
    return documents | {name.replace(" ", "_"): text for name, text in documents.items()}
