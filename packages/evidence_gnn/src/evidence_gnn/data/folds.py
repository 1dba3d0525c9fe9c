"""Splits by group of posts. They never look at a label."""

import numpy as np

from evidence_gnn.data.arrays import Bools, Ints
from evigraph_common.errors import InputError


def _shuffled(groups: Ints, seed: int) -> tuple[Ints, int]:
    """Each member's group, renumbered from 0 in random order, and the number of groups."""
    distinct, index = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[index], len(distinct)


def assign_folds(groups: Ints, folds: int, seed: int) -> Ints:
    """The fold of each member of `groups`."""
    place, count = _shuffled(groups, seed)
    if count < folds:
        raise InputError(
            f"{folds} folds need {folds} reviewed posts with different texts, and there are {count}"
        )
    return place % folds


def held_out_sets(groups: Ints, share: float, sets: int, seed: int) -> list[Bools]:
    """Masks that each hold out `share` of the groups, and overlap as little as they can."""
    place, count = _shuffled(groups, seed)
    if count < 2:
        raise InputError(f"training needs at least 2 reviewed posts with different texts, and has {count}")
    size = np.clip(round(share * count), 1, count - 1)
    return [(place - index * count // sets) % count < size for index in range(sets)]
