"""The two linear models of `ask`: which cell a question means, and whether it asks for a calculation."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ask_bench import corpora
from ask_bench.labelled import QUESTIONS, holds_any, read_labelled
from ask_bench.reader_examples import markdown_chunks
from chunk_kg.answer.questions.kinds import wording_terms
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.text.cells import Cell, cell_features, figure_cells
from chunk_kg.answer.text.grid import read_grid
from evigraph_common.encoders import SentenceEncoder

_CELL_PENALTY = 0.1


class Lookup(NamedTuple):
    """A question put to one table. With no cell `is_right`, the table does not answer it."""

    question: str
    features: np.ndarray
    is_right: np.ndarray


def figure_of(text: str) -> str:
    return "".join(character for character in text if character.isdecimal() or character == ".")


def cell_lookups(data: Path, seed: int) -> Iterator[Lookup]:
    tatqa, encoder, random = corpora.read_corpus(data, "tatqa"), SentenceEncoder(), Random(seed)
    tables: dict[str, list[list[Cell]]] = {}
    for name, markdown in tatqa.documents.items():
        grids = filter(None, map(read_grid, markdown_chunks(name, markdown)))
        tables[name] = list(filter(None, map(figure_cells, grids)))

    asked = []
    for question in tatqa.questions:
        if question.kind.endswith(" span") and question.gold and not question.is_held_out:
            is_figure = not any(map(str.isalpha, question.answers[0])) and question.kind != "text span"
            if is_figure or question.kind == "text span":
                asked.append((question.text, question.gold[0].document, question.answers * is_figure, ()))
    for labelled in read_labelled(QUESTIONS / "training.jsonl"):
        if labelled.document.startswith("tatqa:") and labelled.kind in ("table", "unanswerable"):
            asked.append((labelled.text, labelled.document[6:], labelled.answers, labelled.evidence))

    for text, name, answers, rows in asked:
        figures = set(map(figure_of, answers)) - {""}
        own = [
            (cells, np.array([_is_right(cell, figures, rows) for cell in cells])) for cells in tables[name]
        ]
        if answers and not any(is_right.any() for _, is_right in own):
            continue
        others = [(cells, np.zeros(len(cells), bool)) for cells in tables[random.choice(list(tables))][:1]]
        for cells, is_right in own + others * bool(answers):
            yield Lookup(text, cell_features(text, cells, encoder), is_right)


def _is_right(cell: Cell, figures: set[str], rows: tuple[str, ...]) -> bool:
    return figure_of(cell.text) in figures and (not rows or holds_any(" ".join(cell.row.cells), rows))


def fit_cells(lookups: list[Lookup]) -> np.ndarray:
    """A softmax over each table's cells and "none of them", whose score is 0."""
    features = np.concatenate([lookup.features for lookup in lookups]).astype(float)
    is_right = np.concatenate([lookup.is_right for lookup in lookups])
    table = np.repeat(np.arange(len(lookups)), [len(lookup.features) for lookup in lookups])
    has_none = np.bincount(table, is_right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(features @ weights)
        everything = np.bincount(table, odds) + 1
        right = np.bincount(table, odds * is_right) + has_none
        slope = features.T @ (odds / everything[table] - odds * is_right / right[table])
        value = np.log(everything / right).sum() + _CELL_PENALTY * weights @ weights
        return value, slope + 2 * _CELL_PENALTY * weights

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x.astype(np.float32)


def fit_calculations(data: Path) -> tuple[dict[str, float], float]:
    """The weights of the terms that tell a calculation from a look-up, and the bias."""
    examples = {}
    for name in ("tatqa", "natural_questions", "hotpotqa"):
        for question in corpora.read_corpus(data, name).questions:
            if not question.is_held_out:
                examples[question.text] = question.kind.endswith(("arithmetic", "count"))
    examples |= {q.text: q.kind == "calculation" for q in read_labelled(QUESTIONS / "training.jsonl")}
    vectoriser = DictVectorizer(sparse=False, dtype=np.float32)
    terms = [wording_terms(Question.parse(text)) for text in examples]
    counts = vectoriser.fit_transform(dict.fromkeys(own, 1) for own in _common_terms(terms))
    model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0).fit(
        counts, list(examples.values())
    )
    weights = zip(vectoriser.feature_names_, model.coef_[0].round(3).tolist(), strict=True)
    return {term: weight for term, weight in weights if weight}, round(float(model.intercept_[0]), 3)


def _common_terms(terms: list[set[str]], least: int = 8) -> list[set[str]]:
    names, counts = np.unique([term for own in terms for term in own], return_counts=True)
    common = set(names[counts >= least].tolist())
    return [own & common for own in terms]
