"""Training the folder ranker on folders and checklists of many sizes, with and without examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evidence_gnn.checklist.folder.graphs import folder_graphs
from evidence_gnn.checklist.folder.model import FolderCard, FolderRanker
from evidence_gnn.checklist.folder.signals import Folder, PostVectors
from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.config import NetworkConfig
from evidence_gnn.data.arrays import Bools, Ints, members, slices, take
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.calibration import Calibration
from evidence_gnn.nn.ensemble import fit_ensemble
from evidence_gnn.nn.graphs import Graphs
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.progress import track
from evigraph_common.validators.leakage import assert_no_leakage

NETWORK = NetworkConfig(
    width=32, layers=1, epochs=3, members=4, tuning_share=0.25, dropout=0.3, batch_size=128
)

_FOLDER_SIZES = (1, 4, 15, 50)
_SHORT_CHECKLISTS = (1, 3, 10)
_EXAMPLE_COUNTS = (0, 0, 0, 0, 1, 2, 3, 5)
# With examples, a criterion stands as its text, its id or a bare number: then the examples must do.
_WORDING_SHARES = (0.6, 0.2, 0.2)


@dataclass(frozen=True)
class Lessons:
    """Labelled graphs, with the text of each one's criterion."""

    graphs: Graphs
    gold: Bools
    gold_counts: Ints
    criteria: NDArray[np.str_]
    feature_names: tuple[str, ...]

    @classmethod
    def draw(cls, datasets: Sequence[Dataset], seed: int = 0) -> Self:
        """Each post of these reviewed data sets stands in one folder of each size."""
        random = np.random.default_rng(seed)
        parts = [part for dataset in datasets for part in _folders(dataset, random)]
        stacked: dict[str, Any] = {
            name: np.concatenate([getattr(part.graphs, name) for part in parts])
            for name in ("features", "mask", "adjacency", "logit", "criterion")
        }
        return cls(
            Graphs(**stacked),
            np.concatenate([part.gold for part in parts]),
            np.concatenate([part.gold_counts for part in parts]),
            np.concatenate([part.criteria for part in parts]),
            parts[0].feature_names,
        )

    def without(self, criteria: Sequence[str]) -> Self:
        kept = ~np.isin(self.criteria, criteria)
        graphs = Graphs(**{name: part[kept] for name, part in vars(self.graphs).items() if part is not None})
        return type(self)(
            graphs, self.gold[kept], self.gold_counts[kept], self.criteria[kept], self.feature_names
        )


def train_folder_ranker(lessons: Lessons, network: NetworkConfig = NETWORK, seed: int = 0) -> FolderRanker:
    """Epochs, probabilities and thresholds come from the criteria that each member was not trained on."""
    assert_no_leakage(lessons.feature_names)
    groups = np.unique(lessons.criteria, return_inverse=True)[1]
    fit = fit_ensemble(lessons.graphs, lessons.gold, lessons.gold_counts > 0, groups, network, seed=seed)
    calibration = Calibration.fit(fit.logits, lessons.gold[fit.queries], lessons.gold_counts[fit.queries])
    return FolderRanker(FolderCard(calibration=calibration, features=lessons.feature_names), fit.ensemble)


def draw_examples(dataset: Dataset, counts: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Up to `counts[c]` gold sentences a criterion, each from another post: rows, and their criteria."""
    pairs = random.permutation(np.flatnonzero(dataset.gold))
    pairs = pairs[np.sort(np.unique(dataset.pair_query[pairs], return_index=True)[1])]
    criterion = dataset.criterion[dataset.pair_query[pairs]]
    drawn = np.concatenate([np.flatnonzero(criterion == place)[:count] for place, count in enumerate(counts)])
    return dataset.pair_sentence[pairs[drawn]], criterion[drawn]


def _folders(dataset: Dataset, random: np.random.Generator) -> Iterator[Lessons]:
    encoder, size_of_checklist = SentenceEncoder(), len(dataset.criteria)
    vectors = PostVectors.of(dataset.posts, encoder)
    numbers = [f"Item {place}" for place in range(size_of_checklist)]
    wordings = TextVectors.of([*dataset.criteria, *dataset.criterion_ids, *numbers], encoder)
    for size in track(_FOLDER_SIZES, "Drawing folders"):
        order = random.permutation(len(dataset.posts))
        for step in slices(len(order), size):
            inside = np.isin(dataset.post, order[step])
            part = dataset.select(inside)
            folder = Folder.of(
                part.posts, vectors.select(members(dataset.posts.starts, np.sort(order[step])))
            )
            outside = replace(dataset, gold=dataset.gold & ~inside[dataset.pair_query])
            for checklist in _checklists(np.unique(part.criterion), random):
                counts = random.choice(_EXAMPLE_COUNTS, size_of_checklist)
                rows, criterion = draw_examples(outside, counts, random)
                examples = Examples(vectors.sentences.select(rows), criterion).keep(checklist)
                wording = random.choice(len(_WORDING_SHARES), len(checklist), p=_WORDING_SHARES)
                wording *= np.isin(checklist, criterion)
                criteria = wordings.select(wording * size_of_checklist + checklist)
                asked = part.with_criteria(checklist)
                graphs, pairs, names = folder_graphs(asked, folder, criteria, examples)
                texts = np.array(asked.criteria)[asked.criterion]
                yield Lessons(graphs, take(asked.gold, pairs), asked.gold_counts, texts, names)


def _checklists(criteria: Ints, random: np.random.Generator) -> list[Ints]:
    """The whole checklist, and a short one."""
    length = min(random.choice(_SHORT_CHECKLISTS), len(criteria))
    return [criteria, np.sort(random.choice(criteria, length, replace=False))]
