"""The folder ranker: judging a data set's queries, and its saved form."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Self

import numpy as np

from evidence_gnn.checklist.folder.graphs import folder_graphs
from evidence_gnn.checklist.folder.signals import Folder, PostVectors
from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.data.arrays import Bools, Ints
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import Ensemble
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.weights.storage import CARD_FILE, WEIGHTS_FOLDER, load_weights, save_model
from evigraph_common.encoders import SENTENCE_MODEL, SentenceEncoder
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate

SHIPPED_RANKER = WEIGHTS_FOLDER / "folder"

_FORMAT = Format("evidence-folder-ranker", 1)
# A signal is a dense matrix of sentences by criteria, so more than these are read in parts.
_MOST_POSTS, _MOST_CRITERIA = 100, 64


class FolderCard(Schema):
    calibration: Calibration
    features: tuple[str, ...]
    encoder: str = SENTENCE_MODEL


@dataclass(frozen=True)
class FolderRanker:
    card: FolderCard
    ensemble: Ensemble
    device: str | None = None

    @classmethod
    def load(cls, device: str | None = None, folder: StrPath = SHIPPED_RANKER) -> Self:
        path = Path(folder, CARD_FILE)
        card = validate(FolderCard, _FORMAT.read(path), path)
        return cls(card, load_weights(folder, lambda arrays: Ensemble.from_arrays(arrays, device)), device)

    def save(self, folder: StrPath) -> None:
        save_model(folder, _FORMAT, self.card, self.ensemble.arrays())

    @property
    def encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.card.encoder, self.device)

    def judge(self, dataset: Dataset, more_examples: Examples | None = None) -> Verdicts:
        """By the criteria's wording, the checklist's examples, and `more_examples` for the same criteria."""
        criteria = TextVectors.of(dataset.criteria, self.encoder)
        examples = Examples.of_checklist(dataset, self.encoder)
        if more_examples is not None:
            examples = examples.join(more_examples)
        verdicts = Verdicts.empty(len(dataset))
        for in_folder in track(list(_folders(dataset)), "Reading the folder"):
            part = dataset.select(in_folder)
            folder = Folder.of(part.posts, PostVectors.of(part.posts, self.encoder))
            for checklist in _even_parts(np.unique(part.criterion), _MOST_CRITERIA):
                asked = part.with_criteria(checklist)
                found = self._judge_part(asked, folder, criteria.select(checklist), examples.keep(checklist))
                verdicts = verdicts.with_rows(in_folder & np.isin(dataset.criterion, checklist), found)
        return verdicts

    def _judge_part(
        self, asked: Dataset, folder: Folder, criteria: TextVectors, examples: Examples
    ) -> Verdicts:
        graphs, pairs, features = folder_graphs(asked, folder, criteria, examples)
        if features != self.card.features:
            raise InputError(
                "the folder ranker has other features than this release computes; train it again"
            )
        return self.card.calibration.judge(self.ensemble.logits(graphs), asked.sids_of(pairs))


def _folders(dataset: Dataset) -> Iterator[Bools]:
    """Masks over the queries. Those of an empty post stand in none."""
    filled = np.intersect1d(dataset.post, np.flatnonzero(np.diff(dataset.posts.starts)))
    for posts in _even_parts(filled, _MOST_POSTS):
        yield np.isin(dataset.post, posts)


def _even_parts(items: Ints, most: int) -> list[Ints]:
    return np.array_split(items, ceil(len(items) / most)) if len(items) else []
