"""Sentences, headings, criteria and examples as vectors, which no longer hold their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy import sparse

from evidence_gnn.checklist.first_stage.terms import (
    count_content_stems,
    count_phrases,
    sparse_arrays,
    sparse_from_arrays,
)
from evidence_gnn.data.arrays import Floats, Ints
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.weights.storage import Arrays, StoredPart, nest, unnest
from evigraph_common.encoders import SentenceEncoder


@dataclass(frozen=True)
class TextVectors(StoredPart):
    """Each part has a row for each text."""

    meaning: Floats
    stems: sparse.csr_array
    phrases: sparse.csr_array

    @classmethod
    def of(cls, texts: Sequence[str], encoder: SentenceEncoder) -> Self:
        return cls(encoder.encode(texts), count_content_stems(texts), count_phrases(texts))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.meaning for part in parts]),
            sparse.vstack([part.stems for part in parts], format="csr"),
            sparse.vstack([part.phrases for part in parts], format="csr"),
        )

    def __len__(self) -> int:
        return len(self.meaning)

    def select(self, rows: Ints | slice) -> Self:
        return type(self)(self.meaning[rows], self.stems[rows], self.phrases[rows])

    def arrays(self) -> Arrays:
        counts = nest("stems", sparse_arrays(self.stems)) | nest("phrases", sparse_arrays(self.phrases))
        return counts | {"meaning": self.meaning}

    @classmethod
    def from_arrays(cls, arrays: Arrays, **fields: object) -> Self:
        stems, phrases = (sparse_from_arrays(unnest(name, arrays)) for name in ("stems", "phrases"))
        return cls(arrays["meaning"], stems, phrases)


@dataclass(frozen=True)
class Examples(StoredPart):
    """Sentences that are evidence for a criterion."""

    vectors: TextVectors
    criterion: Ints
    """For each, its criterion's place in the list that they go with."""

    @classmethod
    def of_checklist(cls, dataset: Dataset, encoder: SentenceEncoder) -> Self:
        given = [dataset.examples.get(name, []) for name in dataset.criterion_ids]
        criterion = np.repeat(np.arange(len(given)), [len(sentences) for sentences in given])
        return cls(TextVectors.of(list(chain.from_iterable(given)), encoder), criterion)

    def keep(self, criteria: Ints) -> Self:
        """Those of `criteria`, which is sorted and becomes the list that they go with."""
        kept = np.flatnonzero(np.isin(self.criterion, criteria))
        return type(self)(self.vectors.select(kept), np.searchsorted(criteria, self.criterion[kept]))

    def join(self, others: Self) -> Self:
        vectors = TextVectors.join([self.vectors, others.vectors])
        return type(self)(vectors, np.concatenate([self.criterion, others.criterion]))
