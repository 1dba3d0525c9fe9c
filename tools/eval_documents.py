"""Score the PDF reader: `uv run tools/eval_documents.py FILE.pdf... [--cells CELLS.jsonl] [--baseline SRC]`

Words and figures are compared with those of Poppler's `pdftotext`, which must be on the path.
"""

import json
import os
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from evigraph_common.documents import Block, Cell, Document, read_document
from evigraph_common.files import read_jsonl

_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*")
_TIMED_ROUNDS = 3
_TIMER = """
import sys, time
import evigraph_common.documents.pdf
from evigraph_common.documents import read_document
start = time.process_time()
read_document(sys.argv[1])
print(time.process_time() - start)
"""


def _words(text: str) -> Counter[str]:
    """Runs of letters, and whole figures. A raised digit is a figure of its own."""
    apart = re.sub("[⁰¹²³⁴-⁹]+", r" \g<0> ", text)
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", apart)))


def _poppler_text(path: Path) -> str:
    """The file's text without running lines: a page's first and last, if three pages share such a line."""
    command = ["pdftotext", "-layout", str(path), "-"]
    text = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    pages = [[line for line in page.split("\n") if line.strip()] for page in text.split("\f")]
    shared: Counter[str | int] = Counter()
    for number, page in enumerate(pages):
        shared.update({sign for line in page[:1] + page[-1:] for sign in _signs(line, number)})
    kept = []
    for number, page in enumerate(pages):
        for index, line in enumerate(page):
            is_at_edge = index in (0, len(page) - 1)
            if not (is_at_edge and any(shared[sign] >= 3 for sign in _signs(line, number))):
                kept.append(line)
    return "\n".join(kept)


def _signs(line: str, page: int) -> list[str | int]:
    """A line's words, and how far a number at either end of it is from the page's own."""
    words = line.split()
    return [" ".join(words), *(int(word) - page for word in (words[0], words[-1]) if word.isdecimal())]


def score_words(path: Path, document: Document) -> dict[str, object]:
    """The share of Poppler's words that are kept, and the figures that it does not have.

    Both halves of a word that a line end breaks count as kept if the whole word is there.
    """
    reference = _poppler_text(path)
    expected, found = _words(reference), _words(document.text)
    missing, added = expected - found, found - expected
    for head, tail in re.findall(r"([^\W\d_]+)-\n\s*(?=([^\W\d_]+))", reference):
        if added[head + tail] > 0:
            added[head + tail] -= 1
            missing -= Counter([head, tail])
    return {
        "words": expected.total(),
        "share_kept": 1 - missing.total() / expected.total(),
        "most_missed": dict(missing.most_common(10)),
        "new_figures": sorted(word for word in found if word[0].isdigit() and word not in expected),
    }


def _holds_cell(document: Document, block: Block, label: dict) -> bool:
    """Whether a table has the value in a row that starts with the label, under all of its headers."""
    if not block.table:
        return False
    cells = block.table.cells

    def text(cell: Cell) -> str:
        return document.text[cell.start : cell.end]

    for cell in cells:
        if text(cell) != label["value"] or document.page_at(cell.start) != label["page"]:
            continue
        name = next(text(other) for other in cells if other.row == cell.row)
        headers = [
            text(other)
            for other in cells
            if other.row < block.table.header_rows
            and other.column <= cell.column < other.column + other.column_span
        ]
        if name == label["row"] and all(header in headers for header in label["column"]):
            return True
    return False


def score_cells(labels: Sequence[dict], documents: dict[str, Document]) -> dict[str, object]:
    """Each label has `file`, `page`, `row`, `value`, and in `column` the headers over the cell."""
    wrong = []
    for label in labels:
        document = documents[Path(label["file"]).name]
        if not any(_holds_cell(document, block, label) for block in document.blocks):
            wrong.append(label)
    return {"cells": len(labels), "right": len(labels) - len(wrong), "wrong": wrong}


def time_ratio(path: Path, baseline: Path) -> float:
    """This reader's processor time over the baseline's: the best of three fresh processes each, in turns."""
    times: dict[bool, list[float]] = {False: [], True: []}
    for _ in range(_TIMED_ROUNDS):
        for is_baseline, found in times.items():
            environment = {**os.environ, "PYTHONPATH": str(baseline)} if is_baseline else None
            command = [sys.executable, "-c", _TIMER, str(path)]
            found.append(float(subprocess.check_output(command, env=environment)))
    return min(times[False]) / min(times[True])


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--cells", type=click.Path(exists=True, path_type=Path), help="Labelled cells of these files.")
@click.option("--baseline", type=click.Path(exists=True, path_type=Path), help="Another packages/common/src.")
def main(files: Sequence[Path], cells: Path | None, baseline: Path | None) -> None:
    documents = {path.name: read_document(path) for path in files}
    figures = {path.name: score_words(path, documents[path.name]) for path in files}
    if baseline:
        for path in files:
            figures[path.name]["time_ratio"] = time_ratio(path, baseline)
    if cells:
        figures["cells"] = score_cells([label for _, label in read_jsonl(cells)], documents)
    print(json.dumps(figures, indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
