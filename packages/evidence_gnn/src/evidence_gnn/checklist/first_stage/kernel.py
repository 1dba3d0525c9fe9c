"""A kernel between sentences, on their words, the words around them and their embeddings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from evidence_gnn.checklist.first_stage.terms import (
    TfIdf,
    count_phrases,
    count_stems,
    sparse_arrays,
    sparse_from_arrays,
    unit_rows,
)
from evidence_gnn.data.arrays import PAD, Floats, Ints
from evidence_gnn.data.dataset import Posts
from evidence_gnn.weights.storage import Arrays, StoredPart, nest, unnest

_LIST_WEIGHT = 0.5
_NEIGHBOUR_WEIGHT = 0.25


@dataclass(frozen=True)
class KernelPoints(StoredPart):
    """Sentences as the kernel sees them. Each part has a row of unit length for each sentence."""

    phrases_in_context: sparse.csr_array
    stems: sparse.csr_array
    embeddings: Floats

    def select(self, rows: Ints | slice) -> Self:
        return type(self)(self.phrases_in_context[rows], self.stems[rows], self.embeddings[rows])

    def kernel(self, others: Self) -> Floats:
        """`[self, others]`: a linear, a quadratic and a Gaussian kernel, scaled to 1 on the diagonal."""
        phrases = (self.phrases_in_context @ others.phrases_in_context.T).toarray()
        stems = (self.stems @ others.stems.T).toarray()
        meaning = np.exp(2 * (self.embeddings @ others.embeddings.T - 1))
        return np.asarray(0.4 * phrases + 0.4 * stems**2 + 0.2 * meaning)

    def arrays(self) -> Arrays:
        """In half precision, since the landmarks are most of a model's size."""
        phrases, stems = sparse_arrays(self.phrases_in_context), sparse_arrays(self.stems)
        embeddings = self.embeddings.astype(np.float16)
        return nest("phrases", phrases) | nest("stems", stems) | {"embeddings": embeddings}

    @classmethod
    def from_arrays(cls, arrays: Arrays, **fields: object) -> Self:
        phrases, stems = (sparse_from_arrays(unnest(name, arrays)) for name in ("phrases", "stems"))
        return cls(phrases, stems, arrays["embeddings"].astype(np.float32))


@dataclass(frozen=True)
class KernelVectorizer(StoredPart):
    """Learns which terms count, and turns sentences into vectors."""

    phrases: TfIdf
    stems: TfIdf

    @classmethod
    def fit(cls, posts: Posts) -> Self:
        return cls(TfIdf.fit(count_phrases(posts.sentences)), TfIdf.fit(count_stems(posts.sentences)))

    def points(self, posts: Posts, embeddings: Floats) -> KernelPoints:
        phrases = self.phrases.vectors(count_phrases(posts.sentences))
        stems = self.stems.vectors(count_stems(posts.sentences))
        return KernelPoints(unit_rows(phrases + context_weights(posts) @ phrases), stems, embeddings)


def context_weights(posts: Posts) -> sparse.csr_array:
    """`[sentences, sentences]`: how much each takes from its lead-in, its items and its neighbours."""

    def links(readers: Ints, sources: Ints) -> sparse.csr_array:
        shape = (len(posts.sentences),) * 2
        return unit_rows(sparse.csr_array((np.ones(len(readers), np.float32), (readers, sources)), shape))

    items = np.flatnonzero(posts.lead_ins != PAD)
    lead_ins = items - posts.sids[items] + posts.lead_ins[items]
    later = np.flatnonzero(posts.sids > 0)
    lists = links(items, lead_ins) + links(lead_ins, items)
    return _LIST_WEIGHT * lists + _NEIGHBOUR_WEIGHT * (links(later, later - 1) + links(later - 1, later))
