"""A kernel between sentences, on their words, the words around them and their embeddings."""

from dataclasses import dataclass
from typing import NamedTuple, Self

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
from evidence_gnn.data.arrays import PAD, Arrays, Floats, Ints, nest, unnest
from evidence_gnn.data.dataset import Posts

_LIST_WEIGHT = 0.5
_NEIGHBOUR_WEIGHT = 0.25


class Points(NamedTuple):
    """Sentences as the kernel sees them. Each part has a row of unit length for each sentence."""

    phrases_in_context: sparse.csr_array
    stems: sparse.csr_array
    embeddings: Floats

    def select(self, rows: Ints | slice) -> "Points":
        return Points(*(part[rows] for part in self))

    def kernel(self, others: "Points") -> Floats:
        """`[self, others]`: a linear, a quadratic and a Gaussian kernel, scaled to 1 on the diagonal."""
        phrases = (self.phrases_in_context @ others.phrases_in_context.T).toarray()
        stems = (self.stems @ others.stems.T).toarray()
        meaning = np.exp(2 * (self.embeddings @ others.embeddings.T - 1))
        return np.asarray(0.4 * phrases + 0.4 * stems**2 + 0.2 * meaning)

    def arrays(self) -> Arrays:
        return (
            nest("phrases", sparse_arrays(self.phrases_in_context))
            | nest("stems", sparse_arrays(self.stems))
            | {"embeddings": self.embeddings.astype(np.float16)}
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Points":
        phrases, stems = (sparse_from_arrays(unnest(name, arrays)) for name in ("phrases", "stems"))
        return cls(phrases, stems, arrays["embeddings"].astype(np.float32))


@dataclass(frozen=True)
class Vocabulary:
    phrases: TfIdf
    stems: TfIdf

    @classmethod
    def fit(cls, posts: Posts) -> Self:
        return cls(TfIdf.fit(count_phrases(posts.sentences)), TfIdf.fit(count_stems(posts.sentences)))

    def points(self, posts: Posts, embeddings: Floats) -> Points:
        phrases = self.phrases.vectors(count_phrases(posts.sentences))
        stems = self.stems.vectors(count_stems(posts.sentences))
        return Points(unit_rows(phrases + _context(posts) @ phrases), stems, embeddings)

    def arrays(self) -> Arrays:
        return nest("phrases", self.phrases.arrays()) | nest("stems", self.stems.arrays())

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(TfIdf(**unnest("phrases", arrays)), TfIdf(**unnest("stems", arrays)))


def _context(posts: Posts) -> sparse.csr_array:
    """`[sentences, sentences]`: how much each takes from its lead-in, its items and its neighbours."""

    def links(readers: Ints, sources: Ints) -> sparse.csr_array:
        shape = (len(posts.sentences),) * 2
        return unit_rows(sparse.csr_array((np.ones(len(readers), np.float32), (readers, sources)), shape))

    items = np.flatnonzero(posts.lead_ins != PAD)
    lead_ins = items - posts.sids[items] + posts.lead_ins[items]
    later = np.flatnonzero(posts.sids > 0)
    lists = links(items, lead_ins) + links(lead_ins, items)
    return _LIST_WEIGHT * lists + _NEIGHBOUR_WEIGHT * (links(later, later - 1) + links(later - 1, later))
