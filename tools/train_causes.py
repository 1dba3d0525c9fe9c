"""Train chunk_kg's cause model on FinCausal 2020.

uv run tools/train_causes.py DATA/chunk_kg/fincausal
"""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.causes import model as cause_model
from chunk_kg.extract.causes.model import CauseModel, Split, find_splits, window_features
from chunk_kg.extract.findings import Span
from chunk_kg.extract.text import Sentence, read_sentences
from chunk_kg.records.extraction import Passage
from fact_bench.labels import Row, read_rows
from fact_bench.linear import fit_hashed

CREDIT = (
    "Trained on FinCausal 2020 (Mariko, Labidurie, Ozturk, Abi-Akl, de Mazancourt and Durfort; Yseop Lab; "
    "CC0) by `uv run tools/train_causes.py DATA/chunk_kg/fincausal`."
)
FOLDS = 5
_INVERSE_PENALTY = 10
_LEAST_OVERLAP = 0.5


def fold_of(row: Row) -> int:
    """The passages of one article share a fold."""
    return zlib.crc32(row["id"].split(".")[0].encode()) % FOLDS


def _sentences(row: Row) -> list[Sentence]:
    return read_sentences(Passage(content=row["text"]))


def _fit(examples: Iterable[tuple[Sequence[str], bool]]) -> NDArray[np.float32]:
    return fit_hashed(examples, C=_INVERSE_PENALTY, class_weight="balanced")


def _jaccard(span: Span, gold: Row) -> float:
    starts, ends = (span[0], gold["start"]), (span[1], gold["end"])
    return float(max(0, min(ends) - max(starts)) / (max(ends) - min(starts)))


def _agreement(split: Split, row: Row) -> float:
    return min(_jaccard(split.cause, row["cause"]), _jaccard(split.effect, row["effect"]))


def _split_examples(rows: Iterable[Row]) -> Iterable[tuple[list[str], bool]]:
    for row in rows:
        splits = list(find_splits(_sentences(row)))
        best = max(splits, key=lambda split: _agreement(split, row), default=None)
        if best and _agreement(best, row) >= _LEAST_OVERLAP:
            yield from ((split.features, split is best) for split in splits)


def train(folder: Path, held_out_fold: int | None = None) -> CauseModel:
    passages, spans = (
        [row for row in read_rows(folder / name) if fold_of(row) != held_out_fold]
        for name in ("detect_train.jsonl.gz", "spans_train.jsonl.gz")
    )
    detector = _fit((window_features(_sentences(row)), bool(row["causal"])) for row in passages)
    return CauseModel(detector, _fit(_split_examples(spans)))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), default=cause_model.BUILT_IN, help="The model's folder."
)
def main(folder: Path, out: Path) -> None:
    train(folder).save(out, CREDIT)


if __name__ == "__main__":
    main()
