"""The cell of a table that a question asks for, by how the question meets its row, column and section."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunk_kg.answer.questions.question import FUNCTION_WORDS, content_stems
from chunk_kg.answer.questions.values import find_years
from chunk_kg.answer.text.grid import Grid, Row, is_figure
from evigraph_common.encoders import SentenceEncoder

_NOTE_MARK = re.compile(r"\(\w{1,2}(?:,\s?\w)*\)|\((?:see )?note[^()]*\)", re.IGNORECASE)
_YEAR = re.compile(r"(?:\b[0-3]?\d,? )?\b(?:(?:FY?\s?)?(?:19|20)\d\d(?:/\d+)?|FY?\s?\d\d)\b", re.IGNORECASE)
_INITIALS = re.compile(r"\b([A-Z](?:&?[A-Z]){1,5})s?\b")
_GAP_BETWEEN_INITIALS = rf"\W+(?:(?:{'|'.join(sorted(FUNCTION_WORDS))})\W+)?"
_SHARE = re.compile(r"%|\bper ?cent|\b(?:rate|ratio|proportion|share of)\b", re.IGNORECASE)


class Cell(NamedTuple):
    grid: Grid
    row: Row
    column: int

    @property
    def text(self) -> str:
        return self.row.cells[self.column]

    @property
    def header(self) -> str:
        return self.grid.columns[self.column]

    @property
    def name(self) -> str:
        """The section, row and column."""
        return ", ".join(filter(None, (self.row.section.rstrip(":"), self.row.cells[0], self.header)))

    @property
    def years(self) -> set[int]:
        """The years of the nearest label that names any."""
        labels = [self.header, self.row.cells[0], self.row.section]
        if _stems(self.row.section) <= {"fiscal", "year"}:  # A section that is only a year comes first.
            labels.insert(0, self.row.section)
        return next(filter(None, map(find_years, labels)), set())


def figure_cells(grid: Grid) -> list[Cell]:
    """The cells of the columns that hold figures. Empty ones count: they are the answer "not given"."""
    columns = {at for row in grid.rows for at, cell in enumerate(row.cells) if at and is_figure(cell)}
    return [Cell(grid, row, at) for row in grid.rows for at in sorted(columns) if at < len(row.cells)]


def cell_features(question: str, cells: Sequence[Cell], encoder: SentenceEncoder) -> NDArray[np.float32]:
    """A row of features for each cell of one table."""
    grid = cells[0].grid
    labels = {row: _NOTE_MARK.sub("", row.cells[0]).strip() for row in grid.rows}
    for text in labels.values():
        question = _abbreviated(question, like=text)
    texts = [*labels.values(), *(row.section for row in labels), *grid.columns]
    similarity = _similarities(question, texts, encoder)
    best_similarity = max(similarity[label] for label in labels.values())
    asked, asked_years = _stems(question), find_years(question)
    around = _stems(f"{grid.chunk.header_path} {grid.caption} {grid.columns[0]}", question)
    latest = max((year for cell in cells for year in cell.years), default=None)

    rows = []
    for cell in cells:
        own = (labels[cell.row], cell.row.section, cell.header)
        label, section, header = (_stems(text, question) for text in own)
        left = asked - label - section - header
        is_share = "%" in cell.text or bool(_SHARE.search(cell.header))
        wording = [
            *_overlap(label, asked, asked),
            *_overlap(section, asked, asked - label),
            *_overlap(header, asked, asked - label),
            len(left & around) / max(len(asked), 1),
            len(left - around) / max(len(asked), 1),
            bool(label) and label <= asked,
            label <= {"total"},
            label <= {"total"} and "total" in asked,
            "total" in label and "total" not in asked,
            "total" in header,
        ]
        meaning = [*(similarity[text] for text in own), similarity[own[0]] - best_similarity]
        years = [
            bool(cell.years & asked_years),
            bool(asked_years) and cell.years == asked_years,
            bool(asked_years) and not cell.years,
            bool(asked_years and cell.years) and not cell.years & asked_years,
            not asked_years and latest in cell.years,
        ]
        form = [
            is_share and bool(_SHARE.search(question)),
            is_share and not _SHARE.search(question),
            not is_figure(cell.text),
            cell.column == cells[0].column,
        ]
        rows.append([*wording, *meaning, *years, *form, 1])
    return np.array(rows, np.float32)


def _similarities(question: str, labels: Sequence[str], encoder: SentenceEncoder) -> dict[str, float]:
    """How near in meaning each label is to the question, years aside."""
    worded = [label for label in dict.fromkeys(labels) if _stems(label)]
    vectors = encoder.encode([_YEAR.sub("", text) for text in (question, *worded)])
    return dict.fromkeys(labels, 0.0) | dict(zip(worded, (vectors[1:] @ vectors[0]).tolist(), strict=True))


def _overlap(own: set[str], asked: set[str], left: set[str]) -> tuple[float, float, float]:
    """How much of a label is asked for, how much is not, and how much of the question it meets."""
    met = len(own & left) / max(len(asked), 1)
    return len(own & asked) / max(len(own), 1), np.log1p(len(own - asked)), met


def _stems(text: str, question: str = "") -> set[str]:
    text = _abbreviated(_YEAR.sub(" ", text), like=question)
    return content_stems(_INITIALS.sub(r"\1", text).replace("&", ""))


def _abbreviated(text: str, like: str) -> str:
    """With "R&D" in place of "research and development", if the other text has those initials."""
    if like.isupper() and " " in like:  # In a text of capitals, every short word looks like initials.
        return text
    for initials in _INITIALS.findall(like):
        words = _GAP_BETWEEN_INITIALS.join(f"{letter}[a-z]+" for letter in initials.replace("&", ""))
        text = re.sub(
            rf"\b(?!(?:what|which|how|was|were|is|the)\b){words}", initials, text, flags=re.IGNORECASE
        )
    return text
