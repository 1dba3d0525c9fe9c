"""Labels that are too few to train a criterion's own scorer. They serve as its examples."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.data.arrays import PAD
from evidence_gnn.data.dataset import Dataset, criterion_key
from evidence_gnn.weights.storage import StoredPart
from evigraph_common.encoders import SentenceEncoder


@dataclass(frozen=True)
class FewLabels(StoredPart):
    criteria: list[str]
    examples: Examples

    @classmethod
    def gather(cls, dataset: Dataset, criteria: list[str], encoder: SentenceEncoder) -> Self:
        """The gold sentences of `criteria`."""
        place = dataset.index_in(criteria)[dataset.pair_query]
        pairs = np.flatnonzero(dataset.gold & (place != PAD))
        texts = [dataset.posts.sentences[row] for row in dataset.pair_sentence[pairs]]
        return cls(criteria, Examples(TextVectors.of(texts, encoder), place[pairs]))

    def examples_for(self, dataset: Dataset) -> Examples:
        """Those that go with `dataset`'s criteria, by their texts."""
        known = np.array([criterion_key(text) for text in self.criteria], str)[self.examples.criterion]
        asked = np.array([criterion_key(text) for text in dataset.criteria], str)
        rows, criterion = np.nonzero(known[:, None] == asked)
        return Examples(self.examples.vectors.select(rows), criterion)
