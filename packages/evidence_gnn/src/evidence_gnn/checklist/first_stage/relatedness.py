"""How close a sentence is to its criterion, in meaning and in words. Nothing here is fitted."""

import numpy as np
from scipy import sparse

from evidence_gnn.checklist.first_stage.terms import count_stems
from evidence_gnn.data.arrays import Floats, slices
from evidence_gnn.data.dataset import Dataset

_PAIRS_PER_STEP = 20_000


def similarity(dataset: Dataset, sentence_vectors: Floats, criterion_vectors: Floats) -> Floats:
    """By pair: the cosine of two unit vectors."""
    criterion = dataset.criterion[dataset.pair_query]
    cosine = np.zeros(len(criterion), np.float32)
    for pairs in slices(len(criterion), _PAIRS_PER_STEP):
        cosine[pairs] = np.vecdot(
            sentence_vectors[dataset.pair_sentence[pairs]], criterion_vectors[criterion[pairs]]
        )
    return cosine


def overlap(dataset: Dataset) -> Floats:
    """`[pairs, 2]`: the share of the criterion's stems that the sentence has; and that share with each stem
    weighted by how rare it is in the post.
    """
    sentences, criteria = count_stems(dataset.posts.sentences), count_stems(dataset.criteria)
    criterion = dataset.criterion[dataset.pair_query]
    steps = slices(max(len(criterion), 1), _PAIRS_PER_STEP)
    pair, stem = sparse.vstack(
        [sentences[dataset.pair_sentence[s]] * criteria[criterion[s]] for s in steps]
    ).nonzero()
    query = dataset.pair_query[pair]
    _, index, holders = np.unique(query * criteria.shape[1] + stem, return_inverse=True, return_counts=True)
    length = np.diff(dataset.pair_starts)[query]
    rarity = np.log((length + 1) / holders[index]) / np.log(length + 1)
    shared = [np.bincount(pair, weights, minlength=len(criterion)) for weights in (None, rarity)]
    stems = np.maximum(np.diff(criteria.indptr), 1)[criterion]
    return np.stack([count / stems for count in shared], axis=1).astype(np.float32)
