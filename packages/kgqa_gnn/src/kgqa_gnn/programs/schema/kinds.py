"""Entities divided into kinds: by their classes where the KB gives any, and else by their relations.

A set of kinds is an integer with a bit for each.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kgqa_gnn.data.arrays import Ints, distinct
from kgqa_gnn.data.kb import KnowledgeBase

_SUBCLASS = ("sub class of", "subclass of")
_LEAST_LIKENESS = 0.55
_MOST_PATTERNS = 1_000
_MOST_INDUCED_KINDS = 100


class Kinds(NamedTuple):
    """`classes` gives each class node's kinds. Those from `first_induced` on belong to no class."""

    of_node: Ints
    total: int
    classes: dict[int, int]
    first_induced: int


def find_kinds(kb: KnowledgeBase) -> Kinds:
    """Entities with the same classes are one kind."""
    size, (heads, relations, tails) = kb.graph.size, kb.graph.triples.astype(np.int64).T
    typing = np.isin(relations, kb.vocabulary.class_relations)
    memberships = _incidence(heads[typing], tails[typing], (size, size))
    typed = np.diff(memberships.indptr) > 0
    of_node = np.zeros(size, dtype=np.int64)
    examples, of_node[typed], _ = _patterns(memberships[typed])
    classes: dict[int, int] = defaultdict(int)
    for kind, node in zip(*memberships[typed][examples].nonzero(), strict=True):
        classes[int(node)] |= 1 << int(kind)
    _inherit(kb, classes)

    steps = np.concatenate([2 * relations, 2 * relations + 1])
    uses = _incidence(np.concatenate([heads, tails]), steps, (size, 2 * len(kb.vocabulary.relations)))
    of_node[~typed] = len(examples) + _cluster(uses[~typed])
    return Kinds(of_node, int(of_node.max(initial=0)) + 1, dict(classes), len(examples))


def _incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    cells = distinct(rows * shape[1] + columns)
    return sparse.csr_array((np.ones(len(cells), np.float32), np.divmod(cells, shape[1])), shape=shape)


def _patterns(matrix: sparse.csr_array) -> tuple[Ints, Ints, Ints]:
    """One row for each distinct row, each row's place among those, and how many rows each stands for."""
    keys = matrix @ np.random.default_rng(0).random(matrix.shape[1])
    _, examples, places, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return examples, places, counts


def _inherit(kb: KnowledgeBase, classes: dict[int, int]) -> None:
    relations = [at for at, wording in enumerate(kb.vocabulary.wordings) if wording.forward in _SUBCLASS]
    pairs = kb.graph.triples[np.isin(kb.graph.triples[:, 1], relations), ::2].tolist()
    while pending := [(child, parent) for child, parent in pairs if classes[child] & ~classes[parent]]:
        for child, parent in pending:
            classes[parent] |= classes[child]


def _cluster(uses: sparse.csr_array) -> Ints:
    """The commonest patterns of steps found the clusters, and every other joins the one most like it."""
    if not uses.shape[0]:
        return np.zeros(0, dtype=np.int64)
    examples, places, counts = _patterns(uses)
    patterns = uses[examples]
    centres = np.zeros((0, uses.shape[1]))
    for at in np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]:
        steps = patterns.indices[patterns.indptr[at] : patterns.indptr[at + 1]]
        likeness = centres[:, steps].sum(axis=1) / np.linalg.norm(centres, axis=1) / len(steps) ** 0.5
        if likeness.max(initial=0) >= _LEAST_LIKENESS:
            centres[likeness.argmax(), steps] += counts[at]
        elif len(centres) < _MOST_INDUCED_KINDS:
            centres = np.pad(centres, ((0, 1), (0, 0)))
            centres[-1, steps] = counts[at]
    nearest = (patterns @ (centres.T / np.linalg.norm(centres, axis=1))).argmax(axis=1)
    return np.unique(nearest, return_inverse=True)[1][places]
